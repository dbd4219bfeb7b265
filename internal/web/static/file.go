package static

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"

	"github.com/a-h/templ"
	"github.com/valyala/fasthttp"
)

// HTMLType is the content type of a page.
const HTMLType = "text/html; charset=utf-8"

// File is a reply that is compressed once and sent many times. It never changes.
type File struct {
	// Plain is the content as it was given.
	Plain []byte

	contentType        string
	etag, gzip, brotli []byte
}

// Brotli's highest levels take many times as long, and save a few bytes in a hundred.
const brotliLevel = 6

// NewFile clones its bytes, to keep none of a buffer's spare room.
func NewFile(contentType string, content []byte) *File {
	return &File{
		contentType: contentType, Plain: bytes.Clone(content),
		// The tag is weak because it stands for all three encodings.
		etag:   []byte(`W/"` + digest(content) + `"`),
		gzip:   bytes.Clone(fasthttp.AppendGzipBytes(nil, content)),
		brotli: bytes.Clone(fasthttp.AppendBrotliBytesLevel(nil, content, brotliLevel)),
	}
}

// Render returns a page's HTML.
func Render(page templ.Component) []byte {
	var html bytes.Buffer
	if err := page.Render(context.Background(), &html); err != nil {
		panic(err) // A template does no I/O.
	}
	return html.Bytes()
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:8])
}

// Send answers with the smallest encoding that the client takes, or with 304. It allocates nothing.
func (f *File) Send(ctx *fasthttp.RequestCtx, cacheControl, vary string) {
	request, reply := &ctx.Request.Header, &ctx.Response.Header
	reply.Set(fasthttp.HeaderCacheControl, cacheControl)
	reply.Set(fasthttp.HeaderVary, vary)
	reply.SetBytesV(fasthttp.HeaderETag, f.etag)
	if bytes.Contains(request.Peek(fasthttp.HeaderIfNoneMatch), f.etag[len("W/"):]) {
		ctx.SetStatusCode(http.StatusNotModified)
		return
	}
	reply.SetContentType(f.contentType)
	reply.Set(fasthttp.HeaderXContentTypeOptions, "nosniff")
	switch accepted := request.Peek(fasthttp.HeaderAcceptEncoding); {
	case accepts(accepted, "br"):
		reply.SetContentEncoding("br")
		ctx.Response.SetBodyRaw(f.brotli)
	case accepts(accepted, "gzip"):
		reply.SetContentEncoding("gzip")
		ctx.Response.SetBodyRaw(f.gzip)
	default:
		ctx.Response.SetBodyRaw(f.Plain)
	}
}

// accepts reads Accept-Encoding. fasthttp's own check misses "gzip,br" and "br;q=1".
func accepts(header []byte, encoding string) bool {
	for entry := range bytes.SplitSeq(header, []byte(",")) {
		name, weight, weighted := bytes.Cut(entry, []byte(";"))
		if string(bytes.TrimSpace(name)) == encoding {
			return !weighted || bytes.ContainsAny(weight, "123456789")
		}
	}
	return false
}
