package account

import (
	"context"
	"fmt"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Contact is how the world outside knows a buyer. Either part may be empty.
type Contact struct{ Email, ExternalID string }

// Contacts reads the contacts of those buyers who have one.
func Contacts(ctx context.Context, q db.Querier, buyers ...id.Buyer) (map[id.Buyer]Contact, error) {
	contacts := make(map[id.Buyer]Contact, len(buyers))
	err := db.Each(ctx, q, func(row db.Row) error {
		var buyer id.Buyer
		var provider, subject string
		err := row.Scan(&buyer, &provider, &subject)
		contact := contacts[buyer]
		switch provider {
		case emailProvider:
			contact.Email = subject
		case externalProvider:
			contact.ExternalID = subject
		}
		contacts[buyer] = contact
		return err
	}, `SELECT buyer_id, provider, subject FROM identities`+q.UseIndex("identities_by_buyer")+`WHERE buyer_id IN (?)`, db.In(buyers))
	if err != nil {
		return nil, fmt.Errorf("read buyers' contacts: %w", err)
	}
	return contacts, nil
}
