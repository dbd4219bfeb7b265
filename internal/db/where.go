package db

import "strings"

// Where gathers conditions that must all hold. Its zero value matches every row.
type Where struct {
	conditions []string
	args       []any
}

// And adds a condition with its arguments.
func (w *Where) And(condition string, args ...any) {
	w.conditions, w.args = append(w.conditions, "("+condition+")"), append(w.args, args...)
}

// AndIf is And for a filter that may be absent.
func (w *Where) AndIf(given bool, condition string, args ...any) {
	if given {
		w.And(condition, args...)
	}
}

// AndWords asks that a text column hold each word of text, in either case.
func (w *Where) AndWords(column, text string) {
	literal := strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")
	for word := range strings.FieldsSeq(text) {
		w.And(`LOWER(`+column+`) LIKE LOWER(?) ESCAPE '!'`, "%"+literal.Replace(word)+"%")
	}
}

// String is the conditions, to follow WHERE.
func (w *Where) String() string {
	if len(w.conditions) == 0 {
		return " 1 = 1 "
	}
	return " " + strings.Join(w.conditions, " AND ") + " "
}

// Args is the conditions' arguments, followed by more.
func (w *Where) Args(more ...any) []any { return append(w.args[:len(w.args):len(w.args)], more...) }
