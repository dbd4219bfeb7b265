package catalog

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"flashmall/internal/fault"
)

const (
	maxSKUs        = 500
	maxAttributes  = 50
	maxPictures    = 20
	maxName        = 100
	maxDescription = 20_000
)

// localPath is a path on this shop that needs no escaping in a page or a stylesheet. It ends as a picture's
// does, or a merchant could have every browser that shows it call a route, an operator's with their cookie.
var localPath = regexp.MustCompile(`^(/[\w-][\w.-]*)+\.(?i:jpe?g|png|gif|webp|avif|svg)(\?[\w=&.-]*)?$`)

func (d *Detail) check() error {
	err := cmp.Or(
		fault.Text("title", d.Title, 200),
		fault.OptionalText("brand", d.Brand, maxName),
		fault.OptionalText("category", d.Category, maxName),
		checkAttributes("specs", d.Specs),
		checkDescription(d.Description),
	)
	if len(d.Pictures) > maxPictures {
		return fault.Invalid("pictures", "must hold at most %d", maxPictures)
	}
	for _, picture := range d.Pictures {
		err = cmp.Or(err, checkPicture("pictures", picture))
	}
	return err
}

func (s *SKU) check() error {
	err := cmp.Or(fault.Text("code", s.Code, 64), CheckPrice(s.Price), checkAttributes("options", s.Options))
	if err == nil && s.Picture != "" {
		return checkPicture("picture", s.Picture)
	}
	return err
}

func checkAttributes(field string, attributes map[string]string) error {
	if len(attributes) > maxAttributes {
		return fault.Invalid(field, "must hold at most %d names", maxAttributes)
	}
	for name, value := range attributes {
		if err := cmp.Or(fault.Text(field, name, 50), fault.Text(field, value, 200)); err != nil {
			return err
		}
	}
	return nil
}

func checkDescription(text string) error {
	unprintable := func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r) }
	switch {
	case utf8.RuneCountInString(text) > maxDescription:
		return fault.Invalid("description", "must be at most %d characters", maxDescription)
	case !utf8.ValidString(text), strings.ContainsFunc(text, unprintable):
		return fault.Invalid("description", "must be UTF-8 text")
	}
	return nil
}

// checkPicture keeps pages from loading anything from another host.
func checkPicture(field, url string) error {
	if len(url) > 255 || !localPath.MatchString(url) {
		return fault.Invalid(field, "must be the path of a picture file on this shop, such as the url of an uploaded one")
	}
	return nil
}
