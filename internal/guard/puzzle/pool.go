// Package puzzle draws slider puzzles and records spoken digits, ahead of need.
package puzzle

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"sync"
)

// Puzzle is a question, ready to send, and its answer.
type Puzzle struct {
	// Members are the question, as the members of a JSON object with no braces.
	Members []byte
	// An answer is right when it is within Slack of Answer.
	Answer, Slack int64
}

// Question is what a buyer is shown.
type Question struct {
	Picture string `json:"picture,omitempty" doc:"A data URL of 320 by 160 pixels, with two gaps."`
	Piece   string `json:"piece,omitempty" doc:"A data URL of 60 by 160 pixels. The answer is how many pixels it must move right to fill its gap."`
	Audio   string `json:"audio,omitempty" doc:"A data URL of four spoken digits, which are the answer."`
}

func (q Question) members() []byte {
	text, _ := json.Marshal(q) // Strings always encode.
	return text[1 : len(text)-1]
}

func dataURL(mediaType string, content []byte) string {
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(content)
}

// Pool holds puzzles made ahead. It shows none twice while it has a new one,
// and replaces those that were shown, so that learning them is of brief use.
type Pool struct {
	size int
	make func() Puzzle

	mu           sync.Mutex
	fresh, shown []Puzzle
}

// NewPool returns an empty pool that will hold up to size puzzles.
func NewPool(size int, maker func() Puzzle) *Pool { return &Pool{size: size, make: maker} }

// Pick returns a puzzle. It makes one only if the pool is nearly empty, as it is when a sale starts unannounced.
func (p *Pool) Pick() Puzzle {
	const fewest = 16
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case len(p.fresh) > 0:
		p.shown, p.fresh = append(p.shown, p.fresh[0]), p.fresh[1:]
	case len(p.shown) < fewest:
		p.shown = append(p.shown, p.make())
	default:
		return p.shown[rand.IntN(len(p.shown))]
	}
	return p.shown[len(p.shown)-1]
}

// Need is the share of the pool that is missing or has been shown.
func (p *Pool) Need() float64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return 1 - float64(len(p.fresh))/float64(p.size)
}

// Renew makes one puzzle if there is need, in place of the one shown longest ago.
func (p *Pool) Renew() {
	if p.Need() <= 0 {
		return
	}
	made := p.make()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fresh = append(p.fresh, made); len(p.shown) > 0 && len(p.fresh)+len(p.shown) > p.size {
		p.shown = p.shown[1:]
	}
}
