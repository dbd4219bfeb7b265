package storefront

import (
	"bytes"
	"embed"
	"io/fs"
	"maps"
	"strings"

	"github.com/valyala/fasthttp"

	"flashmall/internal/web/static"
)

// Each area has a file of messages per language.
//
//go:embed assets messages
var files embed.FS

const assetPath = "/assets/"

// Library is what the console shares with the storefront: its look, js/lib and the words of any page.
func Library() static.Sources {
	sources := static.Read(files)
	maps.DeleteFunc(sources, func(name string, _ []byte) bool {
		for _, shared := range []string{"assets/css/base.css", "assets/css/controls.css", "assets/icon.svg", "assets/js/lib/", "messages/site."} {
			if strings.HasPrefix(name, shared) {
				return false
			}
		}
		return true
	})
	return sources
}

// assets are the storefront's bundle, and a demo's pictures.
type assets struct {
	*static.Bundle
	// url is how pages name the bundle's folder.
	url     string
	samples map[string]*static.File
	// preloads are the modules that each page's script needs.
	preloads map[string][]string
}

func loadAssets(host string, locales static.Locales, sources static.Sources, samples fs.FS) *assets {
	a := &assets{Bundle: static.NewBundle(assetPath, locales, sources), preloads: map[string][]string{}}
	a.url = host + a.Folder
	for _, page := range a.Pages() {
		a.preloads[page] = a.Imports(nil, static.PageModule(page))
	}
	if samples != nil {
		a.samples = static.Read(samples).Compress()
	}
	return a
}

func (a *assets) serve(ctx *fasthttp.RequestCtx) bool {
	if name, ok := bytes.CutPrefix(ctx.Path(), []byte(SamplePath)); ok {
		return static.SendAsset(ctx, a.samples[string(name)], "public, max-age=3600")
	}
	return a.Serve(ctx)
}
