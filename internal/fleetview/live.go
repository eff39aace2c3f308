package fleetview

import (
	"context"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/pause"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

const (
	// pulsePeriod is how often the server is asked for a sign of life, since a silent watch may be a dead one.
	pulsePeriod = 10 * time.Second
	// rereadPeriod is for a user who may list but not watch.
	rereadPeriod = 30 * time.Second

	firstRetry = time.Second
	lastRetry  = 16 * time.Second
)

// Live is a fleet that watches keep current, for any number of readers.
type Live struct {
	view *View
	// direct reads whatever is not watched.
	direct client.WithWatch
	// fellBack is true if the View's namespace is not the user's choice.
	fellBack bool

	mu       sync.Mutex
	snapshot *Snapshot
	link     Link
}

// Link says whether a Snapshot can be taken for the present.
type Link struct {
	// Version changes with every change of the fleet or of the Link.
	Version uint64
	// Lost, if set, is why the management cluster has not been heard since Since.
	Lost  string
	Since time.Time
	// Polled is true if the user may not watch, so that the fleet is only read now and then.
	Polled bool
}

// Connect reads the fleet in a namespace. If that is empty it reads all namespaces, or else, if that is forbidden, fallback.
func Connect(ctx context.Context, config *rest.Config, namespace, fallback string) (*Live, error) {
	view, err := newView(config, Scope{Namespace: namespace}, liveKinds())
	if err != nil {
		return nil, err
	}
	l := &Live{view: view}
	if err = view.load(ctx); apierrors.IsForbidden(err) && namespace == "" && fallback != "" {
		view.scope.Namespace, l.fellBack = fallback, true
		if err = view.load(ctx); apierrors.IsForbidden(err) {
			return nil, fmt.Errorf("you may list SveltosClusters neither in all namespaces nor in %q; name a namespace of yours with -n", fallback)
		}
	}
	if err != nil {
		return nil, err
	}
	// Discovery ignores contexts.
	bounded := rest.CopyConfig(config)
	bounded.Timeout = pageTimeout
	if l.direct, err = client.NewWithWatch(bounded, client.Options{Scheme: scheme.New()}); err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", config.Host, err)
	}
	l.publish()
	return l, nil
}

// Now returns the latest Snapshot, and how it stands with the connection.
func (l *Live) Now() (*Snapshot, Link) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.snapshot, l.link
}

// Run keeps the fleet current until ctx ends. It outlasts any outage.
func (l *Live) Run(ctx context.Context) {
	for delay := firstRetry; ; delay = min(2*delay, lastRetry) {
		started := time.Now()
		err := l.follow(ctx)
		// Each attempt lists the whole fleet, so watches that keep failing at once must not bring one every second.
		if time.Since(started) > lastRetry {
			delay = firstRetry
		}
		if apierrors.IsForbidden(err) {
			l.amend(func(link *Link) { link.Polled = true })
			delay = rereadPeriod
		} else {
			l.amend(func(link *Link) { link.note(err) })
		}
		for ; ; delay = min(2*delay, lastRetry) {
			if !pause.For(ctx, delay) {
				return
			}
			if err = l.view.load(ctx); err == nil {
				break
			}
			l.amend(func(link *Link) { link.note(err) })
		}
		l.publish()
		l.amend(func(link *Link) { link.note(nil) })
	}
}

func (l *Live) follow(ctx context.Context) error {
	var pulse sync.WaitGroup
	defer pulse.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	pulse.Go(func() {
		for clusters := l.view.kinds[0]; pause.For(ctx, pulsePeriod); {
			err := l.view.probe(ctx, clusters)
			if err != nil {
				err = l.view.explain(clusters, err)
			}
			// Only a watch that has lasted this long shows that watching is allowed.
			if ctx.Err() == nil {
				l.amend(func(link *Link) { link.note(err); link.Polled = false })
			}
		}
	})
	return l.view.Follow(ctx, func() error {
		l.publish()
		return nil
	})
}

func (l *Live) publish() {
	snapshot := newSnapshot(l.view, l.direct, l.fellBack)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.snapshot = snapshot
	l.link.Version++
}

func (l *Live) amend(change func(*Link)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.link
	if change(&l.link); l.link != before {
		l.link.Version++
	}
}

func (link *Link) note(err error) {
	switch {
	case err == nil:
		link.Lost, link.Since = "", time.Time{}
	case link.Lost == "":
		link.Lost, link.Since = err.Error(), time.Now()
	default:
		link.Lost = err.Error()
	}
}
