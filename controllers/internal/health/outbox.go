package health

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pennant-fleet/pennant/controllers/internal/notify"
	"github.com/pennant-fleet/pennant/internal/pause"
)

const (
	// gather is the wait before each look at the board, so that what happens together is told together.
	gather = time.Second
	// The gap between messages grows while news keeps coming. The longest stays within every provider's hourly limit.
	firstGap   = time.Second
	longestGap = time.Minute
	gapGrowth  = 4

	maxAttempts    = 8
	firstBackoff   = 2 * time.Second
	longestBackoff = 10 * time.Minute
	backoffGrowth  = 3

	// storeRetry is the wait after the hub's own API server has failed, and storeTimeout the wait for it.
	storeRetry   = 10 * time.Second
	storeTimeout = 10 * time.Second
)

// recipient is the world outside an outbox.
type recipient interface {
	// sender fails if the notification's Secret is missing or faulty.
	sender(ctx context.Context) (notify.Sender, error)
	load(ctx context.Context) (record, error)
	store(ctx context.Context, told record) error
}

// standing is what status says of an outbox.
type standing struct {
	told    record
	failure string
}

// outbox keeps one recipient up to date with a board. It queues nothing: each
// message is the difference between the board and what the recipient was told.
// It runs on its own, so a slow provider holds up nobody else.
type outbox struct {
	board     *board
	recipient recipient
	// changed is called when standing has.
	changed func()

	bell         chan struct{}
	reconfigured atomic.Bool
	// standing is nil until the record has been looked for.
	standing atomic.Pointer[standing]

	// Only for run.
	told            record
	loaded, unsaved bool
	// failure is that of the last attempt.
	failure  string
	attempts int
	// abandoned is the news that was given up on.
	abandoned       []change
	gap             time.Duration
	last, notBefore time.Time
}

// newOutbox is given the failure that status shows, which stands until the outbox knows better.
func newOutbox(b *board, to recipient, failure string, changed func()) *outbox {
	return &outbox{board: b, recipient: to, failure: failure, changed: changed, bell: make(chan struct{}, 1)}
}

// ring says that the board has changed.
func (o *outbox) ring() {
	select {
	case o.bell <- struct{}{}:
	default:
	}
}

// reconfigure says that the recipient's Secret has changed.
func (o *outbox) reconfigure() {
	o.reconfigured.Store(true)
	o.ring()
}

func (o *outbox) run(ctx context.Context) {
	for {
		var alarm <-chan time.Time
		if later := o.step(ctx); !later.IsZero() {
			alarm = time.After(time.Until(later))
		}
		select {
		case <-ctx.Done():
		case <-o.bell:
		case <-alarm:
		}
		if !pause.For(ctx, gather) {
			return
		}
	}
}

// step does what is due, and returns when more will be.
func (o *outbox) step(ctx context.Context) (later time.Time) {
	if !o.loaded {
		told, err := o.recipient.load(ctx)
		if err != nil {
			o.publish(err.Error())
			return time.Now().Add(storeRetry)
		}
		o.told, o.loaded = told, true
	}
	if o.reconfigured.Swap(false) && o.failure != "" {
		o.attempts, o.abandoned, o.notBefore = 0, nil, time.Time{}
	}
	v := o.board.view()
	if v.complete && v.plan.invalid == nil {
		var shrunk bool
		o.told, shrunk = o.told.within(v)
		o.unsaved = o.unsaved || shrunk
	}

	send, err := o.recipient.sender(ctx)
	if err == nil {
		if o.standing.Load() == nil {
			// Status does not wait for a provider.
			o.publish(o.failure)
		}
		later = o.deliver(ctx, v, send)
	}
	if o.unsaved {
		if failed := o.save(ctx); failed != nil {
			err, later = failed, earlier(later, time.Now().Add(storeRetry))
		}
	}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		o.publish(err.Error())
	default:
		o.publish(o.failure)
	}
	return later
}

// save outlasts a shutdown, which would otherwise have the last message sent again.
func (o *outbox) save(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	err := o.recipient.store(ctx, o.told)
	o.unsaved = err != nil
	return err
}

func (o *outbox) publish(failure string) {
	o.standing.Store(&standing{told: o.told, failure: failure})
	o.changed()
}

func (o *outbox) deliver(ctx context.Context, v view, send notify.Sender) (later time.Time) {
	now := time.Now()
	changes, later := v.news(o.told, now)
	switch {
	case len(changes) == 0:
		if o.failure != "" && v.complete && !slices.ContainsFunc(v.rows, func(r *row) bool { return r.untold(o.told) }) {
			o.failure, o.attempts, o.abandoned = "", 0, nil
		}
		return later
	case sameNews(changes, o.abandoned):
		return later
	case now.Before(o.notBefore):
		return o.notBefore
	}

	err := send(ctx, compose(v.plan.object.Name, changes))
	o.pace(time.Now())
	if err != nil {
		o.fail(err, changes)
	} else {
		o.told, o.unsaved = o.told.with(changes), true
		o.failure, o.attempts, o.abandoned = "", 0, nil
	}
	return o.notBefore
}

func (o *outbox) pace(now time.Time) {
	if o.gap = min(o.gap*gapGrowth, longestGap); now.Sub(o.last) > 2*longestGap {
		o.gap = firstGap
	}
	o.last, o.notBefore = now, now.Add(o.gap)
}

func (o *outbox) fail(err error, changes []change) {
	failure := &notify.Failure{}
	errors.As(err, &failure)
	wait := firstBackoff
	for range o.attempts {
		wait = min(wait*backoffGrowth, longestBackoff)
	}
	switch o.attempts++; {
	case failure.Permanent:
		o.failure = "refused: " + err.Error()
	case o.attempts == maxAttempts:
		o.failure = fmt.Sprintf("gave up after %d attempts: %v", maxAttempts, err)
	default:
		o.failure = fmt.Sprintf("attempt %d of %d failed: %v", o.attempts, maxAttempts, err)
		o.notBefore = o.last.Add(max(wait, failure.RetryAfter))
		return
	}
	// The changes stay untold, and so go out with the next one.
	o.attempts, o.abandoned, o.notBefore = 0, changes, o.last.Add(max(o.gap, failure.RetryAfter))
}
