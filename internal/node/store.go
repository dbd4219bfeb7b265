package node

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"flashmall/internal/db"
	"flashmall/internal/kv"
	"flashmall/internal/shop"
	"flashmall/internal/sign"
)

// Store says where a shop's data is.
type Store struct {
	Data     string `placeholder:"DIR" help:"The data folder (default: ./data, or ./demo-data with --demo)."`
	Database string `placeholder:"URL" help:"Keep the shop in MySQL or MariaDB: mysql://USER:PASS@HOST:PORT/NAME."`
}

func (s Store) folder() string { return cmp.Or(s.Data, "data") }

func (s Store) options() db.Options {
	return db.Options{Path: filepath.Join(s.folder(), databaseFile), URL: s.Database}
}

// Inspect opens an existing shop's database for reading, also beside a running server.
func (s Store) Inspect(ctx context.Context) (*db.DB, error) {
	options := s.options()
	options.ReadOnly = true
	return db.Open(ctx, options)
}

// lockFolder creates the data folder, and keeps other servers out of it until unlock.
func lockFolder(folder string) (unlock func() error, err error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	if _, err := os.Stat(filepath.Join(folder, restoringFolder)); err == nil {
		return nil, fmt.Errorf("a restore into %s has not finished; if it was stopped, empty the folder and restore again", folder)
	}
	lock := flock.New(filepath.Join(folder, lockFile))
	got, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	}
	if !got {
		return nil, fmt.Errorf("another flashmall is running on the data folder %s; stop it, or choose another with --data", folder)
	}
	return lock.Unlock, nil
}

// folderSecret reads the locked folder's secret, which the first start generates.
func folderSecret(folder string) (sign.Secret, error) {
	path := filepath.Join(folder, secretFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		text = []byte(rand.Text() + rand.Text() + "\n")
		err = writeDurably(path, text)
	}
	if err != nil {
		return "", fmt.Errorf("keep the secret: %w", err)
	}
	secret := strings.TrimSpace(string(text))
	if len(secret) < shop.MinKeyLength {
		return "", fmt.Errorf("%s is damaged; delete it to get a new secret, which signs everyone out", path)
	}
	return sign.Secret(secret), nil
}

// writeDurably leaves the whole file or none, whenever the power fails.
func writeDurably(path string, content []byte) error {
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// openRedis names the shop's keys after its database, so that it never reads what another shop left there.
func openRedis(ctx context.Context, config Config, database *db.DB) (*kv.Store, error) {
	name, err := database.Fact(ctx, "name in redis", strings.ToLower(rand.Text()[:10]))
	if err != nil {
		return nil, err
	}
	return kv.Open(ctx, config.Redis, name, config.Log)
}

// checkKind keeps sample accounts, whose passwords are public, out of a real shop.
func checkKind(ctx context.Context, database *db.DB, demo bool) error {
	want := "real"
	if demo {
		want = "demo"
	}
	kind, err := database.Fact(ctx, db.KindFact, want)
	switch {
	case err != nil || kind == want:
		return err
	case kind == db.Unfinished:
		return errors.New("a copy into this database did not finish; run flashmall copy again")
	case demo:
		return errors.New("this is a real shop's data; start it without --demo, or choose another place for the demo")
	}
	return errors.New("this is a demo shop's data; start it with --demo, or choose another place for a real shop")
}
