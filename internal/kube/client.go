// Package kube reaches one cluster whose kinds are not known in advance. It
// discovers kinds when they are first asked for and shares watches among their
// subscribers, so that a cluster in which nothing is watched costs almost nothing.
package kube

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
)

const defaultTimeout = 30 * time.Second

// Client is the connection to one cluster. Every request but a watch has a
// time limit, and so has the wait for a watch to begin.
type Client struct {
	Dynamic  dynamic.Interface
	Metadata metadata.Interface
	// REST has no group or version; give its requests an AbsPath.
	REST rest.Interface
	HTTP *http.Client
	// Config builds further clients with the same limits.
	Config *rest.Config
	// Pacer is for callers that may have any number of requests to make.
	Pacer *Pacer

	*discovery
}

// NewClient returns a client without contacting the cluster. config.Timeout
// (default 30s) is the time limit; it does not cut watches short. Unless
// config sets a rate, throttling is left to the API server.
func NewClient(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.WarningHandler, config.WarningHandlerWithContext = rest.NoWarnings{}, rest.NoWarnings{}
	config.QPS = cmp.Or(config.QPS, -1)
	config.UserAgent = cmp.Or(config.UserAgent, rest.DefaultKubernetesUserAgent())
	timeout := cmp.Or(config.Timeout, defaultTimeout)
	config.Timeout = 0
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return &deadlineTransport{next: next, timeout: timeout}
	})

	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("configure the connection to %s: %w", config.Host, err)
	}
	client, err := clientOn(config, httpClient)
	if err != nil {
		return nil, err
	}
	client.Pacer = NewPacer()
	client.discovery = &discovery{api: client.REST, kinds: map[schema.GroupVersion]map[string]Resource{}}
	return client, nil
}

// As returns a client that impersonates user, on the same connection. The empty user is c's own.
func (c *Client) As(user string) *Client {
	if user == "" {
		return c
	}
	config, httpClient := rest.CopyConfig(c.Config), *c.HTTP
	config.Impersonate = rest.ImpersonationConfig{UserName: user}
	httpClient.Transport = transport.NewImpersonatingRoundTripper(transport.ImpersonationConfig{UserName: user}, c.HTTP.Transport)
	client, err := clientOn(config, &httpClient)
	if err != nil {
		panic(fmt.Sprintf("a configuration that gave one client gives no second: %v", err))
	}
	client.Pacer, client.discovery = c.Pacer, c.discovery
	return client
}

func clientOn(config *rest.Config, httpClient *http.Client) (*Client, error) {
	unversioned := dynamic.ConfigFor(config)
	unversioned.GroupVersion = nil
	restClient, err := rest.UnversionedRESTClientForConfigAndClient(unversioned, httpClient)
	if err != nil {
		return nil, fmt.Errorf("configure the client for %s: %w", config.Host, err)
	}
	metadataClient, err := metadata.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, fmt.Errorf("configure the metadata client for %s: %w", config.Host, err)
	}
	return &Client{Dynamic: dynamic.New(restClient), Metadata: metadataClient, REST: restClient, HTTP: httpClient, Config: config}, nil
}
