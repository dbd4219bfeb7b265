package static

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/language"
)

// LanguageCookie holds the language that a visitor switched to. lib/text.js sets it.
const LanguageCookie = "flashmall_language"

// Locale is one language. Templates and scripts share its messages.
type Locale struct {
	// Code starts the paths of the storefront's pages.
	Code string
	// Tag is for the lang attribute, and Name is its own word for itself.
	Tag, Name string
	// Other is where the language switch leads.
	Other *Locale

	localizer *i18n.Localizer
	messages  map[string]string
	// repeated are the messages that more than one file defines.
	repeated []string
}

// Locales are Chinese, and then English.
type Locales []*Locale

// LoadLocales reads the layers' messages/AREA.zh.toml and messages/AREA.en.toml.
func LoadLocales(layers ...Sources) (Locales, error) {
	chinese := &Locale{Code: "zh", Tag: "zh-CN", Name: "中文"}
	chinese.Other = &Locale{Code: "en", Tag: "en", Name: "English", Other: chinese}
	locales := Locales{chinese, chinese.Other}

	bundle := i18n.NewBundle(language.English)
	bundle.RegisterUnmarshalFunc("toml", toml.Unmarshal)
	for _, l := range locales {
		l.localizer, l.messages = i18n.NewLocalizer(bundle, l.Code), map[string]string{}
		for _, layer := range layers {
			for _, name := range layer.names() {
				if ours, _ := path.Match("messages/*."+l.Code+".toml", name); !ours { // The pattern is well formed.
					continue
				}
				file, err := bundle.ParseMessageFileBytes(layer[name], name)
				if err != nil {
					return nil, fmt.Errorf("read %s: %w", name, err)
				}
				for _, message := range file.Messages {
					if l.messages[message.ID] != "" {
						l.repeated = append(l.repeated, message.ID)
					}
					l.messages[message.ID] = message.Other
				}
			}
		}
	}
	return locales, nil
}

// Module is where a bundle has the locale's messages.
func (l *Locale) Module() string { return "js/messages/" + l.Code + ".js" }

// T translates a message. values are its placeholders' names and values, in turn.
func (l *Locale) T(message string, values ...any) string {
	data := map[any]any{}
	for i := 0; i+1 < len(values); i += 2 {
		data[values[i]] = values[i+1]
	}
	text, err := l.localizer.Localize(&i18n.LocalizeConfig{MessageID: message, TemplateData: data})
	if err != nil {
		return message
	}
	return text
}

// Named returns the locale with a code, or nil.
func (ls Locales) Named(code string) *Locale {
	for _, l := range ls {
		if l.Code == code {
			return l
		}
	}
	return nil
}

// Preferred is the visitor's own choice, or else their browser's. A browser that
// names no language gets Chinese, and one that names only others gets English.
func (ls Locales) Preferred(choice, accepted []byte) *Locale {
	const longest = 256
	if l := ls.Named(string(choice)); l != nil {
		return l
	}
	if len(accepted) == 0 {
		return ls[0]
	}
	tags, _, _ := language.ParseAcceptLanguage(string(accepted[:min(len(accepted), longest)])) // What is malformed names none.
	for _, tag := range tags {
		base, _ := tag.Base()
		if l := ls.Named(base.String()); l != nil {
			return l
		}
	}
	return ls[1]
}

// Gaps describes each message that a language lacks, has twice or has with other
// placeholders, and each that the code uses and no language has.
func (ls Locales) Gaps(code ...Sources) []string {
	var gaps []string
	placeholders := func(text string) []string {
		return slices.Sorted(slices.Values(regexp.MustCompile(`\{\{.*?\}\}`).FindAllString(text, -1)))
	}
	for _, l := range ls {
		for _, name := range l.repeated {
			gaps = append(gaps, fmt.Sprintf("%s is defined twice in %s", name, l.Code))
		}
		for _, name := range slices.Sorted(maps.Keys(l.messages)) {
			if text, other := l.messages[name], l.Other.messages[name]; other == "" || !slices.Equal(placeholders(text), placeholders(other)) {
				gaps = append(gaps, fmt.Sprintf("%s is %q in %s, but %q in %s", name, text, l.Code, other, l.Other.Code))
			}
		}
	}
	use := regexp.MustCompile(`\b[tT]\("([a-z_.]+)"[,)]`)
	for _, sources := range code {
		for _, name := range sources.names() {
			for _, match := range use.FindAllSubmatch(sources[name], -1) {
				if ls[0].messages[string(match[1])] == "" {
					gaps = append(gaps, fmt.Sprintf("%s uses %s, which is no message", name, match[1]))
				}
			}
		}
	}
	return gaps
}
