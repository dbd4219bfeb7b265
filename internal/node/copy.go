package node

import (
	"context"
	"errors"
	"fmt"
	"os"

	"flashmall/internal/audit"
	"flashmall/internal/blob"
	"flashmall/internal/catalog/picture"
	"flashmall/internal/db"
)

// Move says where an embedded shop is copied to. Each tagged field is a flag of "flashmall copy".
type Move struct {
	Folder
	Database string  `required:"" placeholder:"URL" help:"An empty MySQL or MariaDB database: mysql://USER:PASS@HOST:PORT/NAME."`
	Pictures string  `placeholder:"s3://BUCKET/PREFIX" help:"Put the data folder's pictures in a bucket, or in a folder. By default they go into the database."`
	S3       blob.S3 `embed:""`
}

// Moved is what a copy came to.
type Moved struct {
	Contents
	Rows int
	// Books are the copy's.
	Books audit.Report
}

// Copy copies a stopped shop, and leaves its folder as it is. show hears of the rows and pictures that are done.
func (m Move) Copy(ctx context.Context, show func(done, total int)) (moved Moved, err error) {
	from, err := Store{Data: m.Data}.Inspect(ctx)
	if err != nil {
		return moved, err
	}
	defer from.Close()
	// An order that a running server took during the copy would be left behind.
	unlock, err := lockFolder(m.Path())
	if err != nil {
		return moved, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	files, contents, err := companions(m.Path())
	if err != nil {
		return moved, err
	}
	var album blob.Store
	if m.Pictures != "" {
		if album, err = blob.Open(m.Pictures, m.S3); err != nil {
			return moved, fmt.Errorf("--pictures: %w", err)
		}
	}

	work, err := db.StartCopy(ctx, from, m.Database)
	if err != nil {
		return moved, err
	}
	defer work.To.Close()
	if album == nil {
		album = blob.Table{DB: work.To}
	}
	moved = Moved{Contents: contents, Rows: work.Rows}
	done := 0
	wrote := func(count int) {
		done += count
		show(done, work.Rows+contents.Pictures)
	}
	if err := work.Tables(ctx, wrote); err != nil {
		return moved, err
	}
	for _, file := range files[:contents.Pictures] {
		content, err := os.ReadFile(file.Path)
		if err == nil {
			err = album.Put(ctx, file.Name, content, picture.CacheControl)
		}
		if err != nil {
			return moved, fmt.Errorf("copy %s: %w", file.Name, err)
		}
		wrote(1)
	}
	if moved.Books, err = audit.Run(ctx, work.To); err != nil {
		return moved, fmt.Errorf("check the copy's books: %w", err)
	}
	return moved, work.Finish(ctx)
}
