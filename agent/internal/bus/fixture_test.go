package bus

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/natstest"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

// fixture is a Bus with one watch, shop, that is handed its settings without a Secret.
type fixture struct {
	*Bus
	t        *testing.T
	specs    assignment.Watches
	settings *settings
	running  sync.WaitGroup
}

func newFixture(t *testing.T, criterion libv1.MessagingMatchCriteria, adjust ...func(*limits)) *fixture {
	f := &fixture{Bus: New(nil, func() {}), t: t, specs: assignment.Watches{"shop": listeningFor(criterion)}}
	for _, change := range adjust {
		change(&f.limits)
	}
	t.Cleanup(f.running.Wait)
	f.Set(f.specs, nil)
	f.Snapshot(nil)
	return f
}

func listeningFor(criteria ...libv1.MessagingMatchCriteria) assignment.Watch {
	return assignment.Watch{EventSourceSpec: libv1.EventSourceSpec{MessagingMatchCriteria: criteria}}
}

func (f *fixture) configure(transports ...string) *fixture {
	f.settings = parseSettings([]byte("{" + strings.Join(transports, ",") + "}"))
	f.plan(f.t.Context(), f.settings, &f.running)
	return f
}

// spend says that the hub is done with the latest event of a subject.
func (f *fixture) spend(subject string) {
	for _, match := range f.Snapshot(nil).Events {
		if match.Name == subject {
			f.Set(f.specs, assignment.Spent{"shop": {match.CloudEvent.Version()}})
		}
	}
	f.plan(f.t.Context(), f.settings, &f.running)
}

// await waits for events, as "subject=value ...", and for a warning that contains that text or is empty like it.
func (f *fixture) await(events, warning string) (s Snapshot) {
	f.t.Helper()
	sandboxtest.Eventually(f.t, fmt.Sprintf("events %q and warning %q", events, warning), func() error {
		s = f.Snapshot(nil)
		got, known := s.Warnings["shop"]
		if held := describe(s); held != events || !known || !strings.Contains(got, warning) || (got == "") != (warning == "") {
			return fmt.Errorf("got %q and %q", held, got)
		}
		return nil
	})
	return s
}

// awaitProgress stores all that is heard until the consumer is that far.
func (f *fixture) awaitProgress(server *natstest.Server, unacknowledged, undelivered int) {
	f.t.Helper()
	sandboxtest.Eventually(f.t, "the consumer's progress", func() error {
		f.Stored(f.Snapshot(nil))
		return server.Progress("orders", unacknowledged, undelivered)
	})
}

func describe(s Snapshot) string {
	var events []string
	for _, match := range s.Events {
		var body struct{ Data struct{ Value string } }
		if err := json.Unmarshal(match.CloudEvent.Body, &body); err != nil {
			return err.Error()
		}
		events = append(events, match.Name+"="+body.Data.Value)
	}
	slices.Sort(events)
	return strings.Join(events, " ")
}

func order(subject, value string) string { return natstest.Event("order", subject, value) }

func core(s *natstest.Server, subjects ...string) string {
	return natstest.Transport("nats", s.ClientURL(), "{}", subjects...)
}

func streams(s *natstest.Server, names ...string) string {
	return natstest.Transport("jetstream", s.ClientURL(), "{}", names...)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
