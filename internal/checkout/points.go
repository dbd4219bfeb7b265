package checkout

import (
	"cmp"
	"context"

	"flashmall/internal/account"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/money"
	"flashmall/internal/reward"
)

// AdjustPoints gives a buyer points, or with a negative delta takes some that they have.
func (s *Service) AdjustPoints(ctx context.Context, who id.Buyer, delta money.Points, reason string) (reward.Balance, error) {
	if err := cmp.Or(checkDelta(int(delta)), fault.Text("reason", reason, 200)); err != nil {
		return reward.Balance{}, err
	}
	entry := reward.PointEntry{Buyer: who, Kind: reward.Adjusted, Delta: delta, Reason: reason}
	return db.Writing(ctx, s.DB, func(ctx context.Context, tx *db.Tx) (reward.Balance, error) {
		err := account.Lock(ctx, tx, who)
		switch {
		case err != nil:
		case delta < 0:
			err = reward.Withdraw(ctx, tx, entry)
		default:
			err = reward.Post(ctx, tx, entry)
		}
		if err != nil {
			return reward.Balance{}, err
		}
		return reward.BalanceOf(ctx, tx, who)
	})
}
