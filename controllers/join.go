package controllers

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"

	"github.com/pennant-fleet/pennant/controllers/internal/issuer"
	"github.com/pennant-fleet/pennant/controllers/internal/joining"
	"github.com/pennant-fleet/pennant/internal/credential"
)

// DefaultAgentTokenDuration is the default of JoinOptions.AgentTokenDuration.
const DefaultAgentTokenDuration = issuer.DefaultTokenDuration

// JoinOptions configures how pull clusters join and stay joined.
type JoinOptions struct {
	// Address serves join URLs over TLS. Empty or "0" disables that.
	Address string
	// URL is how kubectl reaches Address.
	URL string
	// CertFile and KeyFile are read again when they change.
	CertFile, KeyFile string
	// AgentTokenDuration is how long the tokens last with which pull agents work.
	AgentTokenDuration time.Duration
}

func (o JoinOptions) enabled() bool { return o.Address != "" && o.Address != "0" }

func (o JoinOptions) validate() error {
	const longest = 30 * 24 * time.Hour
	if life := o.AgentTokenDuration; life != 0 && (life < credential.ShortestLife || life > longest) {
		return fmt.Errorf("--agent-token-duration must be between %s and %s, not %s", credential.ShortestLife, longest, life)
	}
	if !o.enabled() {
		if o.URL+o.CertFile+o.KeyFile != "" {
			return errors.New("--join-url, --join-tls-cert-file and --join-tls-key-file need --join-bind-address")
		}
		return nil
	}
	if o.URL == "" || o.CertFile == "" || o.KeyFile == "" {
		return errors.New("--join-bind-address needs --join-url, --join-tls-cert-file and --join-tls-key-file")
	}
	if public, err := url.Parse(o.URL); err != nil || public.Scheme != "https" || public.Host == "" ||
		public.User != nil || public.RawQuery+public.Fragment != "" {
		return errors.New("--join-url must be an https:// URL without a password, query or fragment")
	}
	return nil
}

func (h *hub) setUpIssuer(context.Context) error {
	return issuer.Setup(h.manager, h.live, issuer.Options{TokenDuration: h.Join.AgentTokenDuration, JoinURL: h.Join.URL, Tenure: h.tenure()})
}

// setUpJoin has every replica serve join URLs.
func (h *hub) setUpJoin(context.Context) error {
	if err := h.Join.validate(); err != nil {
		return err
	}
	if !h.Join.enabled() {
		return nil
	}
	certificate, err := certwatcher.New(h.Join.CertFile, h.Join.KeyFile)
	if err != nil {
		return fmt.Errorf("reading the join endpoint's certificate: %w", err)
	}
	return errors.Join(h.serve(certificate.Start), h.serve(func(ctx context.Context) error { return h.serveJoin(ctx, certificate) }))
}

func (h *hub) serveJoin(ctx context.Context, certificate *certwatcher.CertWatcher) error {
	public, err := url.Parse(h.Join.URL)
	if err != nil {
		return err
	}
	server := &http.Server{
		Addr:      h.Join.Address,
		Handler:   joining.WithPrefix(public.Path, joining.NewHandler(ctx, h.live, h.connection)),
		TLSConfig: &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: certificate.GetCertificate},
		// The endpoint may face the internet: no caller can hold a connection, or fill the log with failed handshakes.
		ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 10 * time.Second, MaxHeaderBytes: 16 << 10,
		ErrorLog: slog.NewLogLogger(logr.ToSlogHandler(h.Logger.V(1)), slog.LevelInfo),
	}
	h.Logger.Info("Serving join URLs", "address", h.Join.Address, "url", h.Join.URL)
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServeTLS("", "") }()
	select {
	case err := <-failed:
		return fmt.Errorf("serving join URLs: %w", err)
	case <-ctx.Done():
	}
	// A download that has used up its URL gets the time to finish.
	ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_ = server.Shutdown(ending)
	return server.Close()
}
