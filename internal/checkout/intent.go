package checkout

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"strings"

	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
	"flashmall/internal/sign"
)

// intent is the order that a buyer was shown. It travels in the checkout
// token, so a preview writes nothing and any node can take the submit.
type intent struct {
	Buyer id.Buyer `json:"b"`
	// Key becomes the order's claim key, which makes the token good for one order.
	Key int64 `json:"k"`
	// After is the buyer's latest order at the preview. The new one gets a higher id.
	After        id.Order       `json:"o,omitzero"`
	ExpiresMilli int64          `json:"e"`
	FromCart     bool           `json:"f,omitzero"`
	Address      id.Address     `json:"a"`
	Coupon       id.HeldCoupon  `json:"c,omitzero"`
	Points       money.Points   `json:"p,omitzero"`
	Total        money.Amount   `json:"t"`
	Lines        []intendedLine `json:"l"`
}

type intendedLine struct {
	SKU      id.SKU       `json:"s"`
	Quantity int          `json:"q"`
	Price    money.Amount `json:"p"`
}

// seal returns the intent, followed by its sealed digest.
func (in intent) seal(key *sign.Key) string {
	text, _ := json.Marshal(in) // It holds only numbers.
	body := base64.RawURLEncoding.EncodeToString(text)
	sum := digest(body)
	return body + "." + key.Seal(sum[:]...)
}

func openIntent(key *sign.Key, token string) (in intent, err error) {
	body, seal, _ := strings.Cut(token, ".")
	var sum [4]int64
	if !key.Open([]byte(seal), sum[:]) || sum != digest(body) {
		return in, fault.Invalid("token", "must come from a checkout preview")
	}
	text, err := base64.RawURLEncoding.DecodeString(body)
	if err == nil {
		err = json.Unmarshal(text, &in)
	}
	return in, err
}

func digest(body string) (fields [4]int64) {
	sum := sha256.Sum256([]byte(body))
	for i := range fields {
		fields[i] = int64(binary.BigEndian.Uint64(sum[8*i:]))
	}
	return fields
}
