package rehearse

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

//go:embed report.html
var reportPage string

// WriteHTML writes the report as one page that loads nothing. lang is "en" or "zh".
func (r *Result) WriteHTML(w io.Writer, lang string) error {
	pick := func(w Words) string {
		if lang == "zh" {
			return w.Zh
		}
		return w.En
	}
	page, err := template.New("report").Funcs(template.FuncMap{
		"t": func(en, zh string) string { return pick(Words{en, zh}) }, "say": pick, "number": number, "percent": percent, "lasting": lasting,
	}).Parse(reportPage)
	if err != nil {
		return err
	}
	milliseconds := func(ms float64) string { return lasting(time.Duration(ms * float64(time.Millisecond))) }
	return page.Execute(w, map[string]any{
		"R": r, "Funnel": r.funnelBars(), "Ends": r.endBars(),
		"Latency": r.plot(milliseconds,
			series{Words{"p99", "P99"}, "red", func(m Moment) float64 { return m.P99.Seconds() * 1000 }},
			series{Words{"Median", "中位数"}, "blue", func(m Moment) float64 { return m.P50.Seconds() * 1000 }}),
		"Rates": r.plot(func(n float64) string { return number(int(n)) },
			series{Words{"Answers", "响应"}, "blue", func(m Moment) float64 { return m.Answers }},
			series{Words{"Buyers arriving", "到达的买家"}, "green", func(m Moment) float64 { return m.Arrivals }}),
	})
}

// String is the result for a terminal.
func (r *Result) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s buyers made %s requests in %s. %s won, the last after %s; %s paid and %s lapsed.\n", number(r.Buyers),
		number(r.Requests), lasting(r.Took), number(r.Funnel.Won), lasting(r.LastWin), number(r.Funnel.Paid), number(r.Lapsed))
	for _, c := range r.Checks {
		if c.Faults == 0 {
			fmt.Fprintf(&text, "ok    %s\n", c.Rule.En)
		} else {
			fmt.Fprintf(&text, "FAIL  %s: %s times not\n", c.Rule.En, number(c.Faults))
		}
	}
	fmt.Fprintf(&text, "Bottleneck: %s. %s\n", r.Bottleneck.Name.En, r.Bottleneck.Advice.En)
	return text.String()
}

func number(n int) string          { return message.NewPrinter(language.English).Sprint(n) }
func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func lasting(d time.Duration) string {
	if d < 999*time.Millisecond {
		return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

// Name is what the report calls the kind of request.
func (l StepLatency) Name() Words {
	return map[step]Words{
		viewing: {"Read the offer", "查看商品"}, solving: {"Get a captcha", "获取验证码"}, ticketing: {"Get a ticket", "领取令牌"},
		claiming: {"Claim", "抢购"}, following: {"Wait for a queued claim", "等待排队结果"}, paying: {"Pay", "支付"},
	}[l.step]
}

type bar struct {
	Label  Words
	Colour string
	Value  int
	// Width is out of 100.
	Width float64
}

// bar keeps a thousand winners visible beside a million buyers.
func (r *Result) bar(label Words, colour string, value int) bar {
	return bar{label, colour, value, max(100*float64(value)/float64(r.Buyers), min(float64(value), 0.8))}
}

func (r *Result) funnelBars() []bar {
	f := r.Funnel
	bars := []bar{r.bar(Words{"Saw the offer", "看到商品"}, "blue", f.Viewed)}
	if r.Guard == "captcha" {
		bars = append(bars, r.bar(Words{"Got a captcha", "获得验证码"}, "blue", f.Captchas))
	}
	if r.Guard != "none" {
		bars = append(bars, r.bar(Words{"Got a ticket", "获得令牌"}, "blue", f.Tickets))
	}
	return append(bars, r.bar(Words{"Claimed", "发起抢购"}, "blue", f.Claimed), r.bar(Words{"Won", "抢中"}, "green", f.Won), r.bar(Words{"Paid", "已支付"}, "green", f.Paid))
}

func (r *Result) endBars() (bars []bar) {
	names := map[string]Words{
		won: {"Won", "抢中"}, "sold_out": {"Sold out", "已售罄"}, "gate_full": {"Gate full", "令牌已发完"}, "lost": {"Lost in the queue", "排队后未抢中"},
		"busy": {"Shop busy", "系统繁忙"}, "rate_limited": {"Rate limited", "被限流"}, noAnswer: {"No answer", "没有响应"},
	}
	colours := map[string]string{won: "green", "sold_out": "amber", "gate_full": "amber"}
	for _, end := range r.Ends {
		bars = append(bars, r.bar(cmp.Or(names[end.Code], Words{end.Code, end.Code}), cmp.Or(colours[end.Code], "red"), end.Count))
	}
	return bars
}

type series struct {
	Label  Words
	Colour string
	value  func(Moment) float64
}

type line struct {
	series
	// Points are in a box of 100 by 100.
	Points string
}

type plot struct {
	Lines        []line
	Scale, Marks []string
}

func (r *Result) plot(format func(float64) string, all ...series) plot {
	top, end := 2.0, r.Moments[len(r.Moments)-1].After
	for _, s := range all {
		for _, m := range r.Moments {
			top = max(top, s.value(m))
		}
	}
	unit, steps := math.Pow(10, math.Floor(math.Log10(top))), []float64{2, 4, 6, 8, 10, 20}
	top = unit * steps[slices.IndexFunc(steps, func(step float64) bool { return step*unit >= top })]
	p := plot{Scale: []string{format(top), format(top / 2), "0"}, Marks: []string{"0", lasting(end / 2), lasting(end)}}
	for _, s := range all {
		points := []string{"0,100"}
		for _, m := range r.Moments {
			points = append(points, fmt.Sprintf("%.2f,%.2f", 100*m.After.Seconds()/end.Seconds(), 100-100*s.value(m)/top))
		}
		p.Lines = append(p.Lines, line{s, strings.Join(points, " ")})
	}
	return p
}
