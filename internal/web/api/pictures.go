package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/valyala/fasthttp"

	"flashmall/internal/blob"
	"flashmall/internal/catalog/picture"
	"flashmall/internal/web/caller"
	"flashmall/internal/web/problem"
)

const (
	uploadPath    = "/pictures"
	uploaders     = caller.Operators | caller.Merchants
	uploadTimeout = 2 * time.Minute
)

func (a *API) pictureRoutes() {
	route(a.as(uploaders, "Pictures"), "POST "+uploadPath, http.StatusCreated, "Upload a JPEG, PNG, GIF or WebP file as the body",
		func(ctx context.Context, in *upload) (picture.Picture, error) {
			return a.shop.Pictures.Add(ctx, in.RawBody)
		})
	public := a.as(caller.Public, "Pictures").atRoot()
	huma.Register(a.huma, public.operation("GET "+picture.Path+"{name}", http.StatusOK, "Read an uploaded picture"), a.readPicture)
}

type upload struct {
	RawBody []byte `contentType:"image/*"`
}

type pictureName struct {
	Name string `path:"name"`
}

type pictureFile struct {
	ContentType  string `header:"Content-Type"`
	CacheControl string `header:"Cache-Control"`
	Body         []byte
}

func (a *API) readPicture(ctx context.Context, in *pictureName) (*pictureFile, error) {
	content, err := a.shop.Pictures.Read(ctx, picture.Path+in.Name)
	if err != nil {
		return nil, problem.From(ctx, a.shop.Log, err)
	}
	return &pictureFile{ContentType: blob.MediaType(in.Name), CacheControl: picture.CacheControl, Body: content}, nil
}

// BodyLimits gives staff's upload more room and time, before its body is read. Other requests keep the listener's limits.
func (a *API) BodyLimits(header *fasthttp.RequestHeader) fasthttp.RequestConfig {
	if string(header.RequestURI()) != prefix+"/admin"+uploadPath || !header.IsPost() ||
		caller.Identify(a.shop, header, a.shop.Now()).May(uploaders) != nil {
		return fasthttp.RequestConfig{}
	}
	return fasthttp.RequestConfig{MaxRequestBodySize: picture.MaxBytes, ReadTimeout: uploadTimeout}
}
