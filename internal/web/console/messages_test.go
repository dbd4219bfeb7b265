package console

import (
	"os"
	"testing"

	"flashmall/internal/web/static"
	"flashmall/internal/web/storefront"
)

func TestBothLanguagesHaveEveryMessageWithTheSamePlaceholders(t *testing.T) {
	locales, err := static.LoadLocales(storefront.Library(), static.Read(files))
	if err != nil {
		t.Fatal(err)
	}
	for _, gap := range locales.Gaps(static.Read(os.DirFS("."))) {
		t.Error(gap)
	}
}
