package live

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"flashmall/internal/fault"
	"flashmall/internal/id"
)

const (
	maxAsks = 256
	// patience is how long the other nodes have to answer, and askEvery how often to look for their answers.
	patience, askEvery = 3 * time.Second, 200 * time.Millisecond
)

// RefusalsOf asks every node for some buyers' recent refusals. It also returns how many nodes did not answer.
func (m *Monitor) RefusalsOf(ctx context.Context, buyers []id.Buyer) (found map[id.Buyer][]Refusal, unanswered int, err error) {
	asks := map[int64]id.Buyer{}
	found = map[id.Buyer][]Refusal{}
	for _, buyer := range buyers {
		asks[rand.Int64()], found[buyer] = buyer, m.refusals.of(buyer, &m.codes)
	}
	if !m.post(asks) {
		return nil, 0, fault.ErrBusy
	}
	defer m.withdraw(asks)

	lacksAnswer := func(r reading) bool {
		for ask := range asks {
			if _, answered := r.Answers[ask]; !answered {
				return true
			}
		}
		return false
	}
	others := m.others()
	for began := time.Now(); time.Since(began) < patience && slices.ContainsFunc(others, func(r reading) bool { return !r.Silent && lacksAnswer(r) }); {
		if err := cmp.Or(m.ShareByRedis(ctx), ctx.Err()); err != nil {
			return nil, 0, err
		}
		time.Sleep(askEvery)
		others = m.others()
	}
	for _, r := range others {
		if lacksAnswer(r) {
			unanswered++
		}
		for ask, buyer := range asks {
			found[buyer] = merge(found[buyer], r.Answers[ask])
		}
	}
	return found, unanswered, nil
}

func (m *Monitor) post(asks map[int64]id.Buyer) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.asks)+len(asks) > maxAsks {
		return false
	}
	maps.Copy(m.asks, asks)
	return true
}

func (m *Monitor) withdraw(asks map[int64]id.Buyer) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for ask := range asks {
		delete(m.asks, ask)
	}
}

// merge counts the same refusal on several nodes as one, repeated.
func merge(into, more []Refusal) []Refusal {
	for _, r := range more {
		i := slices.IndexFunc(into, func(same Refusal) bool { return same.Offer == r.Offer && same.Stage == r.Stage && same.Code == r.Code })
		if i < 0 {
			into = append(into, r)
			continue
		}
		if into[i].Times += r.Times; r.At.Before(into[i].At) {
			into[i].At = r.At
		}
	}
	return into
}
