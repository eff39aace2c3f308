package fleetview

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/pause"
)

const (
	// settleTime gathers a burst of changes into one call.
	settleTime   = 200 * time.Millisecond
	probeTimeout = 10 * time.Second
	// watchSpan bounds each watch: the server checks rights only at its start, and a proxy may keep a dead one open.
	watchSpan = time.Minute
)

var errNowAllowed = errors.New("a kind that was forbidden may now be listed")

type change struct {
	table *table
	watch.Event
}

// Follow keeps the View current through watches. It calls changed at once and
// after each burst of changes; only changed may use the View meanwhile.
//
// It returns nil when ctx ends. Unlike an informer it returns an error when the
// server is lost, so that an old picture is never taken for a live one.
func (v *View) Follow(ctx context.Context, changed func() error) error {
	for {
		err := v.follow(ctx, changed)
		if apierrors.IsResourceExpired(err) || apierrors.IsGone(err) || errors.Is(err, errNowAllowed) {
			err = v.load(ctx)
		}
		select {
		case <-ctx.Done():
			return nil
		default:
			if err != nil {
				return err
			}
		}
	}
}

func (v *View) follow(ctx context.Context, changed func() error) error {
	group, ctx := errgroup.WithContext(ctx)
	changes := make(chan change)
	for _, t := range v.tables {
		if t.forbidden {
			group.Go(func() error { return v.awaitPermission(ctx, t.kind) })
		} else {
			group.Go(func() error { return v.explain(t.kind, v.watch(ctx, t, changes)) })
		}
	}
	group.Go(func() error { return applyChanges(ctx, changes, changed) })
	return group.Wait()
}

func (v *View) awaitPermission(ctx context.Context, k kind) error {
	for pause.For(ctx, watchSpan) {
		if v.probe(ctx, k) == nil {
			return errNowAllowed
		}
	}
	return ctx.Err()
}

func applyChanges(ctx context.Context, changes <-chan change, changed func() error) error {
	settled := time.After(0)
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case c := <-changes:
			if o := c.Object.(client.Object); c.Type == watch.Deleted {
				c.table.remove(o)
			} else {
				c.table.put(o)
			}
			if settled == nil {
				settled = time.After(settleTime)
			}
		case <-settled:
			settled = nil
			if err := changed(); err != nil {
				return err
			}
		}
	}
}

// watch resumes whenever the server closes the stream, and returns only with an error.
func (v *View) watch(ctx context.Context, t *table, changes chan<- change) error {
	pace := rate.NewLimiter(rate.Every(time.Second), 1)
	for {
		if err := pace.Wait(ctx); err != nil {
			return err
		}
		if err := v.watchOnce(ctx, t, changes); err != nil {
			return err
		}
		// client-go passes off a connection that is reset or times out as a watch that ended well.
		if err := v.probe(ctx, t.kind); err != nil {
			return err
		}
	}
}

// probe finds out whether the server answers.
func (v *View) probe(ctx context.Context, k kind) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	return v.client.List(ctx, k.newList(), k.options(v.scope), client.Limit(1))
}

func (v *View) watchOnce(ctx context.Context, t *table, changes chan<- change) error {
	options := t.options(v.scope)
	options.Raw = &metav1.ListOptions{ResourceVersion: t.resourceVersion, AllowWatchBookmarks: true, TimeoutSeconds: new(int64(watchSpan.Seconds()))}
	bounded, cancel := context.WithTimeout(ctx, watchSpan+probeTimeout)
	defer cancel()
	stream, err := v.client.Watch(bounded, t.newList(), options)
	if err != nil {
		return err
	}
	defer stream.Stop()
	for event := range stream.ResultChan() {
		if event.Type == watch.Error && bounded.Err() != nil {
			return ctx.Err()
		} else if event.Type == watch.Error {
			return apierrors.FromObject(event.Object)
		}
		t.resourceVersion = event.Object.(client.Object).GetResourceVersion()
		if event.Type == watch.Bookmark {
			continue
		}
		select {
		case changes <- change{table: t, Event: event}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
