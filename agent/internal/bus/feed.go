package bus

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/pause"
)

// feed keeps one route connected. The Bus's mutex guards what changes.
type feed struct {
	route
	stop context.CancelFunc
	// room is signalled when pending has become shorter.
	room signal

	// tried is true once there has been a connection or a failure, and problem then says what is wrong.
	tried   bool
	problem string
	// pending are the JetStream messages that await their acknowledgement, oldest first.
	pending []*delivery
}

// delivery is a valid message.
type delivery struct {
	subscription string
	message      *eventframework.Message
	match        *eventframework.Match

	// The rest is for JetStream.
	origin jetstream.Msg
	// late is true of a message that was delivered before, or has had to wait.
	late bool
	// admitted is true once every watch that selects it holds it, or a later event.
	admitted, acknowledged bool
}

func (b *Bus) start(ctx context.Context, r route, running *sync.WaitGroup) *feed {
	f := &feed{route: r, room: newSignal()}
	ctx, f.stop = context.WithCancel(ctx)
	session := b.subscribe
	if r.stream != "" {
		session = b.consume
	}
	running.Go(func() {
		for pauses := hublink.Backoff(); ; {
			started := time.Now()
			err := session(ctx, f)
			if ctx.Err() != nil {
				return
			}
			b.settle(f, err)
			if time.Since(started) > time.Minute {
				pauses = hublink.Backoff()
			}
			if !pause.For(ctx, pauses.Step()) {
				return
			}
		}
	})
	return f
}

// settle records that a feed works, or why it does not.
func (b *Bus) settle(f *feed, err error) {
	var problem string
	if err != nil {
		problem = fmt.Sprintf("%s: %s", f, f.login.explain(err))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !f.tried || f.problem != problem {
		f.tried, f.problem = true, problem
		b.changed()
	}
}

// reject tells those who listen to a subscription that one of its messages was of no use.
func (b *Bus) reject(f *feed, subscription string, reason error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, w := range b.watches {
		if w.criteria.Listens(subscription) {
			b.report(w, fmt.Sprintf("%s was dropped: %v", f.aMessageOf(subscription), reason))
		}
	}
}

// admitWaiting offers the watches what they had no room for.
func (b *Bus) admitWaiting(f *feed) {
	for _, d := range f.pending {
		if !d.admitted {
			b.admit(f, d)
		}
	}
}

// admit offers a JetStream message to the watches. While nobody listens to its stream, it is left for whoever will.
func (b *Bus) admit(f *feed, d *delivery) {
	d.admitted = b.listened(f.route)
	for _, w := range b.watches {
		// Criteria that have never compiled are no "no match": the message stays in its stream.
		if w.criteria == nil || (w.selects(d) && w.offer(d) != "") {
			d.admitted = false
		}
	}
	d.late = true
	b.changed()
}

// congestion names the limit for which a watch leaves messages waiting.
func (f *feed) congestion(w *watch) string {
	for _, d := range f.pending {
		if d.admitted || !w.selects(d) {
			continue
		}
		if limit := w.obstacle(d); limit != "" {
			return fmt.Sprintf("%s: messages wait, because the EventSource is at %s", f, limit)
		}
	}
	return ""
}
