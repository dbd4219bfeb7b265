package picture

import (
	"bytes"
	"fmt"
	"image"
	"slices"

	"github.com/disintegration/imaging"
	_ "golang.org/x/image/webp" // imaging registers the other formats.

	"flashmall/internal/fault"
)

const (
	maxPixels = 25_000_000
	maxSide   = 16_384
)

var errUnreadable = fault.Invalid("picture", "must be a whole JPEG, PNG, GIF or WebP file")

// check reads only the header, since a small file can unpack to gigabytes.
func check(upload []byte) error {
	if len(upload) > MaxBytes {
		return fault.ErrTooLarge
	}
	header, format, err := image.DecodeConfig(bytes.NewReader(upload))
	switch {
	case err != nil, !slices.Contains([]string{"jpeg", "png", "gif", "webp"}, format), header.Width < 1, header.Height < 1:
		return errUnreadable
	case max(header.Width, header.Height) > maxSide, header.Width*header.Height > maxPixels:
		return fault.Invalid("picture", "must have at most %d megapixels, and %d pixels along a side", maxPixels/1_000_000, maxSide)
	}
	return nil
}

type resized struct {
	size          Size
	width, height int
	extension     string
	content       []byte
}

// resize returns the sizes, largest first: as JPEG, or as PNG if the picture has transparency. None is enlarged.
func resize(upload []byte) ([]resized, error) {
	original, err := imaging.Decode(bytes.NewReader(upload), imaging.AutoOrientation(true))
	if err != nil || original.Bounds().Empty() {
		return nil, errUnreadable
	}
	current := fit(original, Large)
	format, extension := imaging.JPEG, ".jpg"
	if !current.Opaque() {
		format, extension = imaging.PNG, ".png"
	}
	var copies []resized
	for _, size := range []Size{Large, Medium, Small} {
		current = fit(current, size)
		var content bytes.Buffer
		if err := imaging.Encode(&content, current, format, imaging.JPEGQuality(85)); err != nil {
			return nil, fmt.Errorf("encode a picture: %w", err)
		}
		copies = append(copies, resized{size, current.Rect.Dx(), current.Rect.Dy(), extension, content.Bytes()})
	}
	return copies, nil
}

func fit(picture image.Image, size Size) *image.NRGBA {
	return imaging.Fit(picture, int(size), int(size), imaging.CatmullRom)
}
