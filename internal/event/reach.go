package event

import "net/http"

// Reach takes other requests to URLs that staff choose just as far as a webhook may go.
type Reach struct {
	allowed    networks
	transports map[string]*http.Transport
}

// Reach returns the webhooks' own.
func (s *Service) Reach() Reach {
	return Reach{allowed: s.WebhookNetworks, transports: s.senders[Webhook].(*webhookSender).transports}
}

// CheckURL refuses what could never be sent to.
func (r Reach) CheckURL(text string) error { return r.allowed.checkURL(text) }

// RoundTrip implements http.RoundTripper, for a URL that passed CheckURL.
func (r Reach) RoundTrip(request *http.Request) (*http.Response, error) {
	return r.transports[request.URL.Scheme].RoundTrip(request)
}
