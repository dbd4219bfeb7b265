package web_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"flashmall/internal/malltest"
)

const probe = "GET /healthz HTTP/1.1\r\nHost: shop\r\n\r\n"

func connect(t *testing.T, m *malltest.Mall, sent string) net.Conn {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(m.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	_, _ = io.WriteString(conn, sent)
	return conn
}

// crowd fills the roomy server, so that later connections go to the lean one.
func crowd(t *testing.T, m *malltest.Mall) (conns []net.Conn) {
	t.Helper()
	for range 1100 {
		conn := connect(t, m, probe)
		reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil || reply.StatusCode != http.StatusOK {
			t.Fatalf("connection %d got %v, %v", len(conns), reply, err)
		}
		_ = reply.Body.Close()
		conns = append(conns, conn)
	}
	return conns
}

func mustBeClosed(t *testing.T, conns ...net.Conn) {
	t.Helper()
	for _, conn := range conns {
		if _, err := io.ReadAll(conn); os.IsTimeout(err) {
			t.Fatal("a connection is still open")
		}
	}
}

func TestSlowAndIdleConnectionsAreClosed(t *testing.T) {
	slow := func(m *malltest.Mall) []net.Conn {
		return []net.Conn{
			connect(t, m, ""),
			connect(t, m, "GET /healthz HTTP/1.1\r\nHost: shop"),
			connect(t, m, "POST /api/v1/login HTTP/1.1\r\nHost: shop\r\nContent-Length: 100\r\n\r\n{"),
		}
	}
	m := malltest.Embedded(t, "--read-timeout", "1s", "--idle-timeout", "10m")
	early := slow(m)
	crowd(t, m)
	mustBeClosed(t, append(early, slow(m)...)...)

	mustBeClosed(t, crowd(t, malltest.Embedded(t, "--idle-timeout", "1s"))...)
}

func TestACrowdOfConnectionsIsServedAndLetGoAtShutdown(t *testing.T) {
	m := malltest.Embedded(t)
	conns := crowd(t, m)
	buyer := m.Buyer()
	m.Pay(buyer, m.MustWin(buyer, m.Offer(malltest.Offer{})))
	m.Call(buyer.Token, "POST /addresses", strings.Repeat(" ", 2<<20)).MustRefuse(413, "too_large")
	m.Stop()
	mustBeClosed(t, conns...)
}
