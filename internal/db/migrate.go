package db

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"strings"
	"text/template"

	"github.com/pressly/goose/v3"
)

// A migration is SQL in which a few template calls stand for what the engines
// spell differently:
//
//	{{key}}        the type of an id that is the primary key
//	{{exact 64}}   text of up to 64 characters, compared byte for byte
//	{{document}}   long text, up to 16 MB;  {{blob}} is the same for bytes
//	{{table}}      follows a table that has a {{key}}
//	{{clustered}}  follows a table with any other primary key
//
// MySQL cannot roll DDL back, so a migration that was cut short runs again,
// and each of its statements must be safe to repeat.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

const versionTable = "schema_versions"

func (d *DB) migrate(ctx context.Context) error {
	migrations, err := d.migrations()
	if err != nil {
		return err
	}
	err = d.engine.exclusively(ctx, func(pool *sql.DB) error {
		provider, err := goose.NewProvider(d.goose, pool, nil,
			goose.WithGoMigrations(migrations...), goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
		if err == nil {
			_, err = provider.Up(ctx)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	return d.checkVersion(ctx)
}

func (d *DB) migrations() ([]*goose.Migration, error) {
	scripts, err := template.New("").Funcs(d.ddl).ParseFS(migrationFiles, "migrations/*.sql")
	if err != nil {
		return nil, err
	}
	var migrations []*goose.Migration
	for _, script := range scripts.Templates() {
		version, err := goose.NumericComponent(script.Name())
		if err != nil {
			return nil, err
		}
		up := func(ctx context.Context, tx *sql.Tx) error { return d.apply(ctx, tx, script) }
		migrations = append(migrations, goose.NewGoMigration(version, &goose.GoFunc{RunTx: up}, nil))
	}
	return migrations, nil
}

func (d *DB) apply(ctx context.Context, tx *sql.Tx, script *template.Template) error {
	var text strings.Builder
	if err := script.Execute(&text, nil); err != nil {
		return err
	}
	for statement := range strings.SplitSeq(strings.TrimSpace(text.String()), ";\n") {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			if err = d.classify(err); !errors.Is(err, errExists) && !errors.Is(err, ErrDuplicate) {
				return err
			}
		}
	}
	return nil
}

// checkVersion refuses tables that this build would misread.
func (d *DB) checkVersion(ctx context.Context) error {
	migrations, err := d.migrations()
	if err != nil {
		return err
	}
	var known int64
	for _, migration := range migrations {
		known = max(known, migration.Version)
	}
	stored, err := Value[int64](ctx, d, `SELECT MAX(version_id) FROM `+versionTable)
	switch {
	case err != nil:
		return fmt.Errorf("this is not a flashmall database: %w", err)
	case stored > known:
		return fmt.Errorf("the data has format %d and this flashmall knows only %d: upgrade flashmall", stored, known)
	case stored < known:
		return fmt.Errorf("the data has format %d: run flashmall serve once to bring it to %d", stored, known)
	}
	return nil
}
