package event

import (
	"context"
	"embed"
	"errors"
	"iter"
	"strings"
	"text/template"
	"time"

	"flashmall/internal/mail"
	"flashmall/internal/order"
)

// mailLanes is few, because mail servers limit the connections of one account.
const mailLanes = 4

// A file for each language defines "LANGUAGE TYPE" for each type of notice. Its first line is the subject.
//
//go:embed notices/*.tmpl
var noticeFiles embed.FS

// Letterhead is what a notice says of the shop.
type Letterhead struct {
	// Name reads the name, which operators can change.
	Name func() string
	// URL is where buyers reach the shop. Without it, a notice has no link.
	URL  string
	Zone *time.Location
}

// noticeSender mails buyers about their wins, payments and shipments.
type noticeSender struct {
	mail      *mail.Sender
	shop      Letterhead
	languages []string
	templates *template.Template
	now       func() time.Time
}

func newNoticeSender(sender *mail.Sender, shop Letterhead, language string, now func() time.Time) *noticeSender {
	n := &noticeSender{mail: sender, shop: shop, languages: []string{language}, now: now}
	if language == "both" {
		n.languages = []string{"zh", "en"}
	}
	n.shop.URL = strings.TrimSuffix(shop.URL, "/")
	n.templates = template.Must(template.New("").Funcs(template.FuncMap{
		"local": func(t time.Time) string { return t.In(shop.Zone).Format("2006-01-02 15:04:05 (UTC-07:00)") },
	}).ParseFS(noticeFiles, "notices/*.tmpl"))
	return n
}

// worthSending is false of a cart's order, which its buyer has just seen, and of a win that needs no more paying.
func (n *noticeSender) worthSending(e *Event) bool {
	o := e.Data.Order
	return e.Data.Buyer.Email != "" && (e.Type != Placed || o.Offer != 0 && o.Status == order.Unpaid && n.now().Before(o.PayBy))
}

func (n *noticeSender) send(ctx context.Context, _ Receiver, parcels iter.Seq[*parcel]) {
	var sessions [mailLanes]*mail.Session
	sideBySide(parcels, mailLanes, func(lane int, p *parcel) {
		if !n.worthSending(p.Event) {
			p.outcome = skipped
			return
		}
		message, err := n.write(p.Event)
		if err == nil && sessions[lane] == nil {
			sessions[lane], err = n.mail.Connect(ctx)
		}
		if err == nil {
			err = sessions[lane].Send(message)
		}
		switch p.finish(err); {
		case errors.Is(err, mail.ErrRefused):
			p.outcome = refused
		case err != nil && sessions[lane] != nil:
			sessions[lane].Close()
			sessions[lane] = nil
		}
	})
	for _, session := range sessions {
		if session != nil {
			session.Close()
		}
	}
}

func (n *noticeSender) write(e *Event) (mail.Message, error) {
	data := struct {
		Data
		Shop Letterhead
	}{e.Data, n.shop}
	if parcel := e.Data.Shipment; parcel != nil {
		data.Order.Lines = nil
		for _, l := range e.Data.Order.Lines {
			for _, units := range parcel.Lines {
				if units.SKU == l.SKU {
					l.Quantity = units.Quantity
					data.Order.Lines = append(data.Order.Lines, l)
				}
			}
		}
	}
	var subjects, texts []string
	for _, language := range n.languages {
		var written strings.Builder
		if err := n.templates.ExecuteTemplate(&written, language+" "+string(e.Type), data); err != nil {
			return mail.Message{}, err
		}
		subject, text, _ := strings.Cut(written.String(), "\n")
		subjects, texts = append(subjects, subject), append(texts, strings.TrimSpace(text)+"\n")
	}
	return mail.Message{
		ID: e.ID, To: e.Data.Buyer.Email,
		Subject: "[" + n.shop.Name() + "] " + strings.Join(subjects, " / "), Text: strings.Join(texts, "\n----------\n\n"),
	}, nil
}

func (n *noticeSender) close() {}
