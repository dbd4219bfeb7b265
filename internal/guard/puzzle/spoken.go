package puzzle

import (
	"bytes"
	"crypto/rand"

	"github.com/dchest/captcha"
)

// Spoken returns a maker of four digits, read out over noise in the language "zh" or "en".
func Spoken(language string) func() Puzzle {
	return func() Puzzle {
		digits := captcha.RandomDigits(4)
		var wave bytes.Buffer
		_, _ = captcha.NewAudio(rand.Text(), digits, language).WriteTo(&wave) // A buffer cannot fail.
		p := Puzzle{Members: Question{Audio: dataURL("audio/wav", wave.Bytes())}.members()}
		for _, digit := range digits {
			p.Answer = 10*p.Answer + int64(digit)
		}
		return p
	}
}
