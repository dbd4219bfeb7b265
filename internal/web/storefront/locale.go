package storefront

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/language"
)

// languageCookie holds the language that a buyer switched to. site.js sets it.
const languageCookie = "flashmall_language"

// Each area has a file of messages per language. Templates and scripts share them.
//
//go:embed messages/*.toml
var messageFiles embed.FS

// locale is one of the site's languages.
type locale struct {
	// code starts the paths of its pages.
	code string
	// tag is for the lang attribute, and name is its own word for itself.
	tag, name string
	// other is where the language switch leads.
	other *locale

	localizer *i18n.Localizer
	messages  map[string]string
}

// loadLocales returns Chinese, and then English.
func loadLocales() ([]*locale, error) {
	chinese := &locale{code: "zh", tag: "zh-CN", name: "中文"}
	chinese.other = &locale{code: "en", tag: "en", name: "English", other: chinese}
	locales := []*locale{chinese, chinese.other}

	bundle := i18n.NewBundle(language.English)
	bundle.RegisterUnmarshalFunc("toml", toml.Unmarshal)
	for _, l := range locales {
		l.localizer, l.messages = i18n.NewLocalizer(bundle, l.code), map[string]string{}
		names, _ := fs.Glob(messageFiles, "messages/*."+l.code+".toml") // The pattern is well formed.
		for _, name := range names {
			file, err := bundle.LoadMessageFileFS(messageFiles, name)
			if err != nil {
				return nil, fmt.Errorf("read %s: %w", name, err)
			}
			for _, message := range file.Messages {
				l.messages[message.ID] = message.Other
			}
		}
	}
	return locales, nil
}

// cutLocale splits "/en/login" into English and "/login". The locale is nil when the path names none.
func (s *Site) cutLocale(path string) (*locale, string) {
	code, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	if l := s.locale(code); l != nil {
		return l, "/" + rest
	}
	return nil, path
}

func (s *Site) locale(code string) *locale {
	for _, l := range s.locales {
		if l.code == code {
			return l
		}
	}
	return nil
}

// preferred is the buyer's own choice, or else their browser's. A browser that
// names no language gets Chinese, and one that names only others gets English.
func (s *Site) preferred(choice, accepted []byte) *locale {
	const longest = 256
	if l := s.locale(string(choice)); l != nil {
		return l
	}
	if len(accepted) == 0 {
		return s.locales[0]
	}
	tags, _, _ := language.ParseAcceptLanguage(string(accepted[:min(len(accepted), longest)])) // What is malformed names none.
	for _, tag := range tags {
		base, _ := tag.Base()
		if l := s.locale(base.String()); l != nil {
			return l
		}
	}
	return s.locales[1]
}
