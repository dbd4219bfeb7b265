package rush

import (
	"encoding/binary"
	"errors"
	"strconv"
	"strings"
	"time"

	"flashmall/internal/checkout"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/sale"
)

// How claims and their endings are spelled for the scripts in lua/.

// mode is what a node already knows of a claim that it reserves.
type mode byte

const (
	fresh mode = 'f'
	// checked means that SQL has no objection, though the buyer has claimed before.
	checked mode = 'c'
	// hopeless means that it cannot win; it is sent only to learn whether the buyer has claimed before.
	hopeless mode = 'h'
)

const packedClaimSize = 37

func appendClaim(packed []byte, c checkout.Claim, m mode) []byte {
	packed = appendInt(appendInt(appendInt(packed, c.Offer), c.Buyer), c.Key)
	packed = binary.BigEndian.AppendUint32(packed, uint32(c.Quantity))
	return append(appendInt(packed, c.AcceptedAt.UnixMilli()), byte(m))
}

// unpackClaims reads a stream entry.
func unpackClaims(packed []byte) ([]checkout.Claim, error) {
	if len(packed) == 0 || len(packed)%packedClaimSize != 0 {
		return nil, errors.New("it is not a list of claims")
	}
	claims := make([]checkout.Claim, 0, len(packed)/packedClaimSize)
	for ; len(packed) > 0; packed = packed[packedClaimSize:] {
		c := checkout.Claim{
			Identity:   order.Identity{Offer: id.Offer(readInt(packed)), Buyer: id.Buyer(readInt(packed[8:])), Key: readInt(packed[16:])},
			Quantity:   int(binary.BigEndian.Uint32(packed[24:])),
			AcceptedAt: time.UnixMilli(readInt(packed[28:])),
			Promised:   true,
		}
		c.Abandoned = c.Quantity < 1 || c.Quantity > sale.MaxQuantity
		claims = append(claims, c)
	}
	return claims, nil
}

// appendEnding adds how a claim ended: its order, or else its code.
func appendEnding(packed []byte, claim order.Identity, won id.Order, code string) []byte {
	packed = append(appendInt(appendInt(packed, claim.Buyer), claim.Key), 0)
	start := len(packed)
	if packed = append(packed, code...); code == "" {
		packed = strconv.AppendInt(packed, int64(won), 10)
	}
	packed[start-1] = byte(len(packed) - start)
	return packed
}

// verdict is a script's answer about one claim: one of these, a refusal's code,
// "=" and how the claim ended, or "+" and the key of a waiting claim that fills the buyer's limit.
type verdict string

const (
	isQueued   verdict = "queued"
	isKnown    verdict = "known"
	isHopeless verdict = "hopeless"
	isStale    verdict = "stale"
	isFull     verdict = "full"
)

func (v verdict) ending() (checkout.Outcome, bool) {
	text, ended := strings.CutPrefix(string(v), "=")
	if !ended {
		return checkout.Outcome{}, false
	}
	if won, err := strconv.ParseInt(text, 10, 64); err == nil {
		return checkout.Outcome{Order: id.Order(won), Recorded: true}, true
	}
	return checkout.Outcome{Refusal: sale.Loss(text), Recorded: true}, true
}

func (v verdict) blockingKey() (int64, bool) {
	if key, blocked := strings.CutPrefix(string(v), "+"); blocked {
		return readInt([]byte(key)), true
	}
	return 0, false
}

// sortable spells an id so that Lua can compare it as a string.
func sortable(n int64) string {
	digits := strconv.FormatInt(n, 10)
	return "0000000000000000000"[len(digits):] + digits
}

func appendInt[T ~int64](packed []byte, n T) []byte {
	return binary.BigEndian.AppendUint64(packed, uint64(n))
}

func readInt(packed []byte) int64 { return int64(binary.BigEndian.Uint64(packed)) }
