package search

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"sync"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/document"
	"github.com/blevesearch/bleve/v2/index/scorch"
	bleveapi "github.com/blevesearch/bleve_index_api"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

const termsField = "terms"

// bleveIndex keeps only terms in Bleve, and the rest in memory, so a change of
// price, stock or sales writes nothing to disk.
//
// After every start it is filled from SQL again, and Bleve is given just the
// documents whose fingerprints it lacks. So whatever the disk held, or lost in
// a crash, the result is right.
type bleveIndex struct {
	engine  *bleveEngine
	path    string
	queue   *bleveapi.AnalysisQueue
	store   bleveapi.Index
	reached int64
	// stored are the fingerprints of Bleve's documents.
	stored map[id.SKU]uint64

	// mu guards what searches read. Only the writer changes it, and so reads it freely.
	mu       sync.RWMutex
	columns  *columns
	snapshot *scorch.IndexSnapshot
	// slots gives, by segment and then by document number, the slot in the columns.
	slots map[uint64][]int32
}

// documentID names a version of a SKU's terms.
func documentID(sku id.SKU, fingerprint uint64) string {
	return string(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(sku)), fingerprint))
}

func readID(from *scorch.SegmentSnapshot, number uint64) (id.SKU, uint64, error) {
	text, err := from.DocID(number)
	if err != nil || len(text) != 16 {
		return 0, 0, errors.Join(errors.New("the search index is damaged"), err)
	}
	return id.SKU(binary.BigEndian.Uint64(text)), binary.BigEndian.Uint64(text[8:]), nil
}

func openBleve(e *bleveEngine, path string) (*bleveIndex, error) {
	x := &bleveIndex{
		engine: e, path: path, reached: unfilled, stored: map[id.SKU]uint64{}, columns: newColumns(),
		// One worker leaves the other cores to the shop.
		queue: bleveapi.NewAnalysisQueue(1),
	}
	store, err := scorch.NewScorch(scorch.Name, map[string]any{"path": path, "unsafe_batch": true, "bolt_timeout": "1s"}, x.queue)
	if err == nil {
		err = store.Open()
	}
	if err != nil {
		x.queue.Close()
		return nil, err
	}
	x.store = store
	if err := x.readFingerprints(); err != nil {
		return nil, errors.Join(err, x.close())
	}
	return x, nil
}

func (x *bleveIndex) readFingerprints() error {
	reader, err := x.store.Reader()
	if err != nil {
		return err
	}
	defer reader.Close()
	for _, segment := range reader.(*scorch.IndexSnapshot).Segments() {
		for numbers := segment.DocNumbersLive().Iterator(); numbers.HasNext(); {
			sku, fingerprint, err := readID(segment, uint64(numbers.Next()))
			if err != nil {
				return err
			}
			x.stored[sku] = fingerprint
		}
	}
	return nil
}

// position also lets go of the segments that Bleve has merged since the last look.
func (x *bleveIndex) position(context.Context, int64) (int64, error) {
	if x.reached == unfilled {
		return unfilled, nil
	}
	return x.reached, x.refresh()
}

func (x *bleveIndex) put(_ context.Context, documents []Document, _ int64) error {
	batch, changed := bleveapi.NewBatch(), map[id.SKU]uint64{}
	for i := range documents {
		d := &documents[i]
		fingerprint := d.fingerprint()
		if old, known := x.stored[d.SKU]; old == fingerprint {
			continue
		} else if known {
			batch.Delete(documentID(d.SKU, old))
		}
		changed[d.SKU] = fingerprint
		batch.Update(document.NewDocument(documentID(d.SKU, fingerprint)).AddField(
			document.NewTextFieldCustom(termsField, nil, nil, bleveapi.IndexField|bleveapi.SkipFreqNorm, (*analyzer)(d))))
	}
	if len(changed) > 0 {
		if err := x.store.Batch(batch); err != nil {
			return fmt.Errorf("write the search index: %w", err)
		}
		maps.Copy(x.stored, changed)
	}

	labels := db.Keys(documents, func(d Document) []string { return d.labels() })
	x.mu.Lock()
	defer x.mu.Unlock()
	for i, d := range documents {
		x.columns.set(d, labels[i])
	}
	return nil
}

// analyzer gives Bleve a document's terms.
type analyzer Document

func (a *analyzer) Analyze([]byte) analysis.TokenStream {
	terms := (*Document)(a).terms()
	tokens, stream := make([]analysis.Token, len(terms)), make(analysis.TokenStream, len(terms))
	for i, term := range terms {
		tokens[i].Term, stream[i] = []byte(term), &tokens[i]
	}
	return stream
}

func (x *bleveIndex) reach(_ context.Context, position int64) error {
	if x.reached == unfilled {
		if err := x.dropStrangers(); err != nil {
			return err
		}
	}
	if err := x.refresh(); err != nil {
		return err
	}
	x.reached = position
	return nil
}

// dropStrangers deletes the documents that the fill did not meet, such as those newer than a restored backup.
func (x *bleveIndex) dropStrangers() error {
	batch := bleveapi.NewBatch()
	for sku, fingerprint := range x.stored {
		if _, met := x.columns.slots[sku]; !met {
			batch.Delete(documentID(sku, fingerprint))
			delete(x.stored, sku)
		}
	}
	if len(batch.IndexOps) == 0 {
		return nil
	}
	return x.store.Batch(batch)
}

// refresh has searches use Bleve's latest snapshot.
func (x *bleveIndex) refresh() error {
	reader, err := x.store.Reader()
	if err != nil {
		return err
	}
	next := reader.(*scorch.IndexSnapshot)
	if next == x.snapshot {
		return next.Close()
	}
	slots := map[uint64][]int32{}
	for _, segment := range next.Segments() {
		if slots[segment.Id()] = x.slots[segment.Id()]; slots[segment.Id()] != nil {
			continue
		}
		found := make([]int32, segment.FullSize())
		for number := range found {
			sku, _, err := readID(segment, uint64(number))
			if err != nil {
				return errors.Join(err, next.Close())
			}
			found[number] = x.columns.slots[sku]
		}
		slots[segment.Id()] = found
	}
	return x.show(next, slots)
}

func (x *bleveIndex) show(next *scorch.IndexSnapshot, slots map[uint64][]int32) error {
	x.mu.Lock()
	old := x.snapshot
	x.snapshot, x.slots = next, slots
	x.mu.Unlock()
	if old == nil {
		return nil
	}
	return old.Close()
}

func (x *bleveIndex) publish(context.Context) error {
	x.engine.replace(x)
	return nil
}

func (x *bleveIndex) close() error {
	defer x.queue.Close()
	return errors.Join(x.show(nil, nil), x.store.Close())
}
