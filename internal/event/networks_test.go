package event

import (
	"net/netip"
	"testing"
)

func TestWhichAddressesAWebhookMayHave(t *testing.T) {
	listed := networks{netip.MustParsePrefix("10.1.0.0/16")}
	for address, want := range map[string]struct{ https, http bool }{
		"203.0.113.9": {https: true}, "2001:db8::1": {https: true},
		"10.1.2.3": {true, true}, "::ffff:10.1.2.3": {true, true},
		"10.2.0.1": {}, "127.0.0.1": {}, "::1": {}, "::ffff:127.0.0.1": {}, "0.0.0.0": {}, "192.168.0.1": {}, "169.254.0.1": {},
		"100.64.0.1": {}, "fd00::1": {}, "fe80::1%eth0": {}, "64:ff9b::a02:1": {}, "224.0.0.1": {},
	} {
		parsed := netip.MustParseAddr(address)
		if https, http := listed.allow("https", parsed), listed.allow("http", parsed); https != want.https || http != want.http {
			t.Errorf("%s: https %t, http %t", address, https, http)
		}
	}
}
