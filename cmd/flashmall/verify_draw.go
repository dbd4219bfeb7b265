package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"flashmall/internal/sale/draw"
)

// maxRecordBytes is room for some thirty million entries.
const maxRecordBytes = 1 << 30

type verifyDrawCommand struct {
	URL           string      `arg:"" help:"The offer's page, its /api/v1/offers/ID/draw, or a file with a copy of that."`
	Entry         *draw.Entry `placeholder:"HEX" help:"Your own entry: check that it took part, and print its rank."`
	Commitment    string      `placeholder:"HEX" help:"The commitment that you saved before the end."`
	EntriesSHA256 string      `name:"entries-sha256" placeholder:"HEX" help:"The digest of the entries that you saved before the public value was known."`
	PublicValue   string      `placeholder:"TEXT" help:"The public value, as you read it at its source."`
}

func (c *verifyDrawCommand) Run(ctx context.Context) error {
	text, err := c.fetch(ctx)
	if err != nil {
		return uncheckedError{fmt.Errorf("could not read the draw: %w", err)}
	}
	var record draw.Record
	var ranking []draw.Entry
	err = json.Unmarshal(text, &record)
	// Another page, or half a download, says nothing against the draw.
	if _, notJSON := errors.AsType[*json.SyntaxError](err); notJSON {
		return uncheckedError{fmt.Errorf("this is not a draw's record: %w", err)}
	}
	if err == nil {
		ranking, err = record.Verify()
	}
	if errors.Is(err, draw.ErrNotDrawn) {
		return uncheckedError{err}
	}
	if err == nil {
		err = c.compare(record, ranking)
	}
	if err != nil {
		return fmt.Errorf("the draw does NOT verify: %w", err)
	}

	fmt.Printf("The draw verifies: %d winners among %d entries, for %d units.\n", len(record.Winners), len(ranking), *record.Units)
	fmt.Printf("commitment      %s\nentries_sha256  %s\n", record.Commitment, record.Digest)
	if record.PublicValue != "" {
		fmt.Printf("public value    %q, from %q\n", record.PublicValue, record.Source)
	}
	if c.Entry != nil {
		rank, outcome := slices.Index(ranking, *c.Entry)+1, "is not among the winners"
		if rank <= len(record.Winners) {
			outcome = "won"
		}
		fmt.Printf("Your entry has rank %d, and %s.\n", rank, outcome)
	}
	return nil
}

// compare holds a record that agrees with itself against what the user knows from elsewhere.
func (c *verifyDrawCommand) compare(record draw.Record, ranking []draw.Entry) error {
	switch {
	case c.Commitment != "" && !strings.EqualFold(c.Commitment, record.Commitment):
		return errors.New("the commitment is not the one that you saved")
	case c.EntriesSHA256 != "" && !strings.EqualFold(c.EntriesSHA256, record.Digest):
		return errors.New("the entries are not those that you saved")
	case c.PublicValue != "" && c.PublicValue != record.PublicValue:
		return fmt.Errorf("it used the public value %q", record.PublicValue)
	case c.Entry != nil && !slices.Contains(ranking, *c.Entry):
		return errors.New("your entry is not in the list")
	}
	return nil
}

func (c *verifyDrawCommand) fetch(ctx context.Context) ([]byte, error) {
	if !strings.HasPrefix(c.URL, "http://") && !strings.HasPrefix(c.URL, "https://") {
		file, err := os.Open(c.URL)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return readRecord(file)
	}
	url := regexp.MustCompile(`(?:/zh|/en|/api/v1)?/offers/(\d+)(?:/draw)?/?(?:[?#].*)?$`).ReplaceAllString(c.URL, "/api/v1/offers/$1/draw")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Timeout: 10 * time.Minute}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answers %d", url, response.StatusCode)
	}
	return readRecord(response.Body)
}

func readRecord(from io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(from, maxRecordBytes+1))
	if len(text) > maxRecordBytes {
		return nil, errors.New("it is larger than 1 GiB")
	}
	return text, err
}
