package bus

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/pennant-fleet/pennant/eventframework"
)

const (
	// The socket is read only while fewer than backlog messages wait, and one read yields fewer than inboxSize.
	backlog   = 16
	inboxSize = 4096
)

// subscribe receives from core NATS until the connection ends. All subjects
// share it and one queue, so that their messages keep their order.
func (b *Bus) subscribe(ctx context.Context, f *feed) error {
	inbox, taken := make(chan *nats.Msg, inboxSize), newSignal()
	c, err := f.login.connect(ctx, b.network, func(ctx context.Context) {
		for len(inbox) >= backlog && ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-taken:
			}
		}
	})
	if err != nil {
		return err
	}
	var receiving sync.WaitGroup
	defer receiving.Wait()
	defer c.close()
	receiving.Go(func() {
		for c.ctx.Err() == nil || len(inbox) > 0 {
			select {
			case <-c.ctx.Done():
			case message := <-inbox:
				taken.send()
				b.hear(f, message.Sub.Subject, message.Data)
			}
		}
	})

	for _, subject := range f.subjects {
		if _, err := c.ChanSubscribe(subject, inbox); err != nil {
			return fmt.Errorf("subject %s: %w", subject, err)
		}
	}
	if err := c.FlushTimeout(timeout); err != nil {
		return err
	}
	// A subject that the login may not read leaves the others working.
	b.settle(f, c.LastError())
	<-c.ctx.Done()
	return errConnectionLost
}

func (b *Bus) hear(f *feed, subscription string, data []byte) {
	message, err := eventframework.ParseMessage(data)
	if err != nil {
		b.reject(f, subscription, err)
		return
	}
	d := &delivery{subscription: subscription, message: message, match: message.Match(time.Now(), "", 0)}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, w := range b.watches {
		if !w.selects(d) {
			continue
		}
		if limit := w.offer(d); limit != "" {
			b.report(w, f.aMessageOf(subscription)+" was dropped: the EventSource is at "+limit)
		} else {
			b.changed()
		}
	}
}
