package event

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"

	"flashmall/internal/fault"
)

// networks are where an operator lets webhooks go, besides public addresses
// over HTTPS. Staff choose a webhook's URL, and must not thereby reach the
// shop's own network or send buyers' addresses across the internet in the clear.
type networks []netip.Prefix

// notPublic are the ranges that netip takes for global, though they lead inside: this
// network, carriers' and clouds' shared space, test ranges, and IPv4 wrapped in IPv6.
var notPublic = networks{
	netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"), netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("::/96"), netip.MustParsePrefix("64:ff9b::/32"), netip.MustParsePrefix("2002::/16"), netip.MustParsePrefix("fec0::/10"),
}

func (n networks) contain(address netip.Addr) bool {
	return slices.ContainsFunc(n, func(network netip.Prefix) bool { return network.Contains(address) })
}

func (n networks) allow(scheme string, address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	return n.contain(address) || scheme == "https" && address.IsGlobalUnicast() && !address.IsPrivate() && !notPublic.contain(address)
}

func (n networks) checkDial(scheme, hostPort string) error {
	target, err := netip.ParseAddrPort(hostPort)
	if err == nil && !n.allow(scheme, target.Addr()) {
		return fmt.Errorf("%s to this address needs --webhook-networks", scheme)
	}
	return err
}

// checkURL refuses at once what could never be sent to. A name is judged when it is dialled.
func (n networks) checkURL(text string) error {
	if err := fault.Text("url", text, 1000); err != nil {
		return err
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || u.User != nil {
		return fault.Invalid("url", "must be such as https://example.com/hooks, with no user or password")
	}
	address, err := netip.ParseAddr(u.Hostname())
	if err == nil && !n.allow(u.Scheme, address) || u.Scheme == "http" && len(n) == 0 {
		return fault.Invalid("url", "must be HTTPS to a public address, or lead into --webhook-networks")
	}
	return nil
}
