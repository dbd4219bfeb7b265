package conformance

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/mail/mailtest"
	"flashmall/internal/malltest"
	"flashmall/internal/signin/signintest"
	"flashmall/internal/testbed"
)

const askReset, finishReset = "POST /accounts/password-resets", "POST /accounts/password"

// resetBody sets a password with the link in a mail.
func resetBody(t *testing.T, mail mailtest.Mail, password string) malltest.JSON {
	t.Helper()
	link := regexp.MustCompile(`(?m)^` + signintest.PublicURL + `/(?:zh|en)/reset#(\S+)`).FindStringSubmatch(mail.Text)
	if link == nil {
		t.Fatalf("there is no link in %q", mail.Text)
	}
	return malltest.JSON{"token": link[1], "password": password}
}

// awaitResetsMailed waits until every request has been judged, and mailed if it was granted.
func awaitResetsMailed(m *malltest.Mall) {
	testbed.Eventually(m.T, "no reset is waiting", func() bool {
		waiting, err := db.Value[int](m.T.Context(), m.Shop.DB, `SELECT COUNT(*) FROM password_resets WHERE due_at IS NOT NULL`)
		return err == nil && waiting == 0
	})
}

func TestAResetLinkWorksOnceAndEndsTheOtherLogins(t *testing.T) {
	smtp := mailtest.Start(t)
	withProviders(t, func(t *testing.T, m *malltest.Mall, front *signintest.Front) {
		email := strings.ToLower(t.Name()[strings.Index(t.Name(), "/")+1:]) + "@example.com"
		squatter, owner := front.Visitor(), front.Visitor()
		buyer := squatter.SignUp(email)
		theirs, owners := signintest.Person{ID: 1}, signintest.Person{ID: 2, Email: email, Verified: true}
		squatter.MustTravel("/me/links/weibo", theirs, "ok")
		squatter.MustTravel("/me/links/github", owners, "ok")
		unfinished := squatter.Depart("/me/links/corp", theirs)

		m.Call("", askReset, malltest.JSON{"email": " " + strings.ToUpper(email)}, "X-Forwarded-Host", "another.test").Must(204)
		first := smtp.Await(email, 1)
		owner.Call(askReset, malltest.JSON{"email": email, "language": "en"}).Must(204)
		second := smtp.Await(email, 2)
		if !strings.Contains(first.Subject, "密码") || !strings.Contains(second.Subject, "password") {
			t.Errorf("the subjects are %q and %q", first.Subject, second.Subject)
		}

		owner.Call(finishReset, resetBody(t, first, "short")).MustRefuse(422, "invalid")
		owner.Call(finishReset, malltest.JSON{"token": m.Buyer().Token, "password": "the new password"}).MustRefuse(403, "reset_expired")
		body, used := resetBody(t, first, "the new password"), 0
		for _, reply := range malltest.Together(3, func(int) malltest.Reply { return owner.Call(finishReset, body) }) {
			if reply.Status == 200 {
				used++
			} else {
				reply.MustRefuse(403, "reset_expired")
			}
		}
		owner.Call(finishReset, resetBody(t, second, "yet another password")).MustRefuse(403, "reset_expired")

		if outcome := squatter.Return(unfinished); outcome == "ok" {
			t.Error("a link that was under way outlived the reset")
		}
		m.Sweep()
		if used != 1 || owner.ID() != buyer || squatter.ID() != "" {
			t.Errorf("the link worked %d times; the owner is %q and the squatter %q", used, owner.ID(), squatter.ID())
		}
		m.Call("", "POST /login", malltest.JSON{"email": email, "password": signintest.Password}).MustRefuse(401, "unauthorized")
		m.Call("", "POST /login", malltest.JSON{"email": email, "password": "the new password"}).Must(200)
		if squatter.MustTravel("/login/weibo", theirs, "ok"); squatter.ID() == buyer {
			t.Error("the squatter's link still gets in")
		}
		if owner.MustTravel("/login/github", owners, "ok"); owner.ID() != buyer {
			t.Error("the link that vouches for the email is gone")
		}
	}, smtp.Flags()...)
}

func TestAskingForResetsRevealsNothingAndIsBounded(t *testing.T) {
	t.Parallel()
	const email = "buyer@example.com"
	smtp := mailtest.Start(t)
	m := malltest.Embedded(t, append(smtp.Flags(), "--public-url", signintest.PublicURL, "--trusted-proxies", "127.0.0.1")...)
	signintest.NewFront(m).Visitor().SignUp(email)
	ask := func(email, from string) malltest.Reply {
		return m.Call("", askReset, malltest.JSON{"email": email}, "X-Forwarded-For", from)
	}

	for i := range 5 {
		known, unknown := ask(email, fmt.Sprint("192.0.2.", i)).Must(204), ask("nobody@example.com", fmt.Sprint("192.0.2.", i)).Must(204)
		if len(known.Header) != len(unknown.Header) {
			t.Errorf("the answers differ: %v and %v", known.Header, unknown.Header)
		}
	}
	awaitResetsMailed(m)
	if got, strays := len(smtp.To(email)), len(smtp.To("nobody@example.com")); got != 3 || strays != 0 {
		t.Errorf("the buyer got %d mails, and nobody %d", got, strays)
	}
	ask("not an address", "192.0.2.9").MustRefuse(422, "invalid")
	testbed.Eventually(t, "one address is slowed", func() bool { return ask("nobody@example.com", "192.0.2.10").Status == 429 })
	awaitResetsMailed(m)

	m.Advance(30 * time.Minute)
	m.Call("", finishReset, resetBody(t, smtp.Await(email, 3), "the new password")).MustRefuse(403, "reset_expired")

	// A mail server that fails for a while loses no link.
	tried := make(chan struct{}, 1)
	smtp.Answer(func(string) int {
		tried <- struct{}{}
		return 451
	})
	ask(email, "192.0.2.11").Must(204)
	<-tried
	smtp.Answer(func(string) int { return 0 })
	m.MoveClock(time.Minute)
	m.Call("", finishReset, resetBody(t, smtp.Await(email, 4), "the new password")).Must(200)
}

func TestNoLinkIsMadeFromARequestsHost(t *testing.T) {
	t.Parallel()
	m := malltest.Embedded(t, mailtest.Start(t).Flags()...)
	m.Call("", askReset, malltest.JSON{"email": "buyer@example.com"}).MustRefuse(409, "reset_unavailable")
	m.Admin("POST /sso-clients", malltest.JSON{"name": "forum", "redirect_uris": []string{"https://forum.test/"}}).MustRefuse(409, "public_url_needed")
	m.Fetch("", "GET /.well-known/openid-configuration", nil).Must(404)
}
