package registration

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"
)

const (
	probeTimeout = 10 * time.Second
	maxAnswer    = 64 << 10
)

// probes sums up the probes of one link.
type probes struct {
	version     string
	lastSuccess time.Time
	// failures counts the failed probes since the last success, and cause is the latest.
	failures int32
	cause    string
	// unauthorized is true if the latest probe had its credentials rejected.
	unauthorized bool
}

// record returns true if the result can change the verdict.
func (p *probes) record(version string, err error, now time.Time) bool {
	if err != nil {
		p.failures++
		p.cause, p.unauthorized = err.Error(), unauthorized(err)
		return true
	}
	changed := p.failures > 0 || p.version != version
	*p = probes{version: version, lastSuccess: now}
	return changed
}

func (p *probes) verdict(threshold int32) contact {
	found := contact{version: p.version, cause: p.cause, last: p.lastSuccess}
	switch {
	case p.failures >= threshold:
		found.state = lost
	case p.failures > 0:
		found.state = doubtful
	case p.version != "":
		found.state = reached
	}
	return found
}

// prober asks an API server for its version, or for a token. Its errors end up in status, so
// they are the same for the same fault and never repeat what the server sent.
type prober struct {
	// transport is used without a client, which would follow a redirect with the token.
	transport http.RoundTripper
	url       *url.URL
}

func newProber(config *rest.Config) (*prober, error) {
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	return &prober{transport: transport, url: server}, nil
}

func (p *prober) version(ctx context.Context) (string, error) {
	var info version.Info
	if err := p.call(ctx, http.MethodGet, "version", nil, &info); err != nil {
		return "", err
	}
	if info.GitVersion == "" {
		return "", p.stranger()
	}
	return info.GitVersion, nil
}

// post creates object, and fills it with the answer.
func (p *prober) post(ctx context.Context, path string, object any) error {
	body, err := json.Marshal(object)
	if err != nil {
		return err
	}
	return p.call(ctx, http.MethodPost, path, body, object)
}

func (p *prober) call(ctx context.Context, method, path string, body []byte, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, p.url.JoinPath(path).String(), bytes.NewReader(body))
	if err != nil {
		return p.failure(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := p.transport.RoundTrip(request)
	if err != nil {
		return p.failure(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusCreated {
		return refusal{host: p.url.Host, code: response.StatusCode}
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return p.failure(err)
	}
	if json.Unmarshal(text, answer) != nil {
		return p.stranger()
	}
	return nil
}

func (p *prober) stranger() error {
	return fmt.Errorf("%s does not answer like a Kubernetes API server", p.url.Host)
}

// refusal is an answer that is no success.
type refusal struct {
	host string
	code int
}

func (r refusal) Error() string {
	return fmt.Sprintf("%s answered %d %s", r.host, r.code, http.StatusText(r.code))
}

func unauthorized(err error) bool {
	refused, answered := errors.AsType[refusal](err)
	return answered && refused.code == http.StatusUnauthorized
}

func (p *prober) failure(err error) error {
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return fmt.Errorf("%s did not answer within %s", p.url.Host, probeTimeout)
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Errorf("%s cannot be resolved", lookup.Name)
	}
	// The full text of an OpError has the local port, which differs each time.
	if operation, ok := errors.AsType[*net.OpError](err); ok {
		err = operation.Err
	}
	// That of a certificate's error has the current time.
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return fmt.Errorf("the certificate of %s has expired or is not yet valid", p.url.Host)
	}
	return fmt.Errorf("%s: %w", p.url.Host, err)
}
