package sign_test

import (
	"testing"

	"flashmall/internal/sign"
)

func TestOnlyItsOwnKeyOpensAToken(t *testing.T) {
	token := []byte(sign.Secret("a").Key("claim").Seal(7, -1))

	var fields [2]int64
	if !sign.Secret("a").Key("claim").Open(token, fields[:]) || fields != [2]int64{7, -1} {
		t.Errorf("opened as %v", fields)
	}
	if sign.Secret("b").Key("claim").Open(token, fields[:]) {
		t.Error("another secret opened it")
	}
	if sign.Secret("a").Key("ticket").Open(token, fields[:]) {
		t.Error("another purpose opened it")
	}
	if sign.Secret("a").Key("claim").Open(token, fields[:1]) {
		t.Error("it opened with a field missing")
	}
}

func FuzzNoOtherTextOpens(f *testing.F) {
	key := sign.Secret("a").Key("claim")
	token := key.Seal(7, -1)
	for i := range token {
		f.Add(token[:i])
		f.Add(token[:i] + string(token[i]^1) + token[i+1:])
		f.Add(token[:i] + "\n" + token[i+1:])
	}
	f.Fuzz(func(t *testing.T, text string) {
		if key.Open([]byte(text), make([]int64, 2)) != (text == token) {
			t.Errorf("wrong verdict on %q", text)
		}
	})
}
