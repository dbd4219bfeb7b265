package storefront

import (
	"os"
	"testing"

	"flashmall/internal/web/static"
)

func TestBothLanguagesHaveEveryMessageWithTheSamePlaceholders(t *testing.T) {
	locales, err := static.LoadLocales(static.Read(files))
	if err != nil {
		t.Fatal(err)
	}
	for _, gap := range locales.Gaps(static.Read(os.DirFS("."))) {
		t.Error(gap)
	}
}
