package netguard

import (
	"net/netip"
	"strings"
)

const (
	// internalRanges are IANA's special-purpose ranges that are not globally
	// reachable, the tunnels that embed an IPv4 address, and Azure's host endpoint.
	internalRanges = `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12
		192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
		2001::/23 2001:db8::/32 2002::/16 3fff::/20`
	globalIPv6 = "2000::/3"
	nat64      = "64:ff9b::/96"
)

// public reports whether an address is one of the Internet.
func public(address netip.Addr) bool {
	address = plain(address)
	in := func(network string) bool { return netip.MustParsePrefix(network).Contains(address) }
	if in(nat64) {
		// It is how an IPv6-only cluster reaches any IPv4 address.
		bytes := address.As16()
		return public(netip.AddrFrom4([4]byte(bytes[12:])))
	}
	for network := range strings.FieldsSeq(internalRanges) {
		if in(network) {
			return false
		}
	}
	return address.Is4() || in(globalIPv6)
}
