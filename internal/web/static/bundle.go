// Package static is what the storefront and the console both serve from memory:
// files that are compressed once, bundles of assets, and messages in two languages.
package static

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/valyala/fasthttp"
)

// AssetCaching lets anyone keep a bundle's file for good.
const AssetCaching = "public, max-age=31536000, immutable"

// Sources are files' contents by path. Bundles take those under assets/, and locales those under messages/.
type Sources map[string][]byte

// Read returns all of an embedded folder.
func Read(files fs.FS) Sources {
	sources := Sources{}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			sources[name], err = fs.ReadFile(files, name)
		}
		return err
	})
	if err != nil {
		panic(err) // The files are in the binary.
	}
	return sources
}

func (s Sources) names() []string { return slices.Sorted(maps.Keys(s)) }

// Compress makes each source ready to send.
func (s Sources) Compress() map[string]*File {
	// The system's own table may be wrong, and a browser runs no module of another type.
	types := map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}
	files := map[string]*File{}
	for name, content := range s {
		files[name] = NewFile(types[path.Ext(name)], content)
	}
	return files
}

// Bundle is styles, scripts and pictures. One hash of them all names their
// folder, so that modules import each other by plain relative paths.
type Bundle struct {
	// Folder is the hashed path that the files are served under.
	Folder string
	Files  map[string]*File

	root string
}

// NewBundle serves the layers' assets, and the locales' messages, under root.
// The files in css/ are joined into site.css, layer by layer and then by name.
func NewBundle(root string, locales Locales, layers ...Sources) *Bundle {
	sources := Sources{}
	for _, layer := range layers {
		for _, source := range layer.names() {
			if name, ok := strings.CutPrefix(source, "assets/"); strings.HasPrefix(name, "css/") {
				sources["site.css"] = append(sources["site.css"], layer[source]...)
			} else if ok {
				sources[name] = layer[source]
			}
		}
	}
	for _, l := range locales {
		messages, _ := json.Marshal(l.messages) // They are strings.
		sources[l.Module()] = fmt.Appendf(nil, "export default %s;\n", messages)
	}
	var all []byte
	for _, name := range sources.names() {
		all = append(all, name+digest(sources[name])...)
	}
	return &Bundle{Folder: root + digest(all) + "/", Files: sources.Compress(), root: root}
}

const pageFolder = "js/pages/"

// PageModule is the script of a page.
func PageModule(page string) string { return pageFolder + page + ".js" }

// Pages names the pages that have a script.
func (b *Bundle) Pages() []string {
	var pages []string
	for _, name := range slices.Sorted(maps.Keys(b.Files)) {
		if script, ok := strings.CutPrefix(name, pageFolder); ok {
			pages = append(pages, strings.TrimSuffix(script, ".js"))
		}
	}
	return pages
}

var importLine = regexp.MustCompile(`(?m)^import .*"(\.[^"]+)";$`)

// Imports appends a module and all that it imports, so that a page can ask for them at once.
func (b *Bundle) Imports(found []string, module string) []string {
	if slices.Contains(found, module) {
		return found
	}
	if b.Files[module] == nil {
		panic("a script imports " + module + ", which is not in the bundle")
	}
	found = append(found, module)
	for _, match := range importLine.FindAllSubmatch(b.Files[module].Plain, -1) {
		found = b.Imports(found, path.Join(path.Dir(module), string(match[1])))
	}
	return found
}

// Serve answers the request if it is for one of the files, and reports whether it was.
func (b *Bundle) Serve(ctx *fasthttp.RequestCtx) bool {
	hashed, ok := bytes.CutPrefix(ctx.Path(), []byte(b.root))
	if !ok {
		return false
	}
	_, name, _ := bytes.Cut(hashed, []byte("/"))
	caching := AssetCaching
	// While a cluster is upgraded, one version's page may ask another version's node.
	if !bytes.HasPrefix(ctx.Path(), []byte(b.Folder)) {
		caching = "no-store"
	}
	return SendAsset(ctx, b.Files[string(name)], caching)
}

// SendAsset sends a file that any site may load, and reports whether there was one.
func SendAsset(ctx *fasthttp.RequestCtx, f *File, caching string) bool {
	if f == nil {
		return false
	}
	// A CDN that pulls from here serves modules to another origin.
	ctx.Response.Header.Set(fasthttp.HeaderAccessControlAllowOrigin, "*")
	f.Send(ctx, caching, fasthttp.HeaderAcceptEncoding)
	return true
}
