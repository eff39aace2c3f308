package netguard

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Hosts is an operator's list of names, addresses and networks. The zero value
// is empty. A pointer to it is the value of a command-line flag.
type Hosts struct {
	// names are in lower case. One that starts with * stands for all that end like it.
	names    []string
	networks []netip.Prefix
}

// HostsOf reads a list that is written in the program, and panics if that is wrong.
func HostsOf(list string) Hosts {
	var hosts Hosts
	if err := hosts.Set(list); err != nil {
		panic(err)
	}
	return hosts
}

// Set replaces the list with one whose entries are separated by commas.
func (h *Hosts) Set(list string) error {
	var parsed Hosts
	for entry := range strings.SplitSeq(list, ",") {
		entry = strings.TrimSpace(entry)
		name := canonical(entry)
		if network, err := netip.ParsePrefix(entry); err == nil {
			parsed.networks = append(parsed.networks, network.Masked())
		} else if address, err := netip.ParseAddr(entry); err == nil {
			parsed.networks = append(parsed.networks, netip.PrefixFrom(plain(address), plain(address).BitLen()))
		} else if entry == "*" || len(validation.IsDNS1123Subdomain(strings.TrimPrefix(name, "*."))) == 0 {
			parsed.names = append(parsed.names, name)
		} else if entry != "" {
			return fmt.Errorf("%q is not a host name, *.domain, address, CIDR range or *; give no scheme or port", entry)
		}
	}
	*h = parsed
	return nil
}

func (h Hosts) String() string {
	entries := slices.Clone(h.names)
	for _, network := range h.networks {
		entries = append(entries, network.String())
	}
	return strings.Join(entries, ",")
}

// Type implements pflag.Value.
func (Hosts) Type() string { return "hosts" }

// Lists reports whether a host is on the list as it is written, without resolving it.
func (h Hosts) Lists(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return h.contains(address) || slices.Contains(h.names, "*")
	}
	host = canonical(host)
	return slices.ContainsFunc(h.names, func(name string) bool {
		suffix, wildcard := strings.CutPrefix(name, "*")
		return name == host || (wildcard && strings.HasSuffix(host, suffix))
	})
}

func (h Hosts) contains(address netip.Addr) bool {
	return slices.ContainsFunc(h.networks, func(network netip.Prefix) bool { return network.Contains(plain(address)) })
}

func canonical(name string) string { return strings.TrimSuffix(strings.ToLower(name), ".") }

// plain drops the spellings under which no prefix would contain an address.
func plain(address netip.Addr) netip.Addr { return address.Unmap().WithZone("") }
