package storefront

import (
	"strings"

	"flashmall/internal/web/static"
)

// cutLocale splits "/en/login" into English and "/login". The locale is nil when the path names none.
func (s *Site) cutLocale(path string) (*static.Locale, string) {
	code, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	if l := s.locales.Named(code); l != nil {
		return l, "/" + rest
	}
	return nil, path
}
