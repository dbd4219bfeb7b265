package catalog

import (
	"fmt"
	"maps"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/fault"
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

// ErrSameOptions refuses two SKUs of a product that a buyer could not choose between.
var ErrSameOptions = fault.Conflict("same_options", "another SKU of this product has the same options")

var errSKUCount = fault.Invalid("skus", "must hold from 1 to %d SKUs", maxSKUs)

// CheckVariants checks all the SKUs of one product together. Any number of them may have no options.
func CheckVariants(skus []SKU) error {
	if len(skus) == 0 || len(skus) > maxSKUs {
		return errSKUCount
	}
	seen := Variants{}
	for _, sku := range skus {
		if other, taken := seen.Add(sku.Code, sku.Options); taken {
			return ErrSameOptions.With("sku_code", sku.Code).With("other_code", other)
		}
	}
	return nil
}

// Variants are the options that one product's SKUs have taken.
type Variants map[string]string

// Add notes a SKU's options, and returns the code of an earlier one that has the same.
func (v Variants) Add(code string, options map[string]string) (other string, taken bool) {
	if len(options) == 0 {
		return "", false
	}
	key := fmt.Sprintf("%q", options) // fmt sorts a map's keys.
	other, taken = v[key]
	v[key] = code
	return other, taken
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
