package web

import (
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/valyala/fasthttp"

	"flashmall/internal/fault"
	"flashmall/internal/web/problem"
)

// refuseUnreadable answers a request that could not be read; its connection then closes.
func refuseUnreadable(ctx *fasthttp.RequestCtx, err error) {
	_, longHeader := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	slow, _ := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, fasthttp.ErrBodyTooLarge):
		problem.Of(fault.ErrTooLarge).Encode().Send(ctx)
		linger(ctx)
	case longHeader:
		problem.New(http.StatusRequestHeaderFieldsTooLarge, fault.ErrTooLarge.Code, "the headers are too large").Encode().Send(ctx)
		linger(ctx)
	case slow != nil && slow.Timeout():
		problem.New(http.StatusRequestTimeout, "timeout", "the request took too long to arrive").Encode().Send(ctx)
	default:
		problem.New(http.StatusBadRequest, fault.ErrInvalid.Code, "the request is not valid HTTP").Encode().Send(ctx)
	}
}

// linger sends the reply now and briefly discards what is still arriving.
// Closing on unread data would reset the connection, and the reply with it.
func linger(ctx *fasthttp.RequestCtx) {
	const maxDiscard = 16 << 20
	conn, ok := ctx.Conn().(interface {
		net.Conn
		CloseWrite() error
	})
	if !ok || conn.SetDeadline(time.Now().Add(time.Second)) != nil {
		return
	}
	ctx.SetConnectionClose()
	if _, err := ctx.Response.WriteTo(conn); err == nil && conn.CloseWrite() == nil {
		_, _ = io.CopyN(io.Discard, conn, maxDiscard)
	}
}
