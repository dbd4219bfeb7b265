package api

import (
	"errors"
	"net/http"
	"path"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"flashmall/internal/fault"
	"flashmall/internal/web/problem"
)

const (
	buyerScheme    = "buyerToken"
	operatorScheme = "operatorKey"
)

// huma takes these two choices only as package variables.
func init() {
	huma.NewError = unreadable
	huma.DefaultArrayNullable = false
}

// unreadable is the refusal of a request that huma could not parse or validate.
func unreadable(status int, message string, causes ...error) huma.StatusError {
	if status >= http.StatusInternalServerError {
		return problem.New(status, "internal", message)
	}
	refusal := fault.ErrInvalid.Saying(message)
	// The detail leaves out the value, which may be a password or a megabyte.
	if detail, ok := errors.AsType[*huma.ErrorDetail](errors.Join(causes...)); ok {
		field := detail.Location[strings.LastIndexByte(detail.Location, '.')+1:]
		refusal = refusal.Saying(detail.Location+": "+detail.Message).With("field", field)
	}
	p := problem.Of(refusal)
	p.Status, p.Title = status, http.StatusText(status)
	return p
}

func humaConfig() huma.Config {
	config := huma.DefaultConfig("flashmall", "1")
	config.Info.Description = "Ids are strings. Money is a whole number of fen. Times are RFC 3339. " +
		"A refusal is application/problem+json with a stable `code`."
	// huma's docs page loads scripts from another host.
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		buyerScheme:    {Type: "http", Scheme: "bearer", Description: "A buyer's token. Browsers carry it in a cookie."},
		operatorScheme: {Type: "http", Scheme: "bearer", Description: "An API key, a staff token or the --admin-key. A route's x-roles says which roles may call it."},
	}
	return config
}

// schemaName starts a type's name with its package, so that two capabilities can each have a Line.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name := huma.DefaultSchemaNamer(t, hint)
	owner := path.Base(t.PkgPath())
	if t.PkgPath() == "" || owner == "api" || strings.HasPrefix(strings.ToLower(name), owner) {
		return name
	}
	return strings.ToUpper(owner[:1]) + owner[1:] + name
}
