package api

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/valyala/fasthttp"

	"flashmall/internal/bulk"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/sheet"
	"flashmall/internal/web/caller"
	"flashmall/internal/web/problem"
)

const (
	productImportPath = "/products/import"
	parcelImportPath  = "/shipments/import"
	sheetTimeout      = 5 * time.Minute

	productImporters = caller.Operators | caller.Merchants
	parcelImporters  = caller.Staff
)

func (a *API) sheetRoutes() {
	products, orders := a.as(productImporters, "Sheets"), a.as(parcelImporters, "Sheets")
	route(products, "POST "+productImportPath, http.StatusOK, "Import products from a CSV or xlsx file, all or nothing", importing(a.shop.Bulk.ImportProducts))
	route(orders, "POST "+parcelImportPath, http.StatusOK, "Ship orders from a CSV or xlsx file of tracking numbers, all or nothing", importing(a.shop.Bulk.ImportParcels))
	// An empty file is refused as any other is, with its errors.
	for _, path := range []string{productImportPath, parcelImportPath} {
		a.huma.OpenAPI().Paths[caller.AdminPath+path].Post.RequestBody.Required = false
	}
	download(products, "GET /products/template", "Download a sheet to fill with products", "products-template", templateOf(bulk.ProductTemplate))
	download(orders, "GET /shipments/template", "Download a sheet to fill with tracking numbers", "tracking-template", templateOf(bulk.ParcelTemplate))
	download(products, "GET /products/export", "Export products, one row for each SKU", "products",
		func(ctx context.Context, in *productExport) (bulk.Export, error) {
			return a.shop.Bulk.ExportProducts(ctx, in.filter(ctx), in.layout())
		})
	download(orders, "GET /orders/export", "Export orders with their addresses, one row for each line", "orders",
		func(ctx context.Context, in *orderExport) (bulk.Export, error) {
			return a.shop.Bulk.ExportOrders(ctx, in.filter(ctx), in.layout())
		})
}

// UploadLimits is BodyLimits for pictures and sheets.
func (a *API) UploadLimits(header *fasthttp.RequestHeader) fasthttp.RequestConfig {
	var importers caller.Access
	switch path, _, _ := bytes.Cut(header.RequestURI(), []byte("?")); string(path) {
	case caller.AdminPath + productImportPath:
		importers = productImporters
	case caller.AdminPath + parcelImportPath:
		importers = parcelImporters
	}
	if importers == 0 || !header.IsPost() || caller.Identify(a.shop, header, a.shop.Now()).May(importers) != nil {
		return a.BodyLimits(header)
	}
	return fasthttp.RequestConfig{MaxRequestBodySize: sheet.MaxBytes, ReadTimeout: sheetTimeout}
}

type sheetUpload struct {
	sheet.Options
	Preview     bool                 `query:"preview" doc:"Check the file and change nothing."`
	Merchant    QueryID[id.Merchant] `query:"merchant_id" doc:"Import as this merchant."`
	ContentType string               `header:"Content-Type" hidden:"true"`
	RawBody     []byte               `contentType:"application/octet-stream"`
}

func importing[Out any](run func(context.Context, bulk.Upload) (Out, error)) func(context.Context, *sheetUpload) (Out, error) {
	return func(ctx context.Context, in *sheetUpload) (Out, error) {
		// The form's wrapping would pass for rows.
		if strings.HasPrefix(in.ContentType, "multipart/") {
			return *new(Out), fault.ErrInvalid.Saying("send the file itself as the body, not in a form")
		}
		in.Encoding = cmp.Or(in.Encoding, sheet.Charset(in.ContentType))
		by := scopeOf(ctx)
		return run(ctx, bulk.Upload{Content: in.RawBody, Options: in.Options, Preview: in.Preview, Merchant: cmp.Or(by, in.Merchant.id), By: by})
	}
}

// SheetQuery is how a download is written.
type SheetQuery struct {
	Format   sheet.Format `query:"format" enum:"csv,xlsx" default:"csv"`
	Language string       `query:"lang" enum:"en,zh" default:"en" doc:"Of the headers."`
}

func (q *SheetQuery) layout() sheet.Layout {
	return sheet.Layout{Format: q.Format, Chinese: q.Language == "zh"}
}

type productExport struct {
	SheetQuery
	ProductQuery
}

type orderExport struct {
	SheetQuery
	OrderQuery
}

func templateOf(write func(io.Writer, sheet.Layout) error) func(context.Context, *SheetQuery) (bulk.Export, error) {
	return func(_ context.Context, in *SheetQuery) (bulk.Export, error) {
		return func(to io.Writer) error { return write(to, in.layout()) }, nil
	}
}

// download adds a route that answers with a streamed sheet.
func download[In any, Query interface {
	*In
	layout() sheet.Layout
}](g group, pattern, summary, name string, start func(context.Context, Query) (bulk.Export, error)) {
	op := g.operation(pattern, http.StatusOK, summary)
	file := &huma.MediaType{Schema: &huma.Schema{Type: "string", Format: "binary"}}
	op.Responses = map[string]*huma.Response{"200": {
		Description: "The file", Content: map[string]*huma.MediaType{"text/csv": file, sheet.XLSX.MediaType(): file},
	}}
	huma.Register(g.huma, op, func(ctx context.Context, in *In) (*struct{}, error) {
		export, err := start(ctx, in)
		if err != nil {
			return nil, problem.From(ctx, g.shop.Log, err)
		}
		visit, format := caller.From(ctx), Query(in).layout().Format
		stamp := g.shop.Now().In(g.shop.Settings.Timezone.Location).Format("-20060102-150405.")
		visit.Stream = export
		visit.Reply.Set("Content-Type", format.MediaType())
		visit.Reply.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name + stamp + string(format)}))
		return &struct{}{}, nil
	})
}
