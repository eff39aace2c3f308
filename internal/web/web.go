// Package web is the dashboard: read-only pages of a fleet, rendered on the
// server with the user's own credentials and served on loopback.
package web

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/fleetview"
	"github.com/pennant-fleet/pennant/internal/kube"
)

//go:embed assets templates
var files embed.FS

// Options configures a Dashboard. The zero value shows the whole fleet.
type Options struct {
	// Namespace confines it. FallbackNamespace does so only if the user may not see all.
	Namespace, FallbackNamespace string
	// Hub is what pages call the management cluster. The default is its address.
	Hub string
	// Compile is as on the hub.
	Compile compile.Options
}

// Dashboard shows one fleet.
type Dashboard struct {
	options   Options
	live      *fleetview.Live
	templates *template.Template
	// run tells this process's ETags from those of an earlier one on the same port.
	run string
	// compiling admits one request for Helm values at a time.
	compiling chan struct{}
}

// New reads the fleet, and fails if it cannot.
func New(ctx context.Context, config *rest.Config, options Options) (*Dashboard, error) {
	templates, err := template.New("").Funcs(functions()).ParseFS(files, "templates/*.html")
	if err != nil {
		return nil, fmt.Errorf("parsing the dashboard's templates: %w", err)
	}
	live, err := fleetview.Connect(ctx, kube.ReadOnly(config, "the dashboard only reads"), options.Namespace, options.FallbackNamespace)
	if err != nil {
		return nil, err
	}
	if options.Hub == "" {
		options.Hub = config.Host
	}
	return &Dashboard{options: options, live: live, templates: templates, run: rand.Text(), compiling: make(chan struct{}, 1)}, nil
}

// Serve follows the fleet and answers requests until ctx ends. It closes the listener.
func (d *Dashboard) Serve(ctx context.Context, listener net.Listener) error {
	var following sync.WaitGroup
	defer following.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	following.Go(func() { d.live.Run(ctx) })

	server := &http.Server{
		Handler: d.handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("serving the dashboard: %w", err)
	}
	return nil
}

func (d *Dashboard) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/{$}", d.serve("fleet", fleetPage))
	mux.Handle("/clusters/{namespace}/{name}", d.serve("cluster", d.clusterPage))
	mux.Handle("/clusters/{namespace}/{name}/values", d.serve("values", d.valuesPage))
	mux.Handle("/profiles", d.serve("profiles", profilesPage))
	mux.Handle("/profiles/{kind}/{name}", d.serve("profile", profilePage))
	mux.Handle("/profiles/{kind}/{namespace}/{name}", d.serve("profile", profilePage))
	mux.Handle("/events", d.serve("events", eventsPage))
	mux.Handle("/assets/{file}", http.FileServerFS(files))
	mux.Handle("/", d.serve("problem", func(*request) (any, error) { return nil, notFound("There is no such page.") }))
	return guard(mux)
}
