// Package picture takes in uploaded pictures, and keeps each in a few sizes.
//
// Only pixels are kept: every size is encoded afresh, upright and without the
// upload's metadata. A name is a digest of the upload, so its content never changes.
package picture

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/maypok86/otter/v2"

	"flashmall/internal/blob"
	"flashmall/internal/fault"
	"flashmall/internal/memory"
)

const (
	// Path starts the URL of every uploaded picture.
	Path = "/pictures/"
	// CacheControl lets anyone keep a picture for good.
	CacheControl = "public, max-age=31536000, immutable"
	// MaxBytes bounds an upload.
	MaxBytes = 10 << 20

	cacheBytes = 32 << 20
	maxWaiting = 16
	patience   = 20 * time.Second
)

// Size is the most pixels along a picture's longer side.
type Size int

// The sizes.
const (
	Small  Size = 240
	Medium Size = 640
	Large  Size = 1280
)

var uploaded = regexp.MustCompile(`^(` + Path + `[0-9a-f]{32}-)\d{3,4}(\.jpg|\.png)$`)

// Sized returns the URL of an uploaded picture in another size, and any other URL as it is.
func Sized(url string, size Size) string {
	return uploaded.ReplaceAllString(url, "${1}"+strconv.Itoa(int(size))+"${2}")
}

// Picture is an upload that has been kept.
type Picture struct {
	URL    string `json:"url" doc:"The large size. Give this to a product."`
	Medium string `json:"medium_url"`
	Small  string `json:"small_url"`
	Width  int    `json:"width" doc:"Of the large size."`
	Height int    `json:"height"`
}

// Album keeps a shop's pictures.
type Album struct {
	store  blob.Store
	recent memory.Cache[string, []byte]
	// A decoded picture may take 200 MB, so one is resized at a time, and few wait.
	waiting, resizing chan struct{}
}

// NewAlbum returns the album in a store.
func NewAlbum(store blob.Store) *Album {
	return &Album{
		store: store, waiting: make(chan struct{}, maxWaiting), resizing: make(chan struct{}, 1),
		recent: otter.Must(&otter.Options[string, []byte]{
			MaximumWeight: cacheBytes, Weigher: func(_ string, content []byte) uint32 { return uint32(len(content)) },
		}),
	}
}

// Add keeps a JPEG, PNG, GIF or WebP picture. The same upload gets the same URL again.
func (a *Album) Add(ctx context.Context, upload []byte) (Picture, error) {
	if err := check(upload); err != nil {
		return Picture{}, err
	}
	copies, err := a.resizeInTurn(ctx, upload)
	if err != nil {
		return Picture{}, err
	}
	digest, large := sha256.Sum256(upload), copies[0]
	url := fmt.Sprintf("%s%x-%d%s", Path, digest[:16], Large, large.extension)
	for _, c := range copies {
		if err := a.store.Put(ctx, Sized(url, c.size)[1:], c.content, CacheControl); err != nil {
			return Picture{}, fmt.Errorf("keep a picture: %w", err)
		}
	}
	return Picture{URL: url, Medium: Sized(url, Medium), Small: Sized(url, Small), Width: large.width, Height: large.height}, nil
}

func (a *Album) resizeInTurn(ctx context.Context, upload []byte) ([]resized, error) {
	select {
	case a.waiting <- struct{}{}:
		defer func() { <-a.waiting }()
	default:
		return nil, fault.ErrBusy
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	select {
	case a.resizing <- struct{}{}:
		defer func() { <-a.resizing }()
		return resize(upload)
	case <-ctx.Done():
		return nil, fault.ErrBusy
	}
}

// Read returns the picture at a URL, which the caller must not change.
func (a *Album) Read(ctx context.Context, url string) ([]byte, error) {
	if !uploaded.MatchString(url) {
		return nil, fault.ErrNotFound
	}
	return a.recent.Get(ctx, url[1:], otter.LoaderFunc[string, []byte](a.store.Get))
}
