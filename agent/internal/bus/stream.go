package bus

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/pennant-fleet/pennant/eventframework"
)

const (
	consumerName = "sveltos-agent"
	largestBatch = 64
	// fetchTime is how long one request for messages stays open.
	fetchTime = 30 * time.Second
	// Messages are kept in progress at a third of the consumer's patience, within these bounds.
	shortestRound = 50 * time.Millisecond
	longestRound  = 5 * time.Second
)

// consume receives from one stream until the connection or the consumer fails.
func (b *Bus) consume(ctx context.Context, f *feed) error {
	c, err := f.login.connect(ctx, b.network, nil)
	if err != nil {
		return err
	}
	defer c.close()
	consumer, err := findConsumer(c, f.stream)
	if err != nil {
		return err
	}
	b.settle(f, nil)

	session, stop := context.WithCancel(c.ctx)
	var tending sync.WaitGroup
	config := consumer.CachedInfo().Config
	round := min(max(config.AckWait/3, shortestRound), longestRound)
	tending.Go(func() { b.tend(session, f, consumer, round) })
	for err == nil {
		err = b.fetch(session, f, consumer, config)
	}
	stop()
	tending.Wait()
	b.handBack(f)
	if c.ctx.Err() != nil {
		return errConnectionLost
	}
	return err
}

func findConsumer(c *connection, stream string) (jetstream.Consumer, error) {
	js, err := jetstream.New(c.Conn)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(c.ctx, timeout)
	defer cancel()
	consumer, err := js.Consumer(ctx, stream, consumerName)
	switch {
	case errors.Is(err, jetstream.ErrStreamNotFound):
		return nil, errors.New("it does not exist")
	case errors.Is(err, jetstream.ErrConsumerNotFound):
		return nil, errors.New("it has no consumer " + consumerName)
	case errors.Is(err, jetstream.ErrNotPullConsumer):
		return nil, errors.New("its consumer " + consumerName + " is not a pull consumer")
	case err != nil && c.LastError() != nil:
		// A request that is not permitted gets no answer, and the reason comes separately.
		return nil, c.LastError()
	case err != nil:
		return nil, fmt.Errorf("looking for consumer %s: %w", consumerName, err)
	case consumer.CachedInfo().Config.AckPolicy != jetstream.AckExplicitPolicy:
		return nil, errors.New("its consumer " + consumerName + " needs the ack policy explicit, or messages could be lost")
	}
	return consumer, nil
}

// fetch asks for as many messages as there is room for.
func (b *Bus) fetch(ctx context.Context, f *feed, consumer jetstream.Consumer, config jetstream.ConsumerConfig) error {
	size := b.roomIn(f)
	if most := config.MaxRequestBatch; most > 0 {
		size = min(size, most)
	}
	if size <= 0 {
		select {
		case <-ctx.Done():
		case <-f.room:
		}
		return ctx.Err()
	}
	wait := fetchTime
	if most := config.MaxRequestExpires; most > 0 {
		wait = min(wait, most)
	}
	request, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	batch, err := consumer.Fetch(size, jetstream.FetchContext(request))
	if err != nil {
		return err
	}
	for message := range batch.Messages() {
		if err := b.take(f, message); err != nil {
			return err
		}
	}
	if request.Err() != nil {
		return ctx.Err()
	}
	return batch.Error()
}

func (b *Bus) roomIn(f *feed) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	var size int
	for _, d := range f.pending {
		size += len(d.match.CloudEvent.Body)
	}
	if size >= b.limits.bytes {
		return 0
	}
	return min(b.limits.pending-len(f.pending), largestBatch)
}

func (b *Bus) take(f *feed, origin jetstream.Msg) error {
	place, err := origin.Metadata()
	if err != nil {
		return err
	}
	message, err := eventframework.ParseMessage(origin.Data())
	if err != nil {
		b.reject(f, f.stream, fmt.Errorf("%w (sequence %d)", err, place.Sequence.Stream))
		return origin.Term()
	}
	d := &delivery{
		subscription: f.stream, message: message, match: message.Match(place.Timestamp, f.stream, place.Sequence.Stream),
		origin: origin, late: place.NumDelivered > 1,
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	f.pending = append(f.pending, d)
	b.admit(f, d)
	return nil
}

// handBack has the stream deliver at once, to whoever comes next, what was not stored.
func (b *Bus) handBack(f *feed) {
	b.mu.Lock()
	pending := f.pending
	f.pending = nil
	b.mu.Unlock()
	for _, d := range pending {
		// Without a connection, the consumer's timer does the same.
		_ = d.origin.Nak()
	}
}

// tend keeps pending messages from being delivered again, and lets spent events expire.
func (b *Bus) tend(ctx context.Context, f *feed, consumer jetstream.Consumer, round time.Duration) {
	ticker := time.NewTicker(round)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		b.mu.Lock()
		pending := slices.Clone(f.pending)
		b.mu.Unlock()
		for _, d := range pending {
			// Failing, the message comes again, and its sequence shows that it is known.
			_ = d.origin.InProgress()
		}
		b.forgetSettled(ctx, f, consumer)
	}
}

// forgetSettled drops a spent event once nothing before it can be delivered
// again. Until then it is what keeps an older Create from counting as news.
func (b *Bus) forgetSettled(ctx context.Context, f *feed, consumer jetstream.Consumer) {
	spent := b.spentOf(f.stream)
	if len(spent) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	info, err := consumer.Info(ctx)
	if err != nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, w := range b.watches {
		if w.forget(func(e *entry) bool {
			return spent[e] && (info.NumAckPending == 0 || e.match.CloudEvent.Sequence <= info.AckFloor.Stream)
		}) {
			b.changed()
		}
	}
}

func (b *Bus) spentOf(stream string) map[*entry]bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	spent := map[*entry]bool{}
	for _, w := range b.watches {
		if len(w.spent) == 0 {
			continue
		}
		for _, e := range w.events {
			if w.spent[e.version] && e.match.CloudEvent.Stream == stream {
				spent[e] = true
			}
		}
	}
	return spent
}
