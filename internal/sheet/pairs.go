package sheet

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	escaper   = strings.NewReplacer(`\`, `\\`, ";", `\;`, "；", `\；`, ":", `\:`, "：", `\：`)
	unescaper = strings.NewReplacer(`\\`, `\`, `\;`, ";", `\；`, "；", `\:`, ":", `\：`, "：")
	onePair   = regexp.MustCompile(`(?:\\.|[^;；\r\n])+`)
	pairName  = regexp.MustCompile(`^(?:\\.|[^\\:：])*`)
	// ratio is a lone value such as 1:18. JoinPairs puts a space after a name.
	ratio = regexp.MustCompile(`^[\d.]+[:：]\d`)
	// runOn is a value that goes on into the next pair, as in "color: red, size: L".
	runOn = regexp.MustCompile(`[,，、|/\s].*[^\d\\][:：]`)
)

// JoinPairs writes names with their values in one cell, as in "color: red; size: L".
func JoinPairs(pairs map[string]string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		parts = append(parts, escaper.Replace(name)+": "+escaper.Replace(pairs[name]))
	}
	return strings.Join(parts, "; ")
}

// Pairs is the inverse of JoinPairs, and nil for an empty cell. A lone value is named after the header.
func (r Row) Pairs(column *Column) map[string]string {
	var pairs map[string]string
	parts := onePair.FindAllString(r.Text(column), -1)
	for _, part := range parts {
		name := pairName.FindString(part)
		value := clean(strings.TrimPrefix(strings.TrimPrefix(part[len(name):], ":"), "："))
		if len(parts) == 1 && (name == part || ratio.MatchString(part)) {
			name, value = r.table.Label(column), part
		}
		name = unescaper.Replace(clean(name))
		if _, twice := pairs[name]; twice || name == "" || value == "" || runOn.MatchString(value) {
			r.Refuse(column, "not_pairs", `must be like "color: red; size: L"`)
			return nil
		}
		if pairs == nil {
			pairs = map[string]string{}
		}
		pairs[name] = unescaper.Replace(value)
	}
	return pairs
}
