package web

import (
	"io"
	"net"
	"os"
	"syscall"
	"time"
	"unsafe"
)

// socket is a connection for one goroutine, which spends less on each request
// than net's own. A refusal is little more than its read and its write, so this shows.
//
// Its system calls never block, so it makes them without telling the scheduler,
// which on busy cores would hand their goroutines to other threads. And it
// moves a deadline only when a call needs it, and only by a noticeable amount.
type socket struct {
	*net.TCPConn
	raw         syscall.RawConn
	read, write direction
}

type direction struct {
	call uintptr
	// attempt is the bound method, made once so that a call allocates nothing.
	attempt     func(fd uintptr) bool
	setDeadline func(time.Time) error

	wanted, applied time.Time
	buffer          []byte
	done            int
	errno           syscall.Errno
}

// deadlineSlack is how much earlier than asked a deadline may pass.
const deadlineSlack = 100 * time.Millisecond

func tuned(conn net.Conn) net.Conn {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return conn
	}
	raw, _ := tcp.SyscallConn() // It fails only for a nil connection.
	s := &socket{TCPConn: tcp, raw: raw}
	s.read = direction{call: syscall.SYS_READ, attempt: s.read.try, setDeadline: tcp.SetReadDeadline}
	s.write = direction{call: syscall.SYS_WRITE, attempt: s.write.try, setDeadline: tcp.SetWriteDeadline}
	return s
}

// try makes the system call, and reports false if the socket was not ready for it.
func (d *direction) try(fd uintptr) bool {
	for {
		n, _, errno := syscall.RawSyscall(d.call, fd, uintptr(unsafe.Pointer(&d.buffer[0])), uintptr(len(d.buffer)))
		if errno != syscall.EINTR {
			d.done, d.errno = int(n), errno
			return errno != syscall.EAGAIN
		}
	}
}

func (d *direction) move(buffer []byte, wait func(func(uintptr) bool) error) (int, error) {
	if behind := d.wanted.Sub(d.applied); behind < 0 || behind > deadlineSlack {
		if err := d.setDeadline(d.wanted); err != nil {
			return 0, err
		}
		d.applied = d.wanted
	}
	d.buffer = buffer
	err := wait(d.attempt)
	d.buffer = nil
	switch {
	case err != nil:
		return 0, err
	case d.errno != 0:
		return 0, os.NewSyscallError("socket", d.errno)
	}
	return d.done, nil
}

func (s *socket) Read(buffer []byte) (int, error) {
	if len(buffer) == 0 {
		return 0, nil
	}
	n, err := s.read.move(buffer, s.raw.Read)
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, err
}

func (s *socket) Write(buffer []byte) (written int, err error) {
	for n := 0; written < len(buffer) && err == nil; written += n {
		n, err = s.write.move(buffer[written:], s.raw.Write)
	}
	return written, err
}

// ReadFrom keeps a streamed reply on Write, and so under its deadline.
func (s *socket) ReadFrom(from io.Reader) (int64, error) {
	return io.Copy(struct{ io.Writer }{s}, from)
}

func (s *socket) SetReadDeadline(at time.Time) error {
	s.read.wanted = at
	return nil
}

func (s *socket) SetWriteDeadline(at time.Time) error {
	s.write.wanted = at
	return nil
}

func (s *socket) SetDeadline(at time.Time) error {
	s.read.wanted, s.write.wanted = at, at
	return nil
}
