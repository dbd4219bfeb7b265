// Package mail hands plain-text mail to an SMTP server.
//
// Unless an operator turns TLS off, nothing is sent before the server has shown
// a trusted certificate. The package keeps no queue: callers retry.
package mail

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/mail"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"
)

// timeout bounds connecting, and each message.
const timeout = 20 * time.Second

// ErrRefused means that the server will never take this message, though it may take others.
var ErrRefused = errors.New("the mail was refused")

// Message is one mail to one person.
type Message struct {
	// To is a bare address, such as name@example.com.
	To      string
	Subject string
	Text    string
	// ID, if set, is the start of the Message-ID, by which mailboxes know a repeat.
	ID string
}

// Sender sends mail through one server. It is safe for concurrent use.
type Sender struct {
	settings Settings
	from     *mail.Address
	tls      *tls.Config
}

// Send returns nil once the server has taken the message.
func (s *Sender) Send(ctx context.Context, m Message) error {
	session, err := s.Connect(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	return session.Send(m)
}

// Session is one connection, for messages one after another.
type Session struct {
	from   *mail.Address
	client *gomail.Client
	hangUp context.CancelFunc
}

// Connect opens a session, which lasts until it is closed or ctx ends.
func (s *Sender) Connect(ctx context.Context) (*Session, error) {
	ctx, hangUp := context.WithCancel(ctx)
	options := []gomail.Option{
		gomail.WithTimeout(timeout), gomail.WithTLSConfig(s.tls), gomail.WithoutNoop(), gomail.WithoutRset(),
		// The library leaves a connection open when its greeting or login fails, and heeds no context once it has one.
		gomail.WithDialContextFunc(func(dialing context.Context, _, _ string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(dialing, "tcp", s.settings.Server)
			if err != nil {
				return nil, err
			}
			context.AfterFunc(ctx, func() { _ = conn.Close() })
			if s.settings.Security == securityTLS {
				return tls.Client(conn, s.tls), nil
			}
			return conn, nil
		}),
	}
	if s.settings.Security != securityStartTLS {
		options = append(options, gomail.WithTLSPolicy(gomail.NoTLS))
	}
	if s.settings.User != "" {
		options = append(options, gomail.WithUsername(s.settings.User), gomail.WithPassword(s.settings.Password),
			gomail.WithOpportunisticSMTPAuth(gomail.SMTPAuthPlain, gomail.SMTPAuthLogin))
	}
	client, err := gomail.NewClient(s.tls.ServerName, options...)
	if err == nil {
		err = client.DialWithContext(ctx)
	}
	if err != nil {
		hangUp()
		return nil, fmt.Errorf("connect to the mail server: %w", err)
	}
	return &Session{from: s.from, client: client, hangUp: hangUp}, nil
}

// Send returns nil once the server has taken the message.
func (s *Session) Send(m Message) error {
	message := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	if err := message.To(m.To); err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	message.FromMailAddress(s.from)
	message.Subject(strings.Join(strings.Fields(m.Subject), " "))
	message.SetMessageIDWithValue(cmp.Or(m.ID, rand.Text()) + s.from.Address[strings.LastIndex(s.from.Address, "@"):])
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(gomail.TypeTextPlain, m.Text)

	err := s.client.Send(message)
	if failure, ok := errors.AsType[*gomail.SendError](err); ok && failure.ErrorCode() >= 500 &&
		(failure.Reason == gomail.ErrSMTPRcptTo || failure.Reason == gomail.ErrSMTPDataClose) {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return err
}

// Close ends the session.
func (s *Session) Close() {
	// What was sent stays sent, however the goodbye goes.
	_ = s.client.Close()
	s.hangUp()
}
