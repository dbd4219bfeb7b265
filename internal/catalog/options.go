package catalog

import (
	"maps"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Option is one choice between a product's variants, such as its colour.
type Option struct {
	Name   string        `json:"name"`
	Values []OptionValue `json:"values"`
}

// OptionValue is a value with the SKUs that have it. Values go together when they share a SKU.
type OptionValue struct {
	Value string   `json:"value"`
	SKUs  []id.SKU `json:"sku_ids"`
}

// Options lists the SKUs' options by name, and each one's values in the order of the SKUs.
func Options(skus []SKU) []Option {
	byName := map[string][]OptionValue{}
	places := map[[2]string]int{}
	for _, sku := range skus {
		for name, value := range sku.Options {
			at, seen := places[[2]string{name, value}]
			if !seen {
				at = len(byName[name])
				places[[2]string{name, value}], byName[name] = at, append(byName[name], OptionValue{Value: value})
			}
			byName[name][at].SKUs = append(byName[name][at].SKUs, sku.ID)
		}
	}
	return db.Keys(slices.Sorted(maps.Keys(byName)), func(name string) Option { return Option{Name: name, Values: byName[name]} })
}
