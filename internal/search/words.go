package search

import (
	"hash/fnv"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// kind is the class of an atom's characters.
type kind int

const (
	separator kind = iota
	letters
	digits
	// single is a character of a script that is written without spaces.
	single
)

// atom is the unit of matching: a Chinese character, a run of letters, or a run of digits.
type atom struct {
	text string
	kind kind
	// start and end are its bytes in the original.
	start, end int
}

// touches reports whether nothing stood between the atom and the one before.
func (a atom) touches(before atom) bool { return a.start <= before.end }

// split folds width, case, accents and English endings.
func split(text string) []atom {
	atoms := make([]atom, 0, len(text)/3)
	for start, original := range text {
		end := start + utf8.RuneLen(original)
		folded := text[start:min(end, len(text))]
		switch last := len(atoms) - 1; {
		case original < utf8.RuneSelf || isCommonHan(original):
		case unicode.IsMark(original) && last >= 0 && atoms[last].end == start:
			atoms[last].end = end
			continue
		case unicode.In(original, unicode.Latin, unicode.Greek):
			folded = norm.NFKD.String(folded)
		case unicode.IsLetter(original) || unicode.IsNumber(original):
			folded = norm.NFKC.String(folded)
		}
		for _, r := range folded {
			switch k, last := kindOf(r), len(atoms)-1; {
			case k == separator:
			case k != single && last >= 0 && atoms[last].kind == k && atoms[last].end >= start:
				atoms[last].text += string(unicode.ToLower(r))
				atoms[last].end = end
			default:
				atoms = append(atoms, atom{text: string(unicode.ToLower(r)), kind: k, start: start, end: end})
			}
		}
	}
	for i, a := range atoms {
		if a.kind == letters && len(a.text) > 3 {
			word := snowballstem.NewEnv(a.text)
			english.Stem(word)
			atoms[i].text = word.Current()
		}
	}
	return atoms
}

func isCommonHan(r rune) bool { return r >= 0x4e00 && r <= 0x9fff }

func kindOf(r rune) kind {
	switch {
	case isCommonHan(r):
		return single
	case unicode.IsDigit(r):
		return digits
	case !unicode.IsLetter(r) && !unicode.IsNumber(r):
		return separator
	case r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai):
		return single
	}
	return letters
}

// A term's first letter says what it is. termsVersion must rise when a document's terms change.
const termsVersion = "1"

// inName is the term of an atom in the name or the brand, and elsewhere that of any other.
func inName(a atom) string    { return "n" + a.text }
func elsewhere(a atom) string { return "e" + a.text }

// pair is the term of neighbours, whatever separates them.
func pair(a, b atom) string { return "p" + a.text + " " + b.text }

// whole is the term of a brand's or a category's entire name.
func whole(atoms []atom) string {
	term := []byte("w")
	for _, a := range atoms {
		term = append(term, a.text...)
	}
	return string(term)
}

// texts are what can be searched: the name, the brand, the categories, and the specs' values.
func (d *Document) texts() []string {
	texts := append([]string{d.Name, d.Brand}, d.Categories...)
	for _, name := range slices.Sorted(maps.Keys(d.Specs)) {
		texts = append(texts, d.Specs[name])
	}
	return texts
}

// terms lists each of the document's terms once.
func (d *Document) terms() []string {
	const maxAtoms = 1000
	terms := make(map[string]struct{}, 128)
	room := maxAtoms
	for i, text := range d.texts() {
		atoms := split(text)
		atoms = atoms[:min(len(atoms), room)]
		room -= len(atoms)
		if i > 0 && i < 2+len(d.Categories) && len(atoms) > 0 {
			terms[whole(atoms)] = struct{}{}
		}
		for j, a := range atoms {
			if i < 2 {
				terms[inName(a)] = struct{}{}
			} else if _, named := terms[inName(a)]; !named {
				terms[elsewhere(a)] = struct{}{}
			}
			if j > 0 {
				terms[pair(atoms[j-1], a)] = struct{}{}
			}
		}
	}
	return slices.AppendSeq(make([]string, 0, len(terms)), maps.Keys(terms))
}

// fingerprint differs when the terms would.
func (d *Document) fingerprint() uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(append([]byte(termsVersion+strings.Join(d.texts(), "\n")), byte(len(d.Categories)))) // A hash cannot fail.
	return hash.Sum64()
}

// Span is a piece of plain text, to be escaped like any other.
type Span struct {
	Text  string `json:"text"`
	Match bool   `json:"match,omitempty"`
}

// highlight cuts text at the keywords. Where an atom is found beside its
// neighbour in the query, its other appearances are taken for chance.
func highlight(text string, keywords []atom) []Span {
	if len(keywords) == 0 {
		return []Span{{Text: text}}
	}
	atoms := split(text)
	paired := make([]bool, len(atoms))
	placed := map[string]bool{}
	for i := 1; i < len(atoms); i++ {
		for k := 1; k < len(keywords); k++ {
			if atoms[i-1].text == keywords[k-1].text && atoms[i].text == keywords[k].text {
				paired[i-1], paired[i], placed[atoms[i-1].text], placed[atoms[i].text] = true, true, true, true
			}
		}
	}
	var spans []Span
	done := 0
	add := func(end int, match bool) {
		if last := len(spans) - 1; end > done && last >= 0 && spans[last].Match == match {
			spans[last].Text += text[done:end]
		} else if end > done {
			spans = append(spans, Span{Text: text[done:end], Match: match})
		}
		done = max(done, end)
	}
	for i, a := range atoms {
		if paired[i] || !placed[a.text] && slices.ContainsFunc(keywords, func(k atom) bool { return k.text == a.text }) {
			add(a.start, false)
			add(a.end, true)
		}
	}
	add(len(text), false)
	return spans
}
