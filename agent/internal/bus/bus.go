// Package bus turns the CloudEvents of NATS and JetStream into state: for each
// EventSource, the latest event of each source and subject.
package bus

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/netguard"
)

// Bus is one cluster's connection to its message bus. It is idle while no watch asks for messages.
type Bus struct {
	changed func()
	network *netguard.Guard
	limits  limits
	// replan is signalled when other feeds may be wanted.
	replan signal

	mu      sync.Mutex
	watches map[string]*watch
	// restored is false until the stored events are known. Nothing is received before.
	restored bool
	// settings is nil until the Secret has been looked at.
	settings *settings
	feeds    []*feed
}

// New returns a Bus. changed is called, on any goroutine, when a Snapshot ought to be stored. It must not block.
// network, if set, limits which servers the cluster's Secret may name.
func New(network *netguard.Guard, changed func()) *Bus {
	return &Bus{changed: changed, network: network, limits: defaultLimits(), replan: newSignal(), watches: map[string]*watch{}}
}

// Set says which EventSources to receive for, and which of their events the hub is done with.
func (b *Bus) Set(specs assignment.Watches, spent assignment.Spent) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for name := range b.watches {
		if len(specs[name].MessagingMatchCriteria) == 0 {
			delete(b.watches, name)
		}
	}
	for name, spec := range specs {
		if len(spec.MessagingMatchCriteria) == 0 {
			continue
		}
		if b.watches[name] == nil {
			b.watches[name] = newWatch(b.limits)
		}
		b.watches[name].aim(spec.MessagingMatchCriteria)
		b.watches[name].spend(spent[name])
	}
	for _, f := range b.feeds {
		b.admitWaiting(f)
	}
	b.replan.send()
}

// Snapshot is what the Bus holds at one moment.
type Snapshot struct {
	// Events is keyed by assignment.MatchKey.
	Events map[string]*eventframework.Match
	// Warnings has an entry, empty if all is well, for each watch whose connections have been tried.
	Warnings map[string]string

	included []*delivery
}

// Snapshot returns the present state. The first call takes over the events of the stored observation.
func (b *Bus) Snapshot(stored *assignment.Observation) Snapshot {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.restored {
		for key, match := range stored.Entries().All() {
			if w := b.watches[assignment.WatchOf(key)]; w != nil && match.CloudEvent != nil {
				w.put(match)
			}
		}
		b.restored = true
		b.replan.send()
	}

	s := Snapshot{Events: map[string]*eventframework.Match{}, Warnings: map[string]string{}}
	for name, w := range b.watches {
		for _, e := range w.events {
			s.Events[assignment.MatchKey(name, e.match)] = e.match
		}
		if warning, known := b.warning(w); known {
			w.warning = &warning
		}
		if w.warning != nil {
			s.Warnings[name] = *w.warning
		}
	}
	for _, f := range b.feeds {
		for _, d := range f.pending {
			if d.admitted {
				s.included = append(s.included, d)
			}
		}
	}
	return s
}

// Stored acknowledges the JetStream messages that a Snapshot includes.
func (b *Bus) Stored(s Snapshot) {
	for _, d := range s.included {
		// If this is lost the message comes again, and its sequence shows that it is known.
		_ = d.origin.Ack()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, d := range s.included {
		d.acknowledged = true
	}
	for _, f := range b.feeds {
		f.pending = slices.DeleteFunc(f.pending, func(d *delivery) bool { return d.acknowledged })
		f.room.send()
	}
}

// warning says what keeps a watch from hearing all that it should, once that is known.
func (b *Bus) warning(w *watch) (text string, known bool) {
	if b.settings == nil || !w.planned {
		return "", false
	}
	problems := []string{b.settings.problem}
	heard := false
	for _, f := range b.feeds {
		if !f.serves(w) {
			continue
		}
		if !f.tried {
			return "", false
		}
		heard = true
		problems = append(problems, f.problem, f.congestion(w))
	}
	if !heard && len(b.settings.routes) > 0 {
		problems = append(problems, "no subject in messagingMatchCriteria matches a subject or stream of "+secretTitle)
	}
	problems = append(problems, w.incident)
	return strings.Join(slices.DeleteFunc(problems, func(p string) bool { return p == "" }), "; "), true
}

// Run keeps the connections that the watches need, until ctx ends.
func (b *Bus) Run(ctx context.Context, watcher *kube.Watcher) {
	var running sync.WaitGroup
	defer running.Wait()
	secret := &secretFollower{watcher: watcher, changed: b.replan.send}
	defer secret.close()
	for {
		var current *settings
		if b.wanted() {
			current = secret.read()
		} else {
			secret.close()
		}
		b.plan(ctx, current, &running)
		select {
		case <-ctx.Done():
			return
		case <-b.replan:
		}
	}
}

func (b *Bus) wanted() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.restored && len(b.watches) > 0
}

// plan starts and stops feeds. A stream that no watch listens to keeps its messages.
func (b *Bus) plan(ctx context.Context, current *settings, running *sync.WaitGroup) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var feeds []*feed
	if b.settings = current; current != nil {
		for _, r := range current.routes {
			if !b.listened(r) {
				continue
			}
			if at := slices.IndexFunc(b.feeds, func(f *feed) bool { return f.id == r.id }); at >= 0 {
				feeds = append(feeds, b.feeds[at])
			} else {
				feeds = append(feeds, b.start(ctx, r, running))
			}
		}
	}
	for _, f := range b.feeds {
		if !slices.Contains(feeds, f) {
			f.stop()
		}
	}
	b.feeds = feeds
	if current == nil {
		return
	}
	for _, w := range b.watches {
		w.planned = true
		// What came from a stream that is still in use may come again; see forgetSettled.
		w.forget(func(e *entry) bool {
			stream := e.match.CloudEvent.Stream
			return stream == "" || !slices.ContainsFunc(feeds, func(f *feed) bool { return f.stream == stream })
		})
	}
	b.changed()
}

func (b *Bus) listened(r route) bool {
	for _, w := range b.watches {
		if r.serves(w) {
			return true
		}
	}
	return false
}

// report has a watch tell of a lost message for a while. Further losses meanwhile cause no writes.
func (b *Bus) report(w *watch, incident string) {
	if w.incident != "" {
		return
	}
	w.incident = incident
	b.changed()
	time.AfterFunc(b.limits.incident, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		w.incident = ""
		b.changed()
	})
}

// signal coalesces any number of calls for attention into one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}
