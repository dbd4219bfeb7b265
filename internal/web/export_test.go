package web

import "github.com/valyala/fasthttp"

// Handle lets a test send a request with no socket.
func (s *Server) Handle(ctx *fasthttp.RequestCtx) { s.handle(ctx) }
