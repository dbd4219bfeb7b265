package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// flashmall is a client of the few routes that a shop in front needs.
type flashmall struct{ url, key string }

// refusal is flashmall's answer when it says no.
type refusal struct {
	Status int    `json:"status"`
	Code   string `json:"code"`
	// Order is the buyer's own, when the code is limit_reached.
	Order string `json:"order_id"`
}

func (r *refusal) Error() string { return fmt.Sprintf("flashmall answered %d %s", r.Status, r.Code) }

// call sends one request. Repeating it with the same idempotency key never claims twice.
func (f flashmall) call(ctx context.Context, token, method, path, idempotencyKey string, body, reply any) error {
	text, err := json.Marshal(body)
	if err != nil {
		return err
	}
	if body == nil {
		text = nil
	}
	request, err := http.NewRequestWithContext(ctx, method, f.url+path, bytes.NewReader(text))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	if idempotencyKey != "" {
		request.Header.Set("Idempotency-Key", idempotencyKey)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= 400 {
		refused := &refusal{Status: response.StatusCode}
		_ = json.NewDecoder(response.Body).Decode(refused) // A proxy may refuse in HTML.
		return refused
	}
	return json.NewDecoder(response.Body).Decode(reply)
}

// token signs a customer in. It lasts seven days, so a real shop gets it at its own login, ahead of the rush.
func (f flashmall) token(ctx context.Context, customer string) (string, error) {
	var reply struct{ Items [1]struct{ Token string } }
	err := f.call(ctx, f.key, http.MethodPost, "/api/v1/admin/buyer-tokens", "", map[string]any{"external_ids": []string{customer}}, &reply)
	return reply.Items[0].Token, err
}

// claim tries for one unit of an offer in a sale whose guard is "none", and returns the order.
func (f flashmall) claim(ctx context.Context, token, offer, attempt string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var claim struct {
		ID, Status, Code string
		Order            string `json:"order_id"`
	}
	err := f.call(ctx, token, http.MethodPost, "/api/v1/offers/"+url.PathEscape(offer)+"/claims", attempt, nil, &claim)
	for err == nil && claim.Status == "queued" {
		err = f.call(ctx, token, http.MethodGet, "/api/v1/claims/"+claim.ID+"?wait=20", "", nil, &claim)
	}
	if err == nil && claim.Status == "lost" {
		err = &refusal{Status: http.StatusConflict, Code: claim.Code}
	}
	return claim.Order, err
}
