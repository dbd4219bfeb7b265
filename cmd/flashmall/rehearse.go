package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"

	"flashmall/internal/rehearse"
)

type rehearseCommand struct {
	rehearse.Options
	Report string `default:"rehearsal.html" placeholder:"FILE" help:"Where to write the report (default: rehearsal.html)."`
	Lang   string `default:"en" enum:"en,zh" help:"The report's language: en or zh."`
}

func (c *rehearseCommand) Run(ctx context.Context) error {
	if err := canWrite(c.Report); err != nil {
		return fmt.Errorf("--report: %w", err)
	}
	var bar *progressbar.ProgressBar
	var shown rehearse.Phase
	endBar := func() {
		if bar != nil {
			fmt.Fprintln(os.Stderr)
		}
	}
	result, err := rehearse.Run(ctx, c.Options, func(phase rehearse.Phase, done, total int) {
		if phase != shown {
			endBar()
			shown, bar = phase, progressbar.NewOptions(total, progressbar.OptionSetWriter(os.Stderr),
				progressbar.OptionSetDescription(fmt.Sprintf("%-34s", phase)), progressbar.OptionSetPredictTime(false), progressbar.OptionThrottle(100*time.Millisecond))
		}
		_ = bar.Set(done) // The work goes on without its picture.
	})
	endBar()
	if result == nil {
		return err
	}
	fmt.Print(result)
	if !result.Passed() {
		err = errors.Join(err, errors.New("a check failed"))
	}
	var page bytes.Buffer
	if failure := errors.Join(result.WriteHTML(&page, c.Lang), os.WriteFile(c.Report, page.Bytes(), 0o666)); failure != nil {
		return errors.Join(err, failure)
	}
	fmt.Println("The report is in", c.Report)
	return err
}

// canWrite finds a bad path before the crowd is played, and leaves an earlier report as it is.
func canWrite(path string) error {
	_, missing := os.Lstat(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil || missing == nil {
		return err
	}
	return os.Remove(path)
}
