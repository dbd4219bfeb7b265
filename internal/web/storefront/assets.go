package storefront

import (
	"bytes"
	"embed"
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

//go:embed assets
var assetFiles embed.FS

const assetPath = "/assets/"

// assets are the styles, scripts and pictures. One hash of them all names their
// folder, so that modules import each other by plain relative paths.
type assets struct {
	// folder is the hashed path that they are served under, and url is how pages name it.
	folder, url string
	files       map[string]*file
	samples     map[string]*file
	// preloads are the modules that each page's script needs.
	preloads map[string][]string
}

func loadAssets(host string, locales []*locale, samples fs.FS) (*assets, error) {
	sources, err := readAll(assetFiles, "assets")
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if strings.HasPrefix(name, "css/") {
			sources["site.css"] = append(sources["site.css"], sources[name]...)
			delete(sources, name)
		}
	}
	for _, l := range locales {
		messages, _ := json.Marshal(l.messages) // They are strings.
		sources[messagesOf(l)] = fmt.Appendf(nil, "export default %s;\n", messages)
	}
	var all []byte
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		all = append(all, name+digest(sources[name])...)
	}
	a := &assets{folder: assetPath + digest(all) + "/", files: compress(sources)}
	a.url, a.preloads = host+a.folder, map[string][]string{}
	for name := range sources {
		if script, ok := strings.CutPrefix(name, "js/pages/"); ok {
			a.preloads[strings.TrimSuffix(script, ".js")] = a.imports(nil, name)
		}
	}
	if samples != nil {
		sources, err = readAll(samples, ".")
		a.samples = compress(sources)
	}
	return a, err
}

func messagesOf(l *locale) string { return "js/messages/" + l.code + ".js" }

func readAll(files fs.FS, root string) (map[string][]byte, error) {
	contents := map[string][]byte{}
	return contents, fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			contents[strings.TrimPrefix(name, root+"/")], err = fs.ReadFile(files, name)
		}
		return err
	})
}

func compress(sources map[string][]byte) map[string]*file {
	// The system's own table may be wrong, and a browser runs no module of another type.
	types := map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}
	files := map[string]*file{}
	for name, content := range sources {
		files[name] = newFile(types[path.Ext(name)], content)
	}
	return files
}

var importLine = regexp.MustCompile(`(?m)^import .*"(\.[^"]+)";$`)

// imports appends a module and all that it imports, so that a page can ask for them at once.
func (a *assets) imports(found []string, module string) []string {
	if slices.Contains(found, module) {
		return found
	}
	found = append(found, module)
	for _, match := range importLine.FindAllSubmatch(a.files[module].plain, -1) {
		found = a.imports(found, path.Join(path.Dir(module), string(match[1])))
	}
	return found
}

func (a *assets) serve(ctx *fasthttp.RequestCtx) bool {
	var f *file
	caching := assetCaching
	if name, ok := bytes.CutPrefix(ctx.Path(), []byte(SamplePath)); ok {
		f, caching = a.samples[string(name)], "public, max-age=3600"
	} else if hashed, ok := bytes.CutPrefix(ctx.Path(), []byte(assetPath)); ok {
		_, name, _ := bytes.Cut(hashed, []byte("/"))
		f = a.files[string(name)]
		// While a cluster is upgraded, one version's page may ask another version's node.
		if !bytes.HasPrefix(ctx.Path(), []byte(a.folder)) {
			caching = "no-store"
		}
	}
	if f == nil {
		return false
	}
	// A CDN that pulls from here serves modules to another origin.
	ctx.Response.Header.Set(fasthttp.HeaderAccessControlAllowOrigin, "*")
	f.send(ctx, caching, fasthttp.HeaderAcceptEncoding)
	return true
}
