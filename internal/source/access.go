package source

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"slices"
	"time"

	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/pennant-fleet/pennant/internal/netguard"
)

const (
	connectTimeout  = 15 * time.Second
	responseTimeout = time.Minute
)

// transport returns connections for one fetch, after which the caller closes
// them. Fetches are minutes apart, so a pool would only hold sockets.
func (a Access) transport() (*netguard.Transport, error) {
	config, err := a.tlsConfig()
	if err != nil {
		return nil, err
	}
	return a.Guard.Transport(&http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig:       config,
		TLSHandshakeTimeout:   connectTimeout,
		ResponseHeaderTimeout: responseTimeout,
		IdleConnTimeout:       connectTimeout,
		ForceAttemptHTTP2:     true,
		// Some servers label a .tgz as gzip-encoded; decoding it would change
		// the bytes that the digest covers.
		DisableCompression: true,
	}), nil
}

func (a Access) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: a.InsecureSkipTLSVerify}
	if len(a.CA) > 0 {
		pool, err := x509.SystemCertPool()
		if err != nil {
			pool = x509.NewCertPool()
		}
		if !pool.AppendCertsFromPEM(a.CA) {
			return nil, errors.New("the CA holds no PEM certificate")
		}
		config.RootCAs = pool
	}
	if len(a.ClientCert) > 0 || len(a.ClientKey) > 0 {
		pair, err := tls.X509KeyPair(a.ClientCert, a.ClientKey)
		if err != nil {
			return nil, errors.New("the client certificate and key are not a matching PEM pair")
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// credential returns what to sign in with at host, which may be nothing.
func (a Access) credential(ctx context.Context, host string) (auth.Credential, error) {
	switch {
	case a.Token != "":
		return auth.Credential{AccessToken: a.Token}, nil
	case a.Username != "" || a.Password != "" || len(a.DockerConfig) == 0:
		return auth.Credential{Username: a.Username, Password: a.Password}, nil
	}
	store, err := credentials.NewMemoryStoreFromDockerConfig(a.DockerConfig)
	if err != nil {
		// The library's message can quote the credentials.
		return auth.EmptyCredential, errors.New("the Docker config is not valid JSON with an auths object of user:password entries")
	}
	names := []string{host}
	if dockerHub := []string{"index.docker.io", "docker.io", "registry-1.docker.io"}; slices.Contains(dockerHub, host) {
		names = dockerHub
	}
	for _, name := range names {
		if found, err := store.Get(ctx, name); err != nil || found != auth.EmptyCredential {
			return found, err
		}
	}
	return auth.EmptyCredential, nil
}
