// Package mailtest runs an SMTP server on loopback, which wants TLS and a login and keeps what it is sent.
package mailtest

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"log"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/http/httptest"
	"net/mail"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"flashmall/internal/testbed"
)

// The server's one login, and the address that Flags send from.
const (
	User     = "shop@example.com"
	Password = "the-mail-password"
	From     = "闪购 <shop@example.com>"
)

// Mail is a message as its reader sees it.
type Mail struct {
	To, Subject, Text string
	Header            mail.Header
}

// Server is a running mail server.
type Server struct {
	Addr string
	// CA is the file of its certificate.
	CA string

	t        testing.TB
	security string
	mu       sync.Mutex
	mails    []Mail
	answer   func(to string) int
}

// Start starts a server that offers STARTTLS, until the test ends.
func Start(t testing.TB) *Server { return StartWith(t, "starttls") }

// StartWith is Start for a value of --smtp-security: tls, starttls or none. With none it wants no login.
func StartWith(t testing.TB, security string) *Server {
	t.Helper()
	// The standard library's test certificate is for 127.0.0.1.
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	config := &tls.Config{Certificates: lender.TLS.Certificates}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Check(t, err)
	s := &Server{Addr: listener.Addr().String(), CA: filepath.Join(t.TempDir(), "ca.pem"), t: t, security: security}
	testbed.Check(t, os.WriteFile(s.CA, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600))

	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) {
		return &session{server: s, allowed: security == "none"}, nil
	}))
	server.ErrorLog = log.New(io.Discard, "", 0)
	switch security {
	case "tls":
		listener = tls.NewListener(listener, config)
	case "starttls":
		server.TLSConfig = config
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _, _ = server.Close(), listener.Close() })
	return s
}

// Flags are those of "flashmall serve" that send mail here.
func (s *Server) Flags() []string {
	flags := []string{"--smtp-server", s.Addr, "--smtp-security", s.security, "--smtp-ca", s.CA, "--mail-from", From}
	if s.security == "none" {
		return flags
	}
	return append(flags, "--smtp-user", User, "--smtp-password", Password)
}

// Answer has the server refuse each recipient for whom code is not 0, with that SMTP code. nil accepts all.
func (s *Server) Answer(code func(to string) int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = code
}

// To returns the mail that has come for an address, oldest first.
func (s *Server) To(address string) []Mail {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.mails), func(m Mail) bool { return m.To != address })
}

// Await waits for an address's nth mail, counted from 1.
func (s *Server) Await(address string, nth int) Mail {
	s.t.Helper()
	testbed.Eventually(s.t, "mail comes for "+address, func() bool { return len(s.To(address)) >= nth })
	return s.To(address)[nth-1]
}

type session struct {
	server  *Server
	allowed bool
	to      []string
}

func (s *session) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if s.allowed = user == User && password == Password; !s.allowed {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *session) Mail(string, *smtp.MailOptions) error {
	if !s.allowed {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	if s.server.answer != nil {
		if code := s.server.answer(to); code != 0 {
			return &smtp.SMTPError{Code: code, Message: "not for this recipient"}
		}
	}
	s.to = append(s.to, to)
	return nil
}

func (s *session) Data(r io.Reader) error {
	message, err := mail.ReadMessage(r)
	if err != nil {
		return err
	}
	subject, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	if err != nil {
		return err
	}
	text, err := io.ReadAll(quotedprintable.NewReader(message.Body))
	if err != nil {
		return err
	}
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	for _, to := range s.to {
		s.server.mails = append(s.server.mails, Mail{To: to, Subject: subject, Text: strings.ReplaceAll(string(text), "\r\n", "\n"), Header: message.Header})
	}
	return nil
}

func (s *session) Reset()        { s.to = nil }
func (s *session) Logout() error { return nil }
