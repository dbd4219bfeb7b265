package mail

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/mail"
	"os"
	"strconv"
)

// The ways to secure a connection.
const (
	securityAuto     = "auto"
	securityTLS      = "tls"
	securityStartTLS = "starttls"
	securityNone     = "none"

	implicitTLSPort = 465
)

// Settings say how to reach a mail server. Each field is a flag.
type Settings struct {
	Server   string `name:"smtp-server" group:"Mail" placeholder:"HOST:PORT" help:"Send mail through this SMTP server. By default, none is sent."`
	Security string `name:"smtp-security" group:"Mail" default:"auto" enum:"auto,tls,starttls,none" help:"How to secure the connection: tls, starttls, auto (tls on port 465, else starttls) or none."`
	CA       string `name:"smtp-ca" group:"Mail" placeholder:"FILE" help:"Trust the certificates in this PEM file in place of the system's."`
	User     string `name:"smtp-user" group:"Mail" placeholder:"NAME" help:"Log in to the server with this name."`
	Password string `name:"smtp-password" group:"Mail" placeholder:"PASSWORD" help:"That name's password."`
	From     string `name:"mail-from" group:"Mail" placeholder:"ADDRESS" help:"Who mail comes from, such as 'My Shop <shop@example.com>'."`
}

// NewSender checks the settings, and contacts nobody. With no server set it returns nil.
func NewSender(s Settings) (*Sender, error) {
	if s.Server == "" {
		if s.From != "" || s.User != "" {
			return nil, errors.New("--mail-from and --smtp-user need --smtp-server")
		}
		return nil, nil
	}
	host, portText, _ := net.SplitHostPort(s.Server)
	port, _ := strconv.ParseUint(portText, 10, 64)
	from, fromErr := mail.ParseAddress(s.From)
	switch {
	case host == "" || port == 0 || port > 65535:
		return nil, errors.New("--smtp-server must be a host and a port, such as smtp.example.com:465")
	case fromErr != nil:
		return nil, errors.New("--smtp-server needs --mail-from: an address such as 'My Shop <shop@example.com>'")
	case (s.User == "") != (s.Password == ""):
		return nil, errors.New("--smtp-user and --smtp-password go together")
	case s.User != "" && s.Security == securityNone:
		return nil, errors.New("--smtp-security none would send --smtp-password in the clear")
	}
	if s.Security == securityAuto {
		if s.Security = securityStartTLS; port == implicitTLSPort {
			s.Security = securityTLS
		}
	}
	sender := &Sender{settings: s, from: from, tls: &tls.Config{ServerName: host, MinVersion: tls.VersionTLS12}}
	if s.CA != "" {
		pem, err := os.ReadFile(s.CA)
		if err != nil {
			return nil, fmt.Errorf("--smtp-ca: %w", err)
		}
		if sender.tls.RootCAs = x509.NewCertPool(); !sender.tls.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--smtp-ca: %s holds no PEM certificate", s.CA)
		}
	}
	return sender, nil
}
