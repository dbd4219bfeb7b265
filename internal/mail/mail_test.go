package mail_test

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"flashmall/internal/mail"
	"flashmall/internal/mail/mailtest"
	"flashmall/internal/testbed"
)

const buyer = "buyer@example.com"

func newSender(t *testing.T, flags ...string) (*mail.Sender, error) {
	t.Helper()
	var settings mail.Settings
	_, err := kong.Must(&settings).Parse(flags)
	testbed.Check(t, err)
	return mail.NewSender(settings)
}

func sender(t *testing.T, flags ...string) *mail.Sender {
	t.Helper()
	s, err := newSender(t, flags...)
	testbed.Check(t, err)
	return s
}

func TestMailArrivesAsWritten(t *testing.T) {
	for _, security := range []string{"tls", "starttls", "none"} {
		t.Run(security, func(t *testing.T) {
			server := mailtest.StartWith(t, security)
			text := "第一行\n.\n" + strings.Repeat("长", 2000) + "\n"

			testbed.Check(t, sender(t, server.Flags()...).Send(t.Context(),
				mail.Message{To: buyer, Subject: "已付款\r\nBcc: other@example.com", Text: text, ID: "42"}))

			got := server.Await(buyer, 1)
			if got.Subject != "已付款 Bcc: other@example.com" || got.Text != text || got.Header.Get("Bcc") != "" || got.Header.Get("Message-ID") != "<42@example.com>" {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestNothingIsSentOverAnUnsafeConnection(t *testing.T) {
	secure, plain := mailtest.Start(t), mailtest.StartWith(t, "none")
	for want, flags := range map[string][]string{
		"does not support STARTTLS": {"--smtp-server", plain.Addr, "--mail-from", mailtest.From},
		"certificate":               append(secure.Flags(), "--smtp-ca", ""),
		"Authentication failed":     append(secure.Flags(), "--smtp-password", "not-it"),
	} {
		err := sender(t, flags...).Send(t.Context(), mail.Message{To: buyer})
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, mail.ErrRefused) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if len(secure.To(buyer))+len(plain.To(buyer)) > 0 {
		t.Error("mail was sent")
	}
}

func TestASessionOutlivesARefusal(t *testing.T) {
	server := mailtest.Start(t)
	server.Answer(func(to string) int { return map[string]int{"gone@example.com": 550, "full@example.com": 452}[to] })
	session, err := sender(t, server.Flags()...).Connect(t.Context())
	testbed.Check(t, err)
	defer session.Close()

	for to, forGood := range map[string]bool{"gone@example.com": true, "full@example.com": false, "a@example.com\r\nRCPT TO:<b@example.com>": true} {
		if err := session.Send(mail.Message{To: to}); err == nil || errors.Is(err, mail.ErrRefused) != forGood {
			t.Errorf("to %q: %v", to, err)
		}
	}
	testbed.Check(t, errors.Join(session.Send(mail.Message{To: buyer}), session.Send(mail.Message{To: buyer})))
	server.Await(buyer, 2)
}

func TestACallerCanGiveUpOnASilentServer(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Check(t, err)
	defer silent.Close()
	ctx, giveUp := context.WithCancel(t.Context())
	s, sent := sender(t, "--smtp-server", silent.Addr().String(), "--mail-from", mailtest.From), make(chan error)
	go func() { sent <- s.Send(ctx, mail.Message{To: buyer}) }()
	conn, err := silent.Accept()
	testbed.Check(t, err)
	defer conn.Close()

	giveUp()

	if err := <-sent; !errors.Is(err, net.ErrClosed) && !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	_, _ = io.Copy(io.Discard, conn)
}

func TestSettingsThatCannotWorkAreRefused(t *testing.T) {
	if s, err := newSender(t); s != nil || err != nil {
		t.Errorf("with no flags: %v, %v", s, err)
	}
	const base = "--smtp-server 127.0.0.1:465 --mail-from shop@example.com "
	for flags, want := range map[string]string{
		"--mail-from shop@example.com":                                "need --smtp-server",
		"--smtp-server 127.0.0.1:465":                                 "needs --mail-from",
		base + "--smtp-server 127.0.0.1":                              "a host and a port",
		base + "--smtp-user a":                                        "go together",
		base + "--smtp-ca mail_test.go":                               "no PEM certificate",
		base + "--smtp-security none --smtp-user a --smtp-password b": "in the clear",
	} {
		if _, err := newSender(t, strings.Fields(flags)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", flags, err, want)
		}
	}
}
