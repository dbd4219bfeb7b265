package testbed

import (
	"cmp"
	"crypto/rand"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	_ "github.com/go-sql-driver/mysql" // The driver for creating databases.
)

// MySQL is a MariaDB or MySQL server whose root has no password.
type MySQL struct{ Process }

// StartMySQL starts MariaDB in dir, or the mysqld that $TESTBED_MYSQLD names. options are the server's own.
func StartMySQL(dir string, options ...string) (*MySQL, error) {
	path, err := Find(cmp.Or(os.Getenv("TESTBED_MYSQLD"), "mariadbd"))
	if err != nil {
		return nil, err
	}
	data := filepath.Join(dir, "mysql")
	common := []string{"--no-defaults", "--datadir=" + data, "--tmpdir=" + dir}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	if _, err := os.Stat(data); err != nil {
		install := exec.Command(path, append(common, "--initialize-insecure")...)
		if strings.Contains(filepath.Base(path), "maria") {
			install = exec.Command("mariadb-install-db", append(common, "--auth-root-authentication-method=normal", "--skip-test-db")...)
		}
		if output, err := install.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%s: %w\n%s", install, err, output)
		}
	}

	m := &MySQL{Process{Path: path, Dir: dir, Port: FreePort()}}
	m.Args = append(append(common, "--bind-address=127.0.0.1", fmt.Sprint("--port=", m.Port), "--socket=mysql.sock",
		"--loose-mysqlx=OFF", "--skip-log-bin"), options...)
	m.Ready = func() bool { return m.Exec("SELECT 1") == nil }
	return m, m.Start()
}

// Exec runs a statement as root.
func (m *MySQL) Exec(statement string) error {
	pool, err := sql.Open("mysql", "root@tcp("+m.Addr()+")/")
	if err != nil {
		return err
	}
	defer pool.Close()
	_, err = pool.Exec(statement)
	return err
}

// NewDatabase creates an empty database and returns its mysql:// URL.
func (m *MySQL) NewDatabase() (string, error) {
	name := "shop_" + strings.ToLower(rand.Text()[:12])
	return "mysql://root@" + m.Addr() + "/" + name, m.Exec("CREATE DATABASE " + name)
}
