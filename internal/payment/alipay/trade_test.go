package alipay

import (
	"math/big"
	"testing"

	"flashmall/internal/money"
)

func FuzzAnAmountIsReadExactlyOrRefused(f *testing.F) {
	for _, text := range []string{"0.01", "9.9", "020", "999999999999.99", "", "-9.90", "9.901", "1e3", "9.", "9.90\n", "９"} {
		f.Add(text, uint32(len(text)))
	}
	f.Fuzz(func(t *testing.T, text string, fen uint32) {
		if got, err := parseYuan(text); err == nil {
			if yuan, ok := new(big.Rat).SetString(text); !ok || got < 0 || yuan.Cmp(big.NewRat(int64(got), 100)) != 0 {
				t.Errorf("%q is read as %d fen", text, got)
			}
		}
		sent := money.Amount(fen)
		if got, err := parseYuan(sent.Yuan()); got != sent || err != nil {
			t.Errorf("%s is read as %d fen, %v", sent.Yuan(), got, err)
		}
	})
}
