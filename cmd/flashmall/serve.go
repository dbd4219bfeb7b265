package main

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"flashmall/internal/cores"
	"flashmall/internal/node"
)

type serveCommand struct {
	node.Config
	LogFormat string     `default:"text" enum:"text,json" help:"How to write the log: text or json."`
	LogLevel  slog.Level `default:"info" help:"The least to log: debug, info, warn or error."`
}

func (c *serveCommand) Run(ctx context.Context) error {
	options := &slog.HandlerOptions{Level: c.LogLevel}
	c.Log = slog.New(slog.NewTextHandler(os.Stderr, options))
	if c.LogFormat == "json" {
		c.Log = slog.New(slog.NewJSONHandler(os.Stderr, options))
	}

	cores.AddSpareThreads()
	n, err := node.Start(ctx, c.Config)
	if err != nil {
		return err
	}
	c.Log.InfoContext(ctx, "the shop is open", "url", "http://"+n.Addr.String())
	if link := n.FirstOperatorLink(); link != "" {
		c.Log.WarnContext(ctx, "the console has no operator yet; open this link within a day to create one", "link", link)
	}
	select {
	case <-ctx.Done():
		c.Log.InfoContext(ctx, "finishing the requests in flight")
	case err = <-n.Failed():
	}
	return errors.Join(err, n.Stop())
}
