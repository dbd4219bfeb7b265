package web

import (
	"errors"
	"fmt"
	"io"
	"net"
	"runtime/debug"
	"time"

	"github.com/valyala/fasthttp"
)

// stallTimeout is how long a streamed reply waits for its reader to take more.
const stallTimeout = time.Minute

var errStopping = errors.New("the server is stopping")

// stream sends what write writes, as fast as the client reads it. If write
// fails, the connection ends without the last chunk, so no client takes the part for the whole.
func (s *Server) stream(ctx *fasthttp.RequestCtx, write func(io.Writer) error) {
	from, to := io.Pipe()
	ctx.SetBodyStream(&streamedBody{PipeReader: from, server: s, conn: ctx.Conn()}, -1)
	go func() {
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
			if err != nil && !errors.Is(err, io.ErrClosedPipe) {
				s.shop.Log.Error("a download broke off", "error", err)
			}
			_ = to.CloseWithError(err) // It never fails.
		}()
		err = write(to)
	}()
}

// streamedBody is closed by fasthttp, however the reply ends.
type streamedBody struct {
	*io.PipeReader
	server *Server
	conn   net.Conn
}

func (b *streamedBody) Read(p []byte) (int, error) {
	if b.server.stopping.Load() {
		return 0, errStopping
	}
	n, err := b.PipeReader.Read(p)
	// The listener's deadline is for a whole reply.
	_ = b.conn.SetWriteDeadline(time.Now().Add(stallTimeout)) // The write that follows finds a closed connection too.
	return n, err
}
