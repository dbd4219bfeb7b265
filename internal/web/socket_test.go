package web

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"
)

func socketPair(t *testing.T) (server, client net.Conn) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if client, err = net.Dial("tcp", listener.Addr().String()); err == nil {
		server, err = listener.Accept()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = server.Close(), client.Close() })
	return tuned(server), client
}

func TestASocketSendsMoreThanTheKernelBuffers(t *testing.T) {
	server, client := socketPair(t)
	sent := bytes.Repeat([]byte("0123456789"), 2<<20)
	go func() {
		_, _ = server.Write(sent)
		_ = server.Close()
	}()
	if got, err := io.ReadAll(tuned(client)); err != nil || !bytes.Equal(got, sent) {
		t.Errorf("%d of %d bytes arrived: %v", len(got), len(sent), err)
	}
}

func TestASocketKeepsItsLatestDeadline(t *testing.T) {
	server, client := socketPair(t)
	read := func(deadline time.Time) error {
		_ = server.SetReadDeadline(deadline)
		_, err := server.Read(make([]byte, 1))
		return err
	}
	for _, far := range []time.Time{time.Now().Add(time.Hour), {}, time.Now().Add(time.Hour)} {
		_, _ = client.Write([]byte{1})
		if err := read(far); err != nil {
			t.Fatalf("before the deadline %v: %v", far, err)
		}
		if err := read(time.Now().Add(time.Millisecond)); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatalf("with nothing to read: %v", err)
		}
	}
	_ = server.SetWriteDeadline(time.Now().Add(20 * time.Millisecond))
	if _, err := server.Write(make([]byte, 64<<20)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("with nobody reading: %v", err)
	}
}
