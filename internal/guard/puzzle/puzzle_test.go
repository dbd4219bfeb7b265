package puzzle

import (
	"encoding/base64"
	"encoding/json"
	"image"
	"strings"
	"testing"
)

func decode(t *testing.T, url string) image.Image {
	t.Helper()
	_, text, _ := strings.Cut(url, ",")
	picture, _, err := image.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text)))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

func TestThePieceCoversAGapAtTheAnswer(t *testing.T) {
	for range 20 {
		p := Slider()
		var q Question
		if err := json.Unmarshal([]byte("{"+string(p.Members)+"}"), &q); err != nil {
			t.Fatal(err)
		}
		picture, piece := decode(t, q.Picture), decode(t, q.Piece)
		var inPiece, inGap float64
		for y := range Height {
			for x := range PieceSize {
				if _, green, _, alpha := piece.At(x, y).RGBA(); alpha == 0xffff {
					_, under, _, _ := picture.At(int(p.Answer)+x, y).RGBA()
					inPiece, inGap = inPiece+float64(green), inGap+float64(under)
				}
			}
		}
		if share := inGap / inPiece; !(share > 0.35 && share < 0.75) {
			t.Errorf("at %d the picture has %.2f of the piece's light, want a shaded gap", p.Answer, share)
		}
	}
}

func TestAPoolRepeatsOnlyWhenItMustAndRetiresWhatItShowed(t *testing.T) {
	const size = 32
	var made int64
	pool := NewPool(size, func() Puzzle { made++; return Puzzle{Answer: made} })
	renew := func() {
		for range 2 * size {
			pool.Renew()
		}
	}
	renew()
	seen := map[int64]bool{}
	for range size {
		seen[pool.Pick().Answer] = true
	}
	for range 1000 {
		pool.Pick()
	}
	if len(seen) != size || made != size {
		t.Fatalf("%d different puzzles shown and %d made, want %d", len(seen), made, size)
	}
	renew()
	for range 1000 {
		if again := pool.Pick().Answer; seen[again] {
			t.Fatalf("puzzle %d outlived a renewal", again)
		}
	}
}

func BenchmarkSlider(b *testing.B) {
	for b.Loop() {
		b.SetBytes(int64(len(Slider().Members)))
	}
}

func BenchmarkSpoken(b *testing.B) {
	for b.Loop() {
		b.SetBytes(int64(len(Spoken("zh")().Members)))
	}
}
