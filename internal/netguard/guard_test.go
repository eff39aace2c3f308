package netguard

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

func TestOnlyAddressesOfTheInternetArePublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: `1.1.1.1 9.255.255.255 11.0.0.0 100.128.0.0 172.32.0.0 223.255.255.255 2606:4700::1 ::ffff:1.1.1.1 64:ff9b::101:101`,
		false: `0.0.0.0 10.0.0.1 100.64.0.1 100.100.100.200 127.0.0.1 127.255.0.1 168.63.129.16 169.254.169.254 172.31.255.255
			192.0.0.192 192.168.0.1 198.19.0.1 224.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:10.0.0.1 fd00:ec2::254 fe80::1%eth0
			fec0::1 ff02::1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1 2001:db8::1%eth0`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if public(netip.MustParseAddr(address)) != want {
				t.Errorf("%s: public is not %t", address, want)
			}
		}
	}
}

func TestHostsAreListedAsTheyAreWritten(t *testing.T) {
	hosts := HostsOf("Charts.example.com., *.corp.example.com, 10.1.0.5/16, fd00::1,")
	for want, names := range map[bool]string{
		true:  "charts.example.com CHARTS.example.com. a.b.corp.example.com 10.1.255.1 ::ffff:10.1.0.1 fd00::1",
		false: "example.com my-charts.example.com corp.example.com notcorp.example.com charts.example.com.example.org 10.2.0.1 fd00::2",
	} {
		for name := range strings.FieldsSeq(names) {
			if hosts.Lists(name) != want {
				t.Errorf("%s: Lists is not %t", name, want)
			}
		}
	}
	if all := HostsOf("*"); !all.Lists("example.com") || !all.Lists("10.0.0.1") {
		t.Error("* leaves a host out")
	}
	for _, entry := range []string{"https://example.com", "example.com:443", "10.0.0.0/33", "*example.com"} {
		if err := new(Hosts).Set(entry); err == nil || !strings.Contains(err.Error(), entry) {
			t.Errorf("%s gives %v", entry, err)
		}
	}
}

func counting(t *testing.T) (address *url.URL, requests *atomic.Int32) {
	requests = &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	t.Cleanup(server.Close)
	return &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}, requests
}

func TestRequestsAreJudgedByTheAddressThatIsDialled(t *testing.T) {
	for name, tc := range map[string]struct {
		guard           *Guard
		host            string
		direct, proxied int32
	}{
		"no guard":                {host: "127.0.0.1", proxied: 1},
		"address":                 {guard: &Guard{}, host: "127.0.0.1"},
		"name":                    {guard: &Guard{}, host: "localhost"},
		"address of a listed one": {guard: &Guard{Allowed: HostsOf("localhost")}, host: "127.0.0.1"},
		"listed name":             {guard: &Guard{Allowed: HostsOf("localhost")}, host: "localhost", proxied: 1},
		"name in a listed range":  {guard: &Guard{Allowed: HostsOf("127.0.0.0/8")}, host: "localhost", direct: 1},
	} {
		t.Run(name, func(t *testing.T) {
			server, direct := counting(t)
			proxy, proxied := counting(t)
			transport := tc.guard.Transport(&http.Transport{Proxy: http.ProxyURL(proxy)})
			defer transport.CloseIdleConnections()
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+tc.host+":"+server.Port(), http.NoBody)
			response, err := transport.RoundTrip(request)
			if err == nil {
				_ = response.Body.Close()
			} else if tc.host == "localhost" && strings.Contains(err.Error(), "127.0.0.1") {
				t.Errorf("the error tells the address: %v", err)
			}
			if direct.Load() != tc.direct || proxied.Load() != tc.proxied || errors.Is(err, ErrRefused) != (tc.direct+tc.proxied == 0) {
				t.Errorf("%d direct and %d proxied requests, and error %v", direct.Load(), proxied.Load(), err)
			}
		})
	}
}
