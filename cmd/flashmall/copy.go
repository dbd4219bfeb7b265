package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"flashmall/internal/node"
)

type copyCommand struct{ node.Move }

func (c *copyCommand) Run(ctx context.Context) error {
	bar := progress{label: "Copying"}
	moved, err := c.Copy(ctx, bar.show)
	if bar.end(); err != nil {
		return err
	}
	fmt.Printf("Copied %d rows and %d picture files.\n", moved.Rows, moved.Pictures)
	if moved.Secret {
		fmt.Printf("The secret is not in the database. Give every node the text of %s as --secret, or everyone is signed out.\n", filepath.Join(c.Path(), "secret"))
	} else {
		fmt.Println("Give every node the same --secret as before, or everyone is signed out.")
	}
	if !moved.Books.Balanced {
		fmt.Print(moved.Books)
		return errors.New("the copy's books do not balance; run flashmall audit on the data folder to see whether its own do")
	}
	_, err = fmt.Println("The books balance.")
	return err
}
