package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/pennant-fleet/pennant/internal/netguard"
)

const (
	maxDownloadBytes = 128 << 20
	maxRedirects     = 10
	userAgent        = "pennant"
)

var errNotModified = errors.New("not modified")

// webClient downloads over HTTP, signing in only at the servers that it trusts.
type webClient struct {
	transport  *netguard.Transport
	credential auth.Credential
	trusted    []*url.URL
}

// newWebClient returns a client whose credentials belong to home's server.
func newWebClient(ctx context.Context, home *url.URL, access Access) (*webClient, error) {
	credential, err := access.credential(ctx, home.Host)
	if err != nil {
		return nil, err
	}
	if credential == auth.EmptyCredential && home.User != nil {
		credential.Username = home.User.Username()
		credential.Password, _ = home.User.Password()
	}
	transport, err := access.transport()
	if err != nil {
		return nil, err
	}
	return &webClient{transport: transport, credential: credential, trusted: []*url.URL{home}}, nil
}

func (w *webClient) close() { w.transport.CloseIdleConnections() }

// RoundTrip decides on credentials for each hop. The standard client would
// follow a redirect with them to any port or subdomain.
func (w *webClient) RoundTrip(request *http.Request) (*http.Response, error) {
	if slices.ContainsFunc(w.trusted, func(home *url.URL) bool { return sameServer(home, request.URL) }) {
		request = request.Clone(request.Context())
		if token := strings.TrimSpace(w.credential.AccessToken); token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		} else if w.credential.Username != "" || w.credential.Password != "" {
			request.SetBasicAuth(w.credential.Username, w.credential.Password)
		}
	}
	return w.transport.RoundTrip(request)
}

// sameServer reports whether target is at home's server, or at its TLS port.
func sameServer(home, target *url.URL) bool {
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	same := home.Scheme == target.Scheme && port(home) == port(target)
	upgraded := home.Scheme == "http" && port(home) == "80" && target.Scheme == "https" && port(target) == "443"
	return strings.EqualFold(home.Hostname(), target.Hostname()) && (same || upgraded)
}

// get returns the body at address and its ETag, or errNotModified if header
// made the request conditional.
func (w *webClient) get(ctx context.Context, address *url.URL, limit int64, header http.Header) (body []byte, etag string, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("fetching %s: %w", display(address), err)
		}
	}()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), http.NoBody)
	if err != nil {
		return nil, "", withoutURL(err)
	}
	if header != nil {
		request.Header = header
	}
	request.Header.Set("User-Agent", userAgent)
	response, err := (&http.Client{Transport: w, CheckRedirect: checkRedirect}).Do(request)
	if err != nil {
		return nil, "", withoutURL(err)
	}
	defer func() { _ = response.Body.Close() }()
	switch code := response.StatusCode; {
	case code == http.StatusNotModified && header.Get("If-None-Match") != "":
		return nil, "", errNotModified
	case code != http.StatusOK:
		return nil, "", fmt.Errorf("the server answered %d %s", code, http.StatusText(code))
	case response.ContentLength > limit:
		return nil, "", tooLarge(limit)
	}
	body, err = readAtMost(response.Body, limit)
	return body, response.Header.Get("ETag"), err
}

func checkRedirect(request *http.Request, via []*http.Request) error {
	// The Referer would give the previous URL's query to the next server.
	request.Header.Del("Referer")
	switch {
	case len(via) > maxRedirects:
		return fmt.Errorf("more than %d redirects", maxRedirects)
	case via[len(via)-1].URL.Scheme == "https" && request.URL.Scheme != "https":
		return errors.New("refused a redirect from https to http")
	}
	return nil
}

func readAtMost(reader io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(reader, limit+1))
	if int64(len(data)) > limit {
		return nil, tooLarge(limit)
	}
	return data, err
}

func tooLarge(limit int64) error {
	return fmt.Errorf("the content exceeds the size limit of %d MiB", limit>>20)
}
