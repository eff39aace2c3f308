package bus

import (
	"errors"
	"net"
	"strconv"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/natstest"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

func TestABurstAcrossSubjectsEndsWithItsLastEvent(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, nil)
	f := newFixture(t, libv1.MessagingMatchCriteria{Subject: `^(login|logout\.\*)$`}).configure(core(server, "login", "logout.*"))
	f.await("", "")
	// While the Bus cannot take them, more messages come than its queue holds.
	func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		for n := range inboxSize {
			must(t, server.Client.Publish("login", []byte(order("a", "in"))))
			must(t, server.Client.Publish("logout.eu", []byte(order("a", strconv.Itoa(n+1)))))
		}
		must(t, server.Client.Flush())
	}()
	f.await("a="+strconv.Itoa(inboxSize), "")
}

func TestAtItsLimitAWatchSaysForAWhileWhatItDropped(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, nil)
	f := newFixture(t, libv1.MessagingMatchCriteria{}, func(l *limits) { l.identities = 1 }).configure(core(server, "orders"))
	f.await("", "")
	server.Send("orders", order("a", "1"), order("b", "1"), order("a", "2"))
	f.await("a=2", "a message of NATS subject orders was dropped: the EventSource is at its limit of 1 identities")
	f.spend("a")
	server.Send("orders", order("b", "2"))
	f.await("b=2", "dropped")

	brief := newFixture(t, libv1.MessagingMatchCriteria{}, func(l *limits) { l.incident = time.Millisecond }).configure(core(server, "brief"))
	brief.await("", "")
	server.Send("brief", "junk", order("a", "1"))
	brief.await("a=1", "")
}

func TestTheBusReconnectsAndLeavesWithItsLastWatch(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, nil)
	port := server.Addr().(*net.TCPAddr).Port
	f := newFixture(t, libv1.MessagingMatchCriteria{}).configure(core(server, "orders"))
	f.await("", "")
	server.Send("orders", order("a", "1"))
	f.await("a=1", "")
	server.Stop()
	f.await("a=1", "NATS: cannot connect: connect: connection refused")

	server = natstest.Start(t, &natsserver.Options{Port: port})
	f.await("a=1", "")
	server.Send("orders", order("a", "2"))
	f.await("a=2", "")

	f.Set(nil, nil)
	f.plan(t.Context(), f.settings, &f.running)
	sandboxtest.Eventually(t, "the connection to end", func() error {
		if server.NumClients() > 1 {
			return errors.New("the server still has it")
		}
		return nil
	})
	if events := describe(f.Snapshot(nil)); events != "" {
		t.Errorf("without a watch, the Bus holds %q", events)
	}
}
