package caller

import (
	"bytes"
	"net"
	"net/netip"
	"slices"
	"unsafe"

	"github.com/valyala/fasthttp"

	"flashmall/internal/shop"
)

// Address is where a request came from: the nearest hop that is not a trusted
// proxy. Whatever X-Forwarded-For says beyond that hop is the sender's own word.
func Address(s *shop.Shop, ctx *fasthttp.RequestCtx) netip.Addr {
	peer, _ := ctx.RemoteAddr().(*net.TCPAddr)
	address := plain(peer.AddrPort().Addr())
	if !s.Guard.Trusts(address) {
		return address
	}
	for _, line := range slices.Backward(ctx.Request.Header.PeekAll(fasthttp.HeaderXForwardedFor)) {
		for len(line) > 0 {
			comma := bytes.LastIndexByte(line, ',')
			hop, ok := parseHop(bytes.TrimSpace(line[comma+1:]))
			if !ok {
				return address
			}
			if address, line = hop, line[:max(comma, 0)]; !s.Guard.Trusts(address) {
				return address
			}
		}
	}
	return address
}

// parseHop reads an address, to which some balancers add a port.
func parseHop(text []byte) (netip.Addr, bool) {
	// No copy is made, and nothing that is returned refers to the text.
	borrowed := unsafe.String(unsafe.SliceData(text), len(text))
	if address, err := netip.ParseAddr(borrowed); err == nil {
		return plain(address), true
	}
	withPort, err := netip.ParseAddrPort(borrowed)
	return plain(withPort.Addr()), err == nil
}

func plain(address netip.Addr) netip.Addr { return address.Unmap().WithZone("") }
