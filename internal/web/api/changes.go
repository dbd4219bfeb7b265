package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"flashmall/internal/staff"
	"flashmall/internal/web/caller"
	"flashmall/internal/web/problem"
)

func (a *API) changeRoutes() {
	route(a.as(caller.Operators, "Staff"), "GET /changes", http.StatusOK, "List who changed what, newest first",
		func(ctx context.Context, in *changeQuery) (List[staff.Change], error) {
			filter := staff.ChangeFilter{Actor: in.Actor.id, Area: in.Area, Target: strings.TrimSpace(in.Target)}
			return listed(a.shop.Staff.Changes(ctx, filter, in.page()))
		})
}

type changeQuery struct {
	Paging
	Actor  QueryID[staff.ID] `query:"actor_id" doc:"A member of staff, or an API key."`
	Area   string            `query:"area" maxLength:"64"`
	Target string            `query:"target" maxLength:"64"`
}

var (
	plainTarget = regexp.MustCompile(`^[\w.-]{1,64}$`)
	leadingID   = regexp.MustCompile(`^\{"id":"([\w.-]{1,64})"`)
)

// logChange surrounds every staff route but a GET. What cannot be logged is not done.
func (a *API) logChange(ctx huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(ctx)
	visit, op := caller.From(ctx.Context()), ctx.Operation()
	path := strings.TrimPrefix(op.Path, caller.AdminPath)
	area, _, _ := strings.Cut(path[1:], "/")
	change := &staff.Change{
		Actor: *visit.Staff, Address: visit.Address.String(), Area: area, Route: op.Method + " " + path, Summary: op.Summary,
		Target: plainTarget.FindString(ctx.Param("id")), Details: fieldsOf(r),
	}
	if err := a.shop.Staff.Record(ctx.Context(), change); err != nil {
		problem.From(ctx.Context(), a.shop.Log, err).Write(w)
		return
	}
	watched := &watchedReply{humaContext: ctx}
	next(watched)
	if change.Status = cmp.Or(ctx.Status(), http.StatusOK); change.Target == "" {
		change.Target = watched.created
	}
	if err := a.shop.Staff.Conclude(ctx.Context(), change); err != nil {
		a.shop.Log.ErrorContext(ctx.Context(), "a change was logged without its outcome", "change", change.ID, "error", err)
	}
}

// fieldsOf returns a request's query and JSON members, or of a file its size. It leaves the body to be read again.
func fieldsOf(r *http.Request) map[string]any {
	const maxJSON = 1 << 20
	var fields map[string]any
	if r.ContentLength > 0 && r.ContentLength <= maxJSON {
		content, _ := io.ReadAll(r.Body) // The body is in memory.
		r.Body = io.NopCloser(bytes.NewReader(content))
		_ = json.Unmarshal(content, &fields) // What is not a JSON object has no members.
	}
	if fields == nil {
		if fields = map[string]any{}; r.ContentLength > 0 {
			fields["bytes"] = r.ContentLength
		}
	}
	for name, values := range r.URL.Query() {
		fields["?"+name] = values[0]
	}
	return fields
}

// humaContext can be embedded without hiding its method Context.
type humaContext = huma.Context

// watchedReply notes the id that a reply begins with.
type watchedReply struct {
	humaContext
	created string
}

func (w *watchedReply) Unwrap() huma.Context  { return w.humaContext }
func (w *watchedReply) BodyWriter() io.Writer { return w }

func (w *watchedReply) Write(content []byte) (int, error) {
	if match := leadingID.FindSubmatch(content); match != nil && w.created == "" {
		w.created = string(match[1])
	}
	return w.humaContext.BodyWriter().Write(content)
}
