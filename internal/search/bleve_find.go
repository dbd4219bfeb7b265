package search

import (
	"fmt"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/blevesearch/bleve/v2/index/scorch"
	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
)

// find works on Bleve's postings as bitmaps. Its searchers and facets spend
// too long on each match for a query that matches much of the catalog.
func (x *bleveIndex) find(p *plan) (found, error) {
	if p.nothing {
		return found{}, nil
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	k := x.columns.collect(p)
	clauses := p.clauses()
	if len(clauses) == 0 {
		for slot := range x.columns.rows {
			k.add(int32(slot), 0)
		}
		return k.finish(), nil
	}
	for _, segment := range x.snapshot.Segments() {
		if err := match(segment, x.slots[segment.Id()], clauses, k); err != nil {
			return found{}, fmt.Errorf("read the search index: %w", err)
		}
	}
	return k.finish(), nil
}

// match gives the collector a segment's matches, with their scores.
func match(segment *scorch.SegmentSnapshot, slots []int32, clauses [][]string, k *collector) error {
	dictionary, err := segment.Segment().Dictionary(termsField)
	if err != nil {
		return err
	}
	var matches *roaring.Bitmap
	for _, terms := range clauses {
		having, err := postings(dictionary, terms...)
		if err != nil {
			return err
		}
		if matches != nil {
			having = roaring.And(matches, having)
		}
		if matches = having; matches.IsEmpty() {
			return nil
		}
	}
	if deleted := segment.Deleted(); deleted != nil {
		matches = roaring.AndNot(matches, deleted)
	}

	numbers := matches.ToArray()
	scores := make([]int32, len(numbers))
	var everyone int32
	for term, weight := range k.plan.weights {
		having, err := postings(dictionary, term)
		if err != nil {
			return err
		}
		if int(matches.AndCardinality(having)) == len(numbers) {
			everyone += int32(weight)
			continue
		}
		at := 0
		roaring.And(matches, having).Iterate(func(number uint32) bool {
			for numbers[at] != number {
				at++
			}
			scores[at] += int32(weight)
			return true
		})
	}
	for i, number := range numbers {
		k.add(slots[number], everyone+scores[i])
	}
	return nil
}

// postings returns the documents that have any of the terms. The bitmap may lie in the index, and must not be changed.
func postings(dictionary segmentapi.TermDictionary, terms ...string) (*roaring.Bitmap, error) {
	var bitmaps []*roaring.Bitmap
	for _, term := range terms {
		list, err := dictionary.PostingsList([]byte(term), nil, nil)
		if err != nil {
			return nil, err
		}
		iterator := list.Iterator(false, false, false, nil).(segmentapi.OptimizablePostingsIterator)
		if only, ok := iterator.DocNum1Hit(); ok {
			bitmaps = append(bitmaps, roaring.BitmapOf(uint32(only)))
		} else if bitmap := iterator.ActualBitmap(); bitmap != nil {
			bitmaps = append(bitmaps, bitmap)
		}
	}
	if len(bitmaps) == 1 {
		return bitmaps[0], nil
	}
	return roaring.FastOr(bitmaps...), nil
}
