package search

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
)

const (
	maxBulkBytes = 4 << 20
	// recheckAfter is how long an idle node trusts that the index is still there.
	recheckAfter = 2 * time.Second
	// positionID names the one document that is not a SKU.
	positionID = "position"
)

// serverIndex is a generation's index, which any number of nodes may write at once.
//
// A document's version is the feed's head from before it was read, so the server
// drops a write that is older than what it has. The position is kept in the
// index too, so that the two are lost or restored together.
type serverIndex struct {
	*server
	name string

	reached   int64
	checkedAt time.Time
}

// writer is an alias for writes. Through it, a write to a removed index fails instead of creating one.
func (x *serverIndex) writer() string { return x.name + "-writer" }

// stored is a document as the server has it.
type stored struct {
	Document Document `json:"document"`
	SKU      int64    `json:"sku"`
	Price    int64    `json:"price"`
	Sold     int      `json:"sold"`
	Listed   bool     `json:"listed"`
	InStock  bool     `json:"in_stock"`
	Terms    []string `json:"terms"`
	Labels   []string `json:"labels"`
}

const mappings = `{
	"dynamic": false,
	"_source": {"excludes": ["terms", "labels"]},
	"properties": {
		"sku": {"type": "long"}, "price": {"type": "long"}, "sold": {"type": "long"},
		"listed": {"type": "boolean"}, "in_stock": {"type": "boolean"},
		"terms": {"type": "keyword", "doc_values": false}, "labels": {"type": "keyword"}
	}
}`

func (s *server) open(ctx context.Context, generation int64) (index, error) {
	x := &serverIndex{server: s, name: fmt.Sprintf("%s-%d", s.alias, generation), reached: unfilled}
	err := s.call(ctx, "PUT /"+x.name, object{
		// With one shard, the counts of facets are exact.
		"settings": object{"number_of_shards": 1, "auto_expand_replicas": "0-1"},
		"mappings": json.RawMessage(mappings),
		"aliases":  object{x.writer(): object{}},
	}, nil)
	if r, ok := errors.AsType[*refusal](err); err != nil && (!ok || r.Type != "resource_already_exists_exception") {
		return nil, err
	}
	return x, nil
}

func (x *serverIndex) position(ctx context.Context, head int64) (int64, error) {
	if x.reached == head && time.Since(x.checkedAt) < recheckAfter {
		return head, nil
	}
	var reply struct {
		Version int64 `json:"_version"`
	}
	switch err := x.call(ctx, "GET /"+x.name+"/_doc/"+positionID, nil, &reply); {
	case refused(err, http.StatusNotFound) && !errors.Is(err, errLost):
		return unfilled, nil
	// Another node may have created it a moment ago. A write waits for its shard, but a read does not.
	case refused(err, http.StatusServiceUnavailable) && x.reached == unfilled:
		return unfilled, nil
	case err != nil:
		return unfilled, err
	}
	x.reached, x.checkedAt = reply.Version-1, time.Now()
	return x.reached, nil
}

func (x *serverIndex) put(ctx context.Context, documents []Document, head int64) error {
	var lines bytes.Buffer
	for i, d := range documents {
		addWrite(&lines, d.SKU.String(), head, stored{
			Document: d, SKU: int64(d.SKU), Price: int64(d.Price), Sold: d.UnitsSold, Listed: d.Listed, InStock: d.InStock,
			Terms: d.terms(), Labels: d.labels(),
		})
		if lines.Len() > maxBulkBytes || i == len(documents)-1 {
			if err := x.bulk(ctx, lines.Bytes()); err != nil {
				return err
			}
			lines = bytes.Buffer{}
		}
	}
	return nil
}

func (x *serverIndex) reach(ctx context.Context, position int64) error {
	if err := x.call(ctx, "POST /"+x.name+"/_refresh", nil, nil); err != nil {
		return err
	}
	var lines bytes.Buffer
	addWrite(&lines, positionID, position, object{})
	if err := x.bulk(ctx, lines.Bytes()); err != nil {
		return err
	}
	x.reached, x.checkedAt = position, time.Now()
	return nil
}

// addWrite adds to a bulk. Versions start from 1, and positions from 0.
func addWrite(lines *bytes.Buffer, name string, position int64, source any) {
	fmt.Fprintf(lines, `{"index":{"_id":%q,"version":%d,"version_type":"external_gte"}}`+"\n", name, position+1)
	_ = json.NewEncoder(lines).Encode(source) // Strings and numbers into a buffer cannot fail.
}

// bulk looks inside the reply, which is 200 even when items have failed.
func (x *serverIndex) bulk(ctx context.Context, lines []byte) error {
	var reply struct {
		Items []struct {
			Index struct {
				Status int
				Error  *refusal
			}
		}
	}
	err := x.call(ctx, "POST /"+x.writer()+"/_bulk?require_alias=true&filter_path=error,items.*.status,items.*.error", lines, &reply)
	for _, item := range reply.Items {
		// A conflict means that the server has something newer.
		if failure := item.Index.Error; failure != nil && item.Index.Status != http.StatusConflict {
			failure.status = item.Index.Status
			return failure
		}
	}
	return err
}

// publish moves the alias, and only then removes the other generations. In one step, the
// server would close the old index while its searches still resolved the alias to it.
func (x *serverIndex) publish(ctx context.Context) error {
	err := x.change(ctx, object{"remove": object{"index": x.alias + "-*", "alias": x.alias}}, object{"add": object{"index": x.name, "alias": x.alias}})
	if err != nil {
		return err
	}
	var indexes map[string]struct{}
	if err := x.call(ctx, "GET /"+x.alias+"-*/_alias", nil, &indexes); err != nil {
		return err
	}
	delete(indexes, x.name)
	for name := range indexes {
		// Another node that does the same may remove it first.
		if err := x.change(ctx, object{"remove_index": object{"index": name}}); err != nil && !errors.Is(err, errLost) {
			return err
		}
	}
	return nil
}

// change applies actions on aliases and indexes as one.
func (x *serverIndex) change(ctx context.Context, actions ...object) error {
	return x.call(ctx, "POST /_aliases", object{"actions": actions}, nil)
}

func (x *serverIndex) close() error { return nil }
