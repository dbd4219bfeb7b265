package process

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"flashmall/internal/malltest"
	"flashmall/internal/node"
	"flashmall/internal/testbed"
)

func TestAFullDiskRefusesClaimsAndDamagesNothing(t *testing.T) {
	t.Parallel()
	const diskBytes, crowd = 32 << 20, 500
	disk := t.TempDir()
	if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=32m"); err != nil {
		t.Skipf("this user cannot mount a small disk: %v", err)
	}
	t.Cleanup(func() { testbed.Check(t, syscall.Unmount(disk, syscall.MNT_DETACH)) })
	s := open(t, node.Store{Data: filepath.Join(disk, "data")})
	offer, buyers := s.Offer(malltest.Offer{Quota: 2 * crowd}), s.Buyers(2*crowd)
	early, late := buyers[:crowd], buyers[crowd:]
	won := s.ClaimTogether(early, offer)
	s.MustAnswer(won, malltest.Answers{"won": crowd})

	filler := filepath.Join(disk, "filler")
	if err := os.WriteFile(filler, make([]byte, diskBytes), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: %v", err)
	}
	claim := func(i int) malltest.Reply {
		return s.Call(late[i].Token, "POST /offers/"+offer.ID+"/claims", nil, "Idempotency-Key", "k")
	}
	for _, reply := range malltest.Together(crowd, claim) {
		reply.MustRefuse(503, "busy")
	}
	s.Call(early[0].Token, "GET /orders/"+won[0].Text("order_id"), nil).Must(200)

	s.server.Kill()
	testbed.Check(t, os.Remove(filler))
	s.startAgain()
	s.MustCount(offer, malltest.Counts{Quota: 2 * crowd, Available: crowd, Held: crowd})

	// A disk that fills and is cleared needs no restart.
	_ = os.WriteFile(filler, make([]byte, diskBytes), 0o600)
	claim(0)
	testbed.Check(t, os.Remove(filler))
	s.MustAnswer(malltest.Together(crowd, claim), malltest.Answers{"won": crowd})
	s.MustCount(offer, malltest.Counts{Quota: 2 * crowd, Held: 2 * crowd})
	malltest.Audit(t, s.store)
}
