package puzzle

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"
	"math/rand/v2"
)

// The sizes of a slider puzzle, in pixels.
const (
	Width       = 320
	Height      = 160
	PieceSize   = 60
	sliderSlack = 4
)

// Slider draws a landscape with two gaps in one row, and the piece that fits one of them.
func Slider() Puzzle {
	picture := landscape()
	place := func() int { return PieceSize + rand.IntN(Width-2*PieceSize+1) }
	left, decoy, top := place(), place(), rand.IntN(Height-PieceSize+1)
	for max(left-decoy, decoy-left) < PieceSize {
		left, decoy = place(), place()
	}
	turn := rand.IntN(4)

	// The piece is as tall as the picture, so a page needs no numbers to place it.
	piece := image.NewNRGBA(image.Rect(0, 0, PieceSize, Height))
	outline(turn, func(x, y int, cover, rim float64) {
		c := blend(picture.RGBAAt(left+x, top+y), white, rim)
		piece.SetNRGBA(x, top+y, color.NRGBA{c.R, c.G, c.B, uint8(255 * cover)})
	})
	cut(picture, left, top, turn)
	cut(picture, decoy, top, turn+2)

	// Encoding into a buffer cannot fail.
	var back, front bytes.Buffer
	_ = jpeg.Encode(&back, picture, &jpeg.Options{Quality: 70})
	_ = png.Encode(&front, piece)
	question := Question{Picture: dataURL("image/jpeg", back.Bytes()), Piece: dataURL("image/png", front.Bytes())}
	return Puzzle{Members: question.members(), Answer: int64(left), Slack: sliderSlack}
}

var white, black = color.RGBA{255, 255, 255, 255}, color.RGBA{0, 0, 0, 255}

func cut(picture *image.RGBA, left, top, turn int) {
	shade := between(0.45, 0.6)
	outline(turn, func(x, y int, cover, rim float64) {
		c := blend(picture.RGBAAt(left+x, top+y), black, shade*cover)
		picture.SetRGBA(left+x, top+y, blend(c, white, 0.7*rim*cover))
	})
}

// outline visits the pixels of a jigsaw piece, turned by some quarters, with
// how much of each it covers and how near its rim each is, both from 0 to 1.
func outline(turn int, visit func(x, y int, cover, rim float64)) {
	const half, knob = 18, 7.5
	for y := range PieceSize {
		for x := range PieceSize {
			u, v := float64(x)-PieceSize/2+0.5, float64(y)-PieceSize/2+0.5
			for range turn {
				u, v = -v, u
			}
			// The distance to the edge, negative inside: a square, plus two knobs, less a socket.
			distance := min(max(math.Abs(u), math.Abs(v))-half, math.Hypot(u-half-3, v)-knob, math.Hypot(u, v+half+3)-knob)
			distance = max(distance, knob-math.Hypot(u+half-3, v))
			if distance < 0.5 {
				visit(x, y, clamp(0.5-distance), clamp(2.2+distance))
			}
		}
	}
}

// landscape paints a sky, a sun and ridges of hills, in colours and shapes that never repeat.
func landscape() *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, Width, Height))
	hue := between(0, 2*math.Pi)
	high, low := tint(hue, 170, 60), tint(hue+between(0.8, 2), 220, 35)
	for y := range Height {
		sky := blend(high, low, clamp(1.6*float64(y)/Height))
		for x := range Width {
			picture.SetRGBA(x, y, sky)
		}
	}
	disc(picture, between(20, Width-20), between(15, 55), between(14, 26), white, 0.85)

	const ridges = 5
	for ridge := range ridges {
		depth := float64(ridge)
		ground := tint(hue+between(-0.9, 0.9), 185-18*depth, 50)
		slow, fast, shift := between(0.012, 0.03), between(0.05, 0.11), between(0, 1000)
		for x := range Width {
			along := float64(x) + shift
			crest := 58 + 21*depth + 15*math.Sin(along*slow) + 5*math.Sin(along*fast)
			for y := int(crest); y < Height; y++ {
				picture.SetRGBA(x, y, blend(picture.RGBAAt(x, y), ground, clamp(float64(y+1)-crest)))
			}
		}
	}
	// Patches of light and shade, so that a gap is not simply the darkest spot.
	for range 14 {
		disc(picture, between(0, Width), between(0, Height), between(5, 22), tint(between(0, 2*math.Pi), between(70, 200), 55), 0.3)
	}
	return picture
}

func disc(picture *image.RGBA, cx, cy, radius float64, c color.RGBA, opacity float64) {
	box := image.Rect(int(cx-radius), int(cy-radius), int(cx+radius)+1, int(cy+radius)+1).Intersect(picture.Rect)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			picture.SetRGBA(x, y, blend(picture.RGBAAt(x, y), c, opacity*clamp(radius-math.Hypot(float64(x)-cx, float64(y)-cy))))
		}
	}
}

// tint is a colour by its angle on the colour wheel, its lightness and its strength. The last two must fit a byte together.
func tint(hue, light, strength float64) color.RGBA {
	channel := func(third float64) uint8 { return uint8(light + strength*math.Cos(hue+third*2*math.Pi/3)) }
	return color.RGBA{channel(0), channel(1), channel(2), 255}
}

func blend(under, over color.RGBA, share float64) color.RGBA {
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + share*(float64(b)-float64(a))) }
	return color.RGBA{mix(under.R, over.R), mix(under.G, over.G), mix(under.B, over.B), 255}
}

func clamp(share float64) float64       { return min(max(share, 0), 1) }
func between(low, high float64) float64 { return low + (high-low)*rand.Float64() }
