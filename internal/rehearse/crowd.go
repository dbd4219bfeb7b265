package rehearse

import (
	"bytes"
	"cmp"
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	// maxTries is how often a buyer tries a step that may do better later.
	maxTries = 5
	// maxQueued is how long a buyer follows a queued claim.
	maxQueued = 2 * time.Minute
	// won is how a winner ends. Everyone else ends with a refusal's code.
	won = "won"
)

// buyer is one of the crowd, and what they were told.
type buyer struct {
	ID    string `json:"buyer_id"`
	Token string

	// reached is the last step that they got through, and end how they ended.
	reached step
	end     string
	// told are the orders that their clicks were answered with.
	told []string
	// unsure means that a claim of theirs has no known end, and so may have won.
	unsure bool
	paid   bool
}

// crowd sends each buyer at their time. A buyer who waits for an answer holds one of the slots.
type crowd struct {
	*run
	*recorder
	slots chan struct{}
	offer string
}

func newCrowd(r *run) *crowd {
	arrivals := time.Duration(r.Buyers) * time.Second / time.Duration(r.Rate)
	return &crowd{run: r, recorder: newRecorder(arrivals), slots: make(chan struct{}, r.Connections), offer: "/offers/" + r.id}
}

func (c *crowd) play(ctx context.Context) {
	var done atomic.Int64
	var playing sync.WaitGroup
	playing.Go(func() {
		// Buyers come in no order of id, or the indexes would only append.
		for i, who := range rand.Perm(len(c.buyers)) {
			due := c.began.Add(time.Duration(i) * time.Second / time.Duration(c.Rate))
			if early := time.Until(due); early > 0 && !sleep(ctx, early) || ctx.Err() != nil {
				return
			}
			c.slots <- struct{}{}
			c.arrived(time.Since(due))
			playing.Go(func() {
				c.visit(ctx, &c.buyers[who])
				<-c.slots
				done.Add(1)
			})
		}
	})
	for int(done.Load()) < len(c.buyers) && sleep(ctx, 100*time.Millisecond) {
		c.progress(Rushing, int(done.Load()), len(c.buyers))
	}
	playing.Wait()
	c.progress(Rushing, int(done.Load()), len(c.buyers))
}

// pause lets another buyer have the slot for about so long.
func (c *crowd) pause(ctx context.Context, about time.Duration) bool {
	<-c.slots
	defer func() { c.slots <- struct{}{} }()
	return sleep(ctx, about/2+rand.N(about+1))
}

// visit takes a buyer as far as they are let. They press on whatever the page says, as a crowd at the start does.
func (c *crowd) visit(ctx context.Context, b *buyer) {
	pass := func(s step, a answer) bool {
		if b.end = a.code; a.code == "" {
			b.reached = s
		}
		return a.code == ""
	}
	post := func(path string) request { return request{method: http.MethodPost, path: path, token: b.Token} }
	if !pass(viewing, c.try(ctx, viewing, request{method: http.MethodGet, path: c.offer, token: b.Token}, "")) {
		return
	}
	ticket, claim := post(c.offer+"/tickets"), post(c.offer+"/claims")
	if c.Guard == "captcha" {
		captcha := c.try(ctx, solving, post(c.offer+"/captchas"), "id")
		if !pass(solving, captcha) || !c.pause(ctx, c.SolveIn) {
			return
		}
		ticket.body = `{"captcha":"` + captcha.value + ":" + captcha.solution + `"}`
	}
	if c.Guard != "none" {
		issued := c.try(ctx, ticketing, ticket, "claim_url")
		if !pass(ticketing, issued) {
			return
		}
		claim.path = strings.TrimPrefix(issued.value, "/api/v1")
	}

	// Both clicks and every retry carry one key, as they do from the shop's own page.
	claim.key = "rehearsal"
	clicks := make([]answer, 1, 2)
	var second sync.WaitGroup
	if rand.Float64() < c.DoubleClick {
		clicks = clicks[:2]
		second.Go(func() { clicks[1] = c.follow(ctx, b, c.send(claiming, claim, "id")) })
	}
	clicks[0] = c.follow(ctx, b, c.try(ctx, claiming, claim, "id"))
	second.Wait()
	b.reached, b.end = claiming, clicks[0].code
	for _, click := range clicks {
		if b.unsure = b.unsure || click.unsure; click.order != "" {
			b.told, b.end = append(b.told, click.order), won
		}
	}
	if b.end != won {
		return
	}
	c.won()
	if rand.Float64() < c.Pay && c.pause(ctx, min(c.PayWithin/8, time.Second)) {
		b.paid = c.try(ctx, paying, post(c.path()+"/orders/"+b.told[0]+"/pay"), "").code == ""
	}
}

// answer is what a buyer needs of a reply. Its code is empty unless it is a refusal.
type answer struct {
	status                 int
	code                   string
	value, order, solution string
	// unsure means that the request may have taken effect, whatever the code.
	unsure bool
}

// send makes one request, and reads the member with a name into the answer's value.
func (c *crowd) send(s step, r request, name string) answer {
	a, began := answer{code: noAnswer}, time.Now()
	_ = c.shop.do(r, func(resp *fasthttp.Response) { // The code says that none came.
		body := resp.Body()
		if a = (answer{status: resp.StatusCode()}); a.status >= http.StatusMultipleChoices {
			a.code = cmp.Or(member(body, "code"), "http_"+strconv.Itoa(a.status))
			return
		}
		if name != "" {
			a.value = member(body, name)
		}
		switch s {
		case solving:
			a.solution = string(resp.Header.Peek("Rehearsal-Answer"))
		case claiming, following:
			a.code, a.order = member(body, "code"), member(body, "order_id")
		default:
		}
	})
	a.unsure = a.status == 0 || a.status >= http.StatusInternalServerError
	c.record(s, a, time.Since(began))
	return a
}

// try is send, again after a pause for as long as a buyer would.
func (c *crowd) try(ctx context.Context, s step, r request, name string) answer {
	unsure := false
	for tries := 1; ; tries++ {
		a := c.send(s, r, name)
		unsure = unsure || a.unsure
		// A captcha is good for one try, so one who finds the gate full after it gives up.
		again := passing(a.status) || a.code == "gate_full" && r.body == ""
		if !again || tries == maxTries || !c.pause(ctx, time.Duration(tries)*500*time.Millisecond) {
			// A claim's retry is answered with what became of the first.
			a.unsure = unsure && again
			return a
		}
	}
}

// follow polls a claim for as long as it is queued.
func (c *crowd) follow(ctx context.Context, b *buyer, a answer) answer {
	if a.status != http.StatusAccepted {
		return a
	}
	poll := request{method: http.MethodGet, path: "/claims/" + a.value + "?wait=5", token: b.Token}
	for began := time.Now(); ctx.Err() == nil && time.Since(began) < maxQueued; {
		switch a = c.send(following, poll, ""); {
		case passing(a.status):
			sleep(ctx, time.Second)
		case a.order != "" || a.code != "":
			return a
		}
	}
	return answer{code: noAnswer, unsure: true}
}

// member finds a string member of a JSON reply with no parsing, which would make the driver the bottleneck.
func member(reply []byte, name string) string {
	const longest = 512
	_, rest, _ := bytes.Cut(reply, []byte(`"`+name+`":"`))
	value, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(value[:min(len(value), longest)])
}
