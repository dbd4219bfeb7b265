package storefront

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

func TestBothLanguagesHaveEveryMessageWithTheSamePlaceholders(t *testing.T) {
	locales, err := loadLocales()
	if err != nil {
		t.Fatal(err)
	}
	placeholders := func(text string) []string {
		return slices.Sorted(slices.Values(regexp.MustCompile(`\{\{.*?\}\}`).FindAllString(text, -1)))
	}
	for _, l := range locales {
		for name, text := range l.messages {
			if other := l.other.messages[name]; other == "" || !slices.Equal(placeholders(text), placeholders(other)) {
				t.Errorf("%s is %q in %s, but %q in %s", name, text, l.code, other, l.other.code)
			}
		}
	}

	use := regexp.MustCompile(`\bt\("([a-z_.]+)"[,)]`)
	for _, pattern := range []string{"*.go", "assets/js/*.js", "assets/js/*/*.js"} {
		files, _ := filepath.Glob(pattern)
		for _, file := range files {
			source, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range use.FindAllSubmatch(source, -1) {
				if locales[0].messages[string(match[1])] == "" {
					t.Errorf("%s uses %s, which is no message", file, match[1])
				}
			}
		}
	}
}
