package db

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

// maxConnections lets six nodes share MySQL's default of 151.
const maxConnections = 24

// mysqlPool reads a mysql:// URL. Its query takes the driver's own options, such as tls=true.
func mysqlPool(address string) (*sql.DB, error) {
	// url.Parse's error would repeat the password.
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "mysql" || parsed.Hostname() == "" || len(parsed.Path) < 2 {
		return nil, errors.New("the address must look like mysql://USER:PASS@HOST:PORT/NAME, with PASS percent-encoded")
	}
	host := net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), "3306"))
	config, err := mysql.ParseDSN("tcp(" + host + ")/?" + parsed.Query().Encode())
	if err != nil {
		return nil, fmt.Errorf("read the address's options: %w", err)
	}
	config.DBName = strings.TrimPrefix(parsed.Path, "/")
	config.User = parsed.User.Username()
	config.Passwd, _ = parsed.User.Password()
	config.Timeout = 2 * time.Second
	config.InterpolateParams = true // One round trip a statement, not three.
	config.ClientFoundRows = true   // Count matched rows, as SQLite does.
	config.Logger = &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	pool := sql.OpenDB(sessions{connector})
	pool.SetMaxOpenConns(maxConnections)
	pool.SetMaxIdleConns(maxConnections)
	pool.SetConnMaxIdleTime(4 * time.Second)
	// After a failover, connections must find their way to the new primary.
	pool.SetConnMaxLifetime(time.Minute)
	return pool, nil
}

// sessions sets up each new connection.
type sessions struct{ driver.Connector }

func (s sessions) Connect(ctx context.Context) (driver.Conn, error) {
	c, err := s.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	for _, setting := range []string{
		// REPEATABLE READ's gap locks would deadlock concurrent inserts.
		"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
		// wait_timeout frees the locks of a node that vanished mid-transaction.
		"SET SESSION wait_timeout = 8, innodb_lock_wait_timeout = 2, sql_mode = 'STRICT_ALL_TABLES,ONLY_FULL_GROUP_BY'",
	} {
		if _, err := c.(driver.ExecerContext).ExecContext(ctx, setting, nil); err != nil {
			return nil, errors.Join(err, c.Close())
		}
	}
	return c, nil
}
