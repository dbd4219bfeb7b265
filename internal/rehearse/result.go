package rehearse

import (
	"fmt"
	"slices"
	"time"
)

// Result is what a rehearsal came to.
type Result struct {
	// Options have no key in them.
	Options
	Began time.Time
	// Took is until every buyer knew how they had done, and LastWin until the last winner did.
	Took, LastWin time.Duration
	Requests      int

	Funnel Funnel
	// Ends counts buyers by how they ended, and Shed the requests that were turned away for load.
	Ends, Shed []Tally
	Steps      []StepLatency
	Moments    []Moment
	// Late is how long after their time buyers set out, for want of a connection or a core.
	Late   Latency
	Strain Strain

	Orders, Lapsed int
	Checks         []Check
	Bottleneck     Finding
}

// Funnel counts the buyers who got so far.
type Funnel struct{ Viewed, Captchas, Tickets, Claimed, Won, Paid int }

// StepLatency is the times of one kind of request.
type StepLatency struct {
	step step
	Latency
}

// Moment is a short stretch of the rehearsal. Its rates are for a second.
type Moment struct {
	After             time.Duration
	Arrivals, Answers float64
	Latency
}

// Words are one text in both languages.
type Words struct{ En, Zh string }

func (w Words) with(values ...any) Words {
	return Words{fmt.Sprintf(w.En, values...), fmt.Sprintf(w.Zh, values...)}
}

// Check is something that must hold, and how often it did not.
type Check struct {
	Rule   Words
	Faults int
}

// Passed reports whether every check held.
func (r *Result) Passed() bool {
	return !slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Faults > 0 })
}

// check holds what the buyers were told against the shop's books.
func (r *Result) check(buyers []buyer, orders []order, u units) {
	held, byStatus := map[string][]order{}, map[string]int{}
	for _, o := range orders {
		held[o.Buyer] = append(held[o.Buyer], o)
		byStatus[o.Status]++
	}
	r.Orders, r.Lapsed = len(orders), byStatus["cancelled"]

	var winners, payers, unanswered, soldOut int
	strays := len(orders)
	for _, b := range buyers {
		own := held[b.ID]
		switch {
		case b.end == won:
			strays -= len(own)
			if len(own) != 1 || slices.ContainsFunc(b.told, func(told string) bool { return told != own[0].ID }) {
				winners++
			} else if b.paid && own[0].Status != "paid" {
				payers++
			}
		case b.end == "sold_out":
			soldOut++
		case b.end != "gate_full" && b.end != "lost":
			unanswered++
		}
		if b.end != won && b.unsure {
			strays -= min(len(own), 1)
		}
	}
	apart := func(a, b int) int { return max(a-b, b-a) }
	r.Checks = []Check{
		{Words{"Each winner has exactly one order, the one that they were told of", "每位抢中者恰好有一个订单，且正是告知他的那一个"}, winners},
		{Words{"Nobody else has an order", "其他人都没有订单"}, strays},
		{
			Words{"Units available, held and sold match the orders and add up to the quota", "可抢、待支付、已售数量与订单一致，合计等于配额"},
			apart(u.Available+u.Held+u.Sold, r.Quota) + apart(u.Sold, byStatus["paid"]) + apart(u.Held, byStatus["unpaid"]),
		},
		{Words{"Nobody heard “sold out” with units never claimed", "没有人在仍有余量时被告知售罄"}, min(soldOut, max(r.Quota-len(orders), 0))},
		{Words{"Each payment that was confirmed is on its order", "每笔确认的支付都已记入订单"}, payers},
		{Words{"Each unpaid order lapsed, and its unit came back", "未支付的订单都已超时取消并退回库存"}, byStatus["unpaid"]},
		{Words{"Each buyer learned whether they had won", "每位买家都得知了是否抢中"}, unanswered},
	}
}

// Finding is what limited a rehearsal, and what to do about it.
type Finding struct{ Name, Advice Words }

// bottleneck names the first thing, from the database outwards, that was full while buyers were kept waiting.
func (r *Result) bottleneck() Finding {
	const full, slow = 0.8, 250 * time.Millisecond
	s, shed, limited := r.Strain, 0, 0
	for _, t := range r.Shed {
		if shed += t.Count; t.Code == "rate_limited" || t.Code == "http_429" {
			limited += t.Count
		}
	}
	waited := r.Late.P99 > slow || shed*100 > r.Requests || slices.ContainsFunc(r.Steps, func(l StepLatency) bool { return l.P99 > slow })
	switch {
	case s.Down != "":
		return Finding{Words{"A store was down", "存储不可用"}, Words{
			"A node could not reach %s during the rehearsal. Mend that, and rehearse again.",
			"演练期间有节点连不上 %s。请先修复，再重新演练。"}.with(s.Down)}
	case limited*100 > r.Requests:
		return Finding{Words{"A rate limit", "限流"}, Words{
			"%s requests were answered 429. The whole crowd comes from one address, so exempt this machine from the proxy's limit for each address.",
			"%s 个请求被 429 拒绝。演练流量来自同一个地址，请在代理的按地址限流中放行本机。"}.with(number(limited))}
	case !waited:
		return Finding{Words{"None at this rate", "当前速率下没有瓶颈"}, Words{
			"The shop kept up. At the peak its busiest node used %s of its CPU, and spent %s of the time writing orders. Raise --rate to find the limit.",
			"商城跟得上。峰值时最忙的节点使用了 %s 的 CPU，%s 的时间在写订单。调高 --rate 可以找到上限。"}.with(percent(s.NodeCPU), percent(s.Writing))}
	case s.Writing >= full && s.NodeCPU < full && s.SharedCPU < full:
		return Finding{Words{"Writing orders to the database", "数据库写订单"}, Words{
			"A node spent %s of the time in claims' transactions, and up to %s claims waited. Give the database a faster disk or more CPU.",
			"有节点 %s 的时间在执行抢购事务，最多 %s 个抢购在排队。请为数据库配更快的磁盘或更多 CPU。"}.with(percent(s.Writing), number(s.Queued))}
	case s.NodeCPU >= full:
		return Finding{Words{"The nodes' CPU", "节点 CPU"}, Words{
			"The busiest node used %s of its cores. Add cores, or nodes in the sale role.",
			"最忙的节点使用了 %s 的 CPU。请增加核数，或增加 sale 角色的节点。"}.with(percent(s.NodeCPU))}
	case s.SharedCPU >= full:
		return Finding{Words{"The CPU that the shop shares with this command", "商城与演练命令共用的 CPU"}, Words{
			"Together they used %s of this machine's cores. Rehearse from another machine to see what the shop can do.",
			"两者合计使用了本机 %s 的 CPU。请从另一台机器演练，才能看到商城的真实能力。"}.with(percent(s.SharedCPU))}
	case s.DriverCPU >= full:
		return Finding{Words{"The machine that ran the rehearsal", "运行演练的机器"}, Words{
			"This command used %s of its cores, while the shop had room. Rehearse from a larger machine.",
			"演练命令使用了 %s 的 CPU，而商城仍有余量。请换一台更强的机器。"}.with(percent(s.DriverCPU))}
	}
	return Finding{Words{"Outside the nodes", "节点之外"}, Words{
		"Buyers waited although no node used more than %s of its CPU. Look at the network, the proxy, the stores' machines and other programs; over a long distance, raise --connections from %s.",
		"节点的 CPU 最高只有 %s，买家却在等待。请检查网络、代理、存储所在的机器和其他程序；距离较远时，请调高 --connections（当前为 %s）。"}.with(percent(s.NodeCPU), number(r.Connections))}
}
