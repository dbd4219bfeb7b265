package guard

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

const (
	maxBlocks = 20_000
	// MaxBlockSeconds is a hundred years, which stands for "until it is lifted".
	MaxBlockSeconds = 100 * 365 * 24 * 60 * 60
)

// The refusals of blocks.
var (
	ErrBlocked       = fault.Forbidden("blocked", "the shop has blocked this account or address")
	ErrTooManyBlocks = fault.Conflict("too_many_blocks", "there are 20,000 blocks; lift some, or block wider ranges")
)

// BlockID identifies a block.
type BlockID = id.ID[struct{ block struct{} }]

// Block keeps out one buyer, or one range of addresses.
type Block struct {
	ID        BlockID   `json:"id"`
	Buyer     id.Buyer  `json:"buyer_id,omitzero"`
	Range     string    `json:"range,omitempty"`
	Reason    string    `json:"reason"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

const blockColumns = "id, buyer_id, address_range, reason, created_at, expires_at"

func (b *Block) fields() []any {
	return []any{&b.ID, &b.Buyer, &b.Range, &b.Reason, &b.CreatedAt, &b.ExpiresAt}
}

// Blocks are the operators' blocks: kept in SQL, and checked in each node's memory.
type Blocks struct {
	db         *db.DB
	refreshing sync.Mutex
	current    atomic.Pointer[blockList]
}

// blockList is one version of the blocks, each with its end. It never changes.
type blockList struct {
	version int64
	buyers  map[id.Buyer]time.Time
	ranges  map[netip.Prefix]time.Time
	// lengths are the prefix lengths that occur in ranges.
	lengths []int
}

// Buyer returns ErrBlocked for a blocked buyer. It does not allocate.
func (b *Blocks) Buyer(buyer id.Buyer) error {
	if until, found := b.current.Load().buyers[buyer]; found && b.db.Now().Before(until) {
		return ErrBlocked
	}
	return nil
}

// AnyRange reports whether any addresses are blocked, and so whether a caller's is worth working out.
func (b *Blocks) AnyRange() bool { return len(b.current.Load().lengths) > 0 }

// Address returns ErrBlocked for an address in a blocked range. It does not allocate.
func (b *Blocks) Address(address netip.Addr) error {
	list := b.current.Load()
	for _, length := range list.lengths {
		if until, found := list.ranges[netip.PrefixFrom(address, length).Masked()]; found && b.db.Now().Before(until) {
			return ErrBlocked
		}
	}
	return nil
}

// Add blocks a buyer or a range of addresses for some seconds.
func (b *Blocks) Add(ctx context.Context, block Block, seconds int64) (Block, error) {
	if (block.Buyer == 0) == (block.Range == "") {
		return Block{}, fault.Invalid("buyer_id", "or range must be given, and not both")
	}
	if block.Range != "" {
		var r Range
		if err := r.UnmarshalText([]byte(block.Range)); err != nil {
			return Block{}, fault.Invalid("range", "%v", err)
		}
		block.Range = r.prefix.String()
	}
	if err := cmp.Or(fault.OptionalText("reason", block.Reason, 255), fault.Range("seconds", seconds, 1, MaxBlockSeconds)); err != nil {
		return Block{}, err
	}
	err := b.change(ctx, func(ctx context.Context, tx *db.Tx) error {
		count, err := db.Value[int](ctx, tx, `SELECT COUNT(*) FROM blocks`)
		if err != nil || count >= maxBlocks {
			return cmp.Or(err, error(ErrTooManyBlocks))
		}
		block.ID, block.CreatedAt, block.ExpiresAt = BlockID(tx.NewID()), tx.Now(), tx.Now().Add(time.Duration(seconds)*time.Second)
		return tx.Insert(ctx, "blocks ("+blockColumns+")", block.ID, block.Buyer, block.Range, block.Reason, block.CreatedAt, block.ExpiresAt)
	})
	return block, err
}

// Lift removes a block.
func (b *Blocks) Lift(ctx context.Context, block BlockID) error {
	return b.change(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.UpdateOne(ctx, `DELETE FROM blocks WHERE id = ?`, block)
	})
}

// change raises the version with the edit. Its row is also the lock that makes edits take turns.
func (b *Blocks) change(ctx context.Context, edit func(context.Context, *db.Tx) error) error {
	err := b.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		if err := tx.Exec(ctx, `UPDATE blocks_version SET version = version + 1 WHERE id = 1`); err != nil {
			return err
		}
		return edit(ctx, tx)
	})
	if err != nil {
		return fmt.Errorf("change the blocks: %w", err)
	}
	return b.Refresh(ctx)
}

// List returns the blocks in force, newest first.
func (b *Blocks) List(ctx context.Context, page db.Page) (db.List[Block], error) {
	blocks, err := db.All(ctx, b.db, (*Block).fields,
		`SELECT `+blockColumns+` FROM blocks WHERE id < ? AND expires_at > ? ORDER BY id DESC LIMIT ?`, page.Before(), b.db.Now(), page.Fetch())
	return db.Cut(page, blocks, func(b Block) BlockID { return b.ID }), err
}

// Refresh takes in what other nodes have changed. Call it a few times a second.
func (b *Blocks) Refresh(ctx context.Context) error {
	b.refreshing.Lock()
	defer b.refreshing.Unlock()
	version, err := db.Value[int64](ctx, b.db, `SELECT version FROM blocks_version WHERE id = 1`)
	if err != nil {
		return fmt.Errorf("read the version of the blocks: %w", err)
	}
	if known := b.current.Load(); known != nil && known.version == version {
		return nil
	}
	// Of two blocks on one target, the longer comes last and stands.
	blocks, err := db.All(ctx, b.db, (*Block).fields, `SELECT `+blockColumns+` FROM blocks WHERE expires_at > ? ORDER BY expires_at`, b.db.Now())
	if err != nil {
		return fmt.Errorf("read the blocks: %w", err)
	}
	list := &blockList{version: version, buyers: map[id.Buyer]time.Time{}, ranges: map[netip.Prefix]time.Time{}}
	for _, block := range blocks {
		if block.Buyer != 0 {
			list.buyers[block.Buyer] = block.ExpiresAt
			continue
		}
		prefix, err := netip.ParsePrefix(block.Range)
		if err != nil {
			return fmt.Errorf("read block %s: %w", block.ID, err)
		}
		list.ranges[prefix] = block.ExpiresAt
		if !slices.Contains(list.lengths, prefix.Bits()) {
			list.lengths = append(list.lengths, prefix.Bits())
		}
	}
	b.current.Store(list)
	return nil
}

// Prune deletes some blocks that have run out, and reports whether there may be more.
func (b *Blocks) Prune(ctx context.Context) (bool, error) {
	return b.db.Prune(ctx, "blocks", "expires_at", b.db.Now())
}
