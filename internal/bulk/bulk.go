// Package bulk imports products and tracking numbers from sheets, and exports products and orders.
//
// An import is checked whole, and stored as steps that nothing reads. Setting one
// flag then accepts it. Before that, a failure or a crash changes nothing; after
// it, the steps are carried out, each exactly once and by any node. Every
// transaction is short, so a sale goes on beside an import.
package bulk

import (
	"context"
	"time"

	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/sheet"
)

const (
	// patience is how long an import waits for those ahead of it.
	patience = time.Minute
	// maxImports may wait in a node, each with its file in memory, and maxExports may run.
	maxImports = 8
	maxExports = 4
	// sampleRows is how many rows a result shows.
	sampleRows = 20
	// readChunk is how many things one query looks up.
	readChunk = 512
)

var errBusy = fault.ErrBusy.Saying("too many imports or exports are running; try again shortly")

// Service runs a node's imports and exports.
type Service struct {
	db       *db.DB
	checkout *checkout.Service
	zone     *time.Location
	// turn is held by the node's one running import.
	turn, imports, exports chan struct{}
}

// New returns a service that writes times in zone.
func New(checkout *checkout.Service, zone *time.Location) *Service {
	return &Service{
		db: checkout.DB, checkout: checkout, zone: zone,
		turn: make(chan struct{}, 1), imports: make(chan struct{}, maxImports), exports: make(chan struct{}, maxExports),
	}
}

// Upload is a file to import.
type Upload struct {
	Content []byte
	sheet.Options
	// Merchant is the only one whose things may change, and owns the new products. Zero is the shop's own staff.
	Merchant id.Merchant
	// By is the merchant who sent the file. It is zero for the shop's own staff, whoever they import for.
	By id.Merchant
	// Preview checks the file and changes nothing.
	Preview bool
}

// Action is what an import does with a row.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Keep   Action = "keep"
)

// Imported is what an import did, or in a preview would do.
type Imported[T any] struct {
	Created   int      `json:"created"`
	Updated   int      `json:"updated" doc:"Those that were there already."`
	Unchanged int      `json:"unchanged" doc:"Those of the updated that were already as the file has them."`
	Ignored   []string `json:"ignored_columns"`
	Sample    []T      `json:"sample" doc:"The first rows, as they were understood."`
}

func (i *Imported[T]) count(action Action, row T) {
	if action == Create {
		i.Created++
	} else {
		i.Updated++
	}
	if action == Keep {
		i.Unchanged++
	}
	if len(i.Sample) < sampleRows {
		i.Sample = append(i.Sample, row)
	}
}

// enter takes one of a few places, or reports that there is none.
func enter(places chan struct{}) bool {
	select {
	case places <- struct{}{}:
		return true
	default:
		return false
	}
}

// run reads a file and, unless it is a preview, carries out the steps that plan makes of it.
// It returns the rows that could no longer be carried out.
func (s *Service) run(ctx context.Context, u Upload, columns []*sheet.Column, plan func(*sheet.Table) ([]step, error)) ([]int, error) {
	if !enter(s.imports) {
		return nil, errBusy
	}
	defer func() { <-s.imports }()
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-waiting.Done():
		return nil, errBusy
	}

	table, err := sheet.Read(u.Content, u.Options, columns)
	if err != nil {
		return nil, err
	}
	if u.Preview {
		_, err := plan(table)
		return nil, err
	}
	holder, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	steps, err := plan(table)
	if err == nil {
		err = s.stage(ctx, holder, steps)
	}
	return s.finish(ctx, holder, err)
}
