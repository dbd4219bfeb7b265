package shop

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"flashmall/internal/account"
	"flashmall/internal/fault"
	"flashmall/internal/mail"
	"flashmall/internal/signin/social"
	"flashmall/internal/signin/sso"
)

// ErrNoResets is the refusal of a password reset in a shop that cannot mail a link.
var ErrNoResets = fault.Conflict("reset_unavailable", "resetting a password needs --smtp-server and --public-url")

func (s *Shop) openSignIn() (err error) {
	s.SSO = sso.New(s.publicURL(), s.DB, s.Accounts, s.Events.Reach(), s.Secret, s.Log)
	account.LoggedOut.Handle(s.Outbox, sso.EndLogins)
	s.Social, err = social.New(s.Settings.SignIn, s.publicURL(), s.DB, s.Accounts, s.Secret, s.Log)
	return err
}

func (s *Shop) publicURL() string { return strings.TrimSuffix(s.Settings.PublicURL, "/") }

// ResetsPasswords reports whether the shop can mail a link. The link never takes
// its host from a request, whose sender could then have it point at their own.
func (s *Shop) ResetsPasswords() bool { return s.Mail != nil && s.publicURL() != "" }

// AskReset is Accounts.AskReset with askers slowed.
func (s *Shop) AskReset(ctx context.Context, from netip.Addr, email, language string) error {
	if !s.ResetsPasswords() {
		return ErrNoResets
	}
	if err := s.Guard.Limits.Mail(from); err != nil {
		return err
	}
	return s.Accounts.AskReset(ctx, email, language)
}

// MailResets sends some of the links that were asked for, and reports whether there may be more.
func (s *Shop) MailResets(ctx context.Context) (bool, error) {
	if !s.ResetsPasswords() {
		return false, nil
	}
	resets, more, err := s.Accounts.TakeResets(ctx)
	if err != nil || len(resets) == 0 {
		return more, err
	}
	sending, cancel := context.WithTimeout(ctx, account.ResetRetry)
	defer cancel()
	session, err := s.Mail.Connect(sending)
	if err != nil {
		return false, err
	}
	defer session.Close()
	var failures error
	for _, r := range resets {
		err := session.Send(s.resetMail(r))
		if errors.Is(err, mail.ErrRefused) {
			s.Log.WarnContext(ctx, "a link to reset a password was refused", "error", err)
			err = nil
		}
		if err == nil {
			err = s.Accounts.Mailed(ctx, r)
		}
		failures = errors.Join(failures, err)
	}
	return more, failures
}

func (s *Shop) resetMail(r account.Reset) mail.Message {
	subject, text := "重设你在 %s 的密码", "请打开下面的链接，设置新密码：\n\n%s\n\n链接在申请后 %d 分钟内有效，只能使用一次。如果不是你本人申请的，请忽略这封邮件，密码不会改变。\n"
	if r.Language == "en" {
		subject, text = "Reset your password at %s", "Open this link to choose a new password:\n\n%s\n\n"+
			"It works once, for %d minutes from when it was asked for. If that was not you, ignore this mail: your password stays as it is.\n"
	}
	// A browser sends a fragment to no server, so the token reaches no log.
	link := s.publicURL() + "/" + r.Language + "/reset#" + r.Token
	return mail.Message{
		To: r.Email, ID: fmt.Sprint("reset.", r.ID),
		Subject: fmt.Sprintf(subject, s.Profile().Name), Text: fmt.Sprintf(text, link, int(account.ResetLife.Minutes())),
	}
}
