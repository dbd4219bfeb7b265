package main

import (
	"context"
	"fmt"

	"flashmall/internal/node"
)

type backupCommand struct {
	node.Folder
	File string `arg:"" help:"The archive to write, such as shop.tar.gz."`
}

func (c *backupCommand) Run(ctx context.Context) error {
	contents, err := c.Backup(ctx, c.File)
	if err == nil {
		_, err = fmt.Printf("Saved to %s: %s\n", c.File, describe(contents))
	}
	return err
}

type restoreCommand struct {
	node.Folder
	File string `arg:"" help:"An archive that flashmall backup wrote."`
}

func (c *restoreCommand) Run(ctx context.Context) error {
	contents, err := c.Restore(ctx, c.File)
	if err == nil {
		_, err = fmt.Printf("Restored into %s: %s\n", c.Path(), describe(contents))
	}
	return err
}

func describe(c node.Contents) string {
	if c.Secret {
		return fmt.Sprintf("the database, the secret and %d picture files.", c.Pictures)
	}
	return fmt.Sprintf("the database and %d picture files. The secret is not there, because the shop is given one with --secret: keep that too.", c.Pictures)
}
