package console_test

import (
	"testing"

	"flashmall/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }
