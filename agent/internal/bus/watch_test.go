package bus

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

func deliveryOf(t *testing.T, text, stream string, sequence uint64, second int64) *delivery {
	message, err := eventframework.ParseMessage([]byte(text))
	must(t, err)
	return &delivery{message: message, match: message.Match(time.Unix(second, 0), stream, sequence), late: true}
}

func TestInAnyOrderOfDeliveryTheLastPublishedEventWins(t *testing.T) {
	published := []*delivery{
		deliveryOf(t, order("a", "1"), "logins", 8, 1),
		deliveryOf(t, order("a", "2"), "logouts", 1, 2),
		deliveryOf(t, order("a", "3"), "", 0, 3),
		deliveryOf(t, order("a", "4"), "logins", 9, 4),
		deliveryOf(t, order("a", "5"), "logins", 10, 4),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		w, latest := newWatch(defaultLimits()), 0
		for range 8 {
			n := random.IntN(len(published))
			// Core NATS delivers nothing late.
			if published[n].match.CloudEvent.Stream == "" && n < latest {
				continue
			}
			w.offer(published[n])
			latest = max(latest, n)
			want := published[latest].match
			if got := w.events[want.CloudEvent.Identity].match; got != want || w.count != 1 || w.bytes != len(want.CloudEvent.Body) {
				t.Fatalf("holding %s in %d bytes, want %s", got.CloudEvent.Body, w.bytes, want.CloudEvent.Body)
			}
		}
	}
}

func TestAtItsSizeLimitAWatchTakesOnlyEventsOfKnownIdentities(t *testing.T) {
	w := newWatch(limits{identities: 100, bytes: 1 << 20})
	offer := func(subject string, kib int) string {
		return w.offer(deliveryOf(t, order(subject, strings.Repeat("x", kib<<10)), "", 0, 1))
	}
	for _, subject := range strings.Fields("a b c d e") {
		if limit := offer(subject, 200); limit != "" {
			t.Fatalf("%s met %s", subject, limit)
		}
	}
	if limit := offer("f", 200); limit != "its limit of 1 MiB of events" {
		t.Errorf("a new identity met %q", limit)
	}
	if limit := offer("a", 250); limit != "" {
		t.Errorf("a known identity met %q", limit)
	}
}

func TestNothingIsReceivedBeforeTheStoredEventsAreRestored(t *testing.T) {
	match := deliveryOf(t, order("a", "1"), "orders", 1, 1).match
	stored, _, err := assignment.ObservationFormat().Prepare(t.Context(), assignment.ObservationHeader{},
		map[string]*eventframework.Match{assignment.MatchKey("shop", match): match, assignment.MatchKey("gone", match): match}, nil, nil)
	must(t, err)
	b := New(nil, func() {})
	b.Set(assignment.Watches{"shop": listeningFor(libv1.MessagingMatchCriteria{})}, nil)
	if b.wanted() {
		t.Error("the Bus would connect")
	}
	if got := describe(b.Snapshot(stored)); got != "a=1" || !b.wanted() {
		t.Errorf("the Bus holds %q; it would connect: %t", got, b.wanted())
	}
}
