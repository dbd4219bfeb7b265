package event

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	webhookLanes   = 16
	webhookTimeout = 15 * time.Second
	// longestPlea is the most that a Retry-After is heeded for.
	longestPlea = time.Hour
)

// webhookSender posts events as the Standard Webhooks specification says.
type webhookSender struct {
	// transports has one for each scheme. A bare transport follows no redirect and uses no proxy.
	transports map[string]*http.Transport
	now        func() time.Time
}

func newWebhookSender(allowed networks, now func() time.Time) *webhookSender {
	w := &webhookSender{transports: map[string]*http.Transport{}, now: now}
	for _, scheme := range []string{"http", "https"} {
		// The check is on the address being dialled, so no name can resolve its way around it.
		dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error { return allowed.checkDial(scheme, address) }}
		w.transports[scheme] = &http.Transport{
			DialContext: dialer.DialContext, MaxIdleConnsPerHost: webhookLanes, IdleConnTimeout: 30 * time.Second,
			TLSHandshakeTimeout: webhookTimeout, MaxResponseHeaderBytes: 64 << 10, DisableCompression: true,
		}
	}
	return w
}

func (w *webhookSender) send(ctx context.Context, to Receiver, parcels iter.Seq[*parcel]) {
	secrets := []string{to.secret}
	if w.now().Before(to.rotatedAt.Add(rotationOverlap)) {
		secrets = append(secrets, to.oldSecret)
	}
	sideBySide(parcels, webhookLanes, func(_ int, p *parcel) { p.finish(w.post(ctx, to.URL, secrets, p.Event)) })
}

func (w *webhookSender) post(ctx context.Context, address string, secrets []string, e *Event) error {
	ctx, cancel := context.WithTimeout(ctx, webhookTimeout)
	defer cancel()
	request, err := signedRequest(ctx, address, secrets, e)
	if err != nil {
		return err
	}
	response, err := w.transports[request.URL.Scheme].RoundTrip(request)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer within %s", webhookTimeout)
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	// The status decides. The body is read to keep the connection, and to quote.
	body, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10))
	if response.StatusCode/100 == 2 {
		return nil
	}
	err = fmt.Errorf("answered %s %s", response.Status, body[:min(len(body), 200)])
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31)
	if gone := response.StatusCode == http.StatusGone; gone || seconds > 0 {
		return plea{error: err, gone: gone, wait: min(time.Duration(seconds)*time.Second, longestPlea)}
	}
	return err
}

func signedRequest(ctx context.Context, address string, secrets []string, e *Event) (*http.Request, error) {
	body, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	// The receiver compares this with its own clock, so it is the real time.
	now, signatures := time.Now(), make([]string, len(secrets))
	for i, secret := range secrets {
		signer, err := standardwebhooks.NewWebhook(secret)
		if err == nil {
			signatures[i], err = signer.Sign(e.ID, now, body)
		}
		if err != nil {
			return nil, err
		}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "flashmall")
	request.Header.Set(standardwebhooks.HeaderWebhookID, e.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	// This has the transport try again by itself when a kept connection proves closed. It is not sent.
	request.Header["Idempotency-Key"] = nil
	return request, nil
}

func (w *webhookSender) close() {
	for _, transport := range w.transports {
		transport.CloseIdleConnections()
	}
}
