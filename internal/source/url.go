package source

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/pennant-fleet/pennant/internal/wording"
)

var (
	urlUser  = regexp.MustCompile(`://[^/\s"]*@`)
	urlQuery = regexp.MustCompile(`(://[^\s"?]*)\?[^\s"]*`)
	// The local port differs on every attempt, and would make each failure news.
	localAddress = regexp.MustCompile(`((?:tcp|udp)[46]? )\S+->`)
)

// parseURL accepts an absolute URL with one of the schemes.
func parseURL(text string, schemes ...string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil:
		// Where a URL cannot be parsed, its password cannot be found and hidden.
		return nil, errors.New("the URL is malformed")
	case !slices.Contains(schemes, address.Scheme) || address.Host == "":
		return nil, fmt.Errorf("the URL must start with %s://, followed by a host", strings.Join(schemes, ":// or "))
	}
	return address, nil
}

// display spells a URL without the parts that can hold credentials.
func display(address *url.URL) string {
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

// withoutURL strips the URL that net/http puts before a cause.
func withoutURL(err error) error {
	if wrapper := (*url.Error)(nil); errors.As(err, &wrapper) {
		return wrapper.Err
	}
	return err
}

// redact makes an error fit for a status, whichever library spelled the URLs in
// it. The chain is dropped, since its links hold the original text.
func redact(err error) error {
	if err == nil {
		return nil
	}
	const maxLength = 1000
	text := urlUser.ReplaceAllString(err.Error(), "://")
	text = urlQuery.ReplaceAllString(text, "$1")
	text = localAddress.ReplaceAllString(text, "$1")
	return errors.New(wording.Shorten(text, maxLength))
}
