package cache

import (
	"reflect"
	"strconv"
)

// Key is an id, or valid UTF-8 whose length the caller has bounded.
type Key interface{ ~int64 | ~string }

// keyText is a key as other nodes and operators know it.
func keyText[K Key](key K) string {
	value := reflect.ValueOf(key)
	if value.CanInt() {
		return strconv.FormatInt(value.Int(), 10)
	}
	return value.String()
}

func parseKey[K Key](text string) (key K) {
	value := reflect.ValueOf(&key).Elem()
	if value.CanInt() {
		number, _ := strconv.ParseInt(text, 10, 64) // keyText wrote it.
		value.SetInt(number)
	} else {
		value.SetString(text)
	}
	return key
}
