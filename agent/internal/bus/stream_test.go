package bus

import (
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/natstest"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

func TestAMessageIsInProgressUntilASnapshotWithItIsStored(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, nil)
	server.Consume("orders", jetstream.ConsumerConfig{AckWait: 3 * time.Second})
	replies, err := server.Client.SubscribeSync("$JS.ACK.>")
	must(t, err)
	server.Append("orders", order("a", "1"))
	f := newFixture(t, libv1.MessagingMatchCriteria{}).configure(streams(server, "orders"))
	first := f.await("a=1", "")
	reply, err := replies.NextMsg(time.Minute)
	must(t, err)
	if string(reply.Data) != "+WPI" {
		t.Fatalf("before it was stored, the message was answered with %q", reply.Data)
	}

	server.Append("orders", order("b", "1"))
	f.await("a=1 b=1", "")
	f.Stored(first)
	sandboxtest.Eventually(t, "only the first to be acknowledged", func() error { return server.Progress("orders", 1, 0) })
	f.awaitProgress(server, 0, 0)
}

func TestWhatWasNotStoredGoesToTheNextAgentAtOnce(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, nil)
	server.Consume("orders", jetstream.ConsumerConfig{AckWait: time.Hour})
	server.Append("orders", order("a", "1"))
	for range 2 {
		f := newFixture(t, libv1.MessagingMatchCriteria{}).configure(streams(server, "orders"))
		f.await("a=1", "")
		f.plan(t.Context(), nil, &f.running)
		f.running.Wait()
	}
}

func TestASpentEventStaysWhileAnOlderOneCanComeAgain(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, nil)
	consumer := server.Consume("orders", jetstream.ConsumerConfig{AckWait: time.Hour})
	server.Append("orders", order("a", "created"), order("a", "deleted"))
	// An agent took the first message, and crashed.
	lost, err := consumer.Next()
	must(t, err)
	f := newFixture(t, libv1.MessagingMatchCriteria{}).configure(streams(server, "orders"))
	f.await("a=deleted", "")
	f.awaitProgress(server, 1, 0)
	f.spend("a")
	f.forgetSettled(t.Context(), f.feeds[0], consumer)
	f.await("a=deleted", "")

	must(t, lost.Nak())
	f.awaitProgress(server, 0, 0)
	f.forgetSettled(t.Context(), f.feeds[0], consumer)
	f.await("", "")
}

func TestAtItsLimitAWatchLeavesNewIdentitiesInTheStream(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, nil)
	server.Consume("orders", jetstream.ConsumerConfig{})
	server.Append("orders", order("a", "1"), order("b", "1"), order("a", "2"), order("b", "2"), order("c", "1"), order("d", "1"))
	f := newFixture(t, libv1.MessagingMatchCriteria{}, func(l *limits) { l.identities, l.pending = 1, 3 }).configure(streams(server, "orders"))
	f.awaitProgress(server, 3, 1)
	f.await("a=2", "JetStream stream orders: messages wait, because the EventSource is at its limit of 1 identities")

	f.spend("a")
	f.awaitProgress(server, 2, 0)
	if got := describe(f.Snapshot(nil)); got != "a=2 b=2" && got != "b=2" {
		t.Errorf("the watch holds %q", got)
	}
}

func TestUselessMessagesLeaveTheStreamAndOtherStreamsAreLeftAlone(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, nil)
	for _, stream := range []string{"orders", "refunds"} {
		server.Consume(stream, jetstream.ConsumerConfig{})
		server.Append(stream, "junk", natstest.Event("other", "a", "1"), order("b", "1"))
	}
	f := newFixture(t, libv1.MessagingMatchCriteria{Subject: "orders", CloudEventType: "order"}).configure(streams(server, "orders", "refunds"))
	f.awaitProgress(server, 0, 0)
	f.await("b=1", "a message of JetStream stream orders was dropped: it is not a JSON object, as a CloudEvent in structured mode is (sequence 1)")
	must(t, server.Progress("refunds", 0, 3))
}

func TestAConsumerThatIsDeletedIsReportedAndFoundAgain(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, nil)
	server.Consume("orders", jetstream.ConsumerConfig{})
	server.Append("orders", order("a", "1"), order("a", "2"))
	f := newFixture(t, libv1.MessagingMatchCriteria{}).configure(streams(server, "orders"))
	f.awaitProgress(server, 0, 0)
	must(t, server.JetStream.DeleteStream(t.Context(), "orders"))
	f.await("a=2", "JetStream stream orders: it does not exist")

	server.Consume("orders", jetstream.ConsumerConfig{})
	server.Append("orders", order("a", "3"))
	f.await("a=3", "")
}
