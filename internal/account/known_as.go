package account

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// KnownAs returns up to limit buyers whose id, email address or external id is
// text, or who have it as the phone number of an address.
func KnownAs(ctx context.Context, q db.Querier, text string, limit int) ([]id.Buyer, error) {
	number, _ := id.Parse[id.Buyer](text) // Other text gives 0, which is nobody.
	found, err := db.Values[id.Buyer](ctx, q, `
		SELECT id FROM buyers WHERE id = ?
		UNION SELECT buyer_id FROM identities WHERE provider = ? AND subject = ?
		UNION SELECT buyer_id FROM identities WHERE provider = ? AND subject = ?
		UNION SELECT * FROM (SELECT DISTINCT buyer_id FROM addresses WHERE phone IN (?) LIMIT ?) phones
		LIMIT ?`, number, emailProvider, NormalEmail(text), externalProvider, text, db.In(spellings(text)), limit, limit)
	if err != nil {
		return nil, fmt.Errorf("look a buyer up: %w", err)
	}
	return found, nil
}

// spellings are the ways in which people write a phone number, which is stored as it was typed.
func spellings(phone string) []string {
	const mobileDigits = 11
	bare := strings.NewReplacer(" ", "", "-", "").Replace(phone)
	all := []string{phone, bare}
	cut := max(len(bare)-mobileDigits, 0)
	if mobile := bare[cut:]; len(mobile) == mobileDigits && slices.Contains([]string{"", "86", "+86", "0086"}, bare[:cut]) {
		for _, country := range []string{"", "86", "86 ", "86-", "+86", "+86 ", "+86-", "0086", "0086 ", "0086-"} {
			for _, gap := range []string{"", " ", "-"} {
				all = append(all, country+mobile[:3]+gap+mobile[3:7]+gap+mobile[7:])
			}
		}
	}
	return all
}
