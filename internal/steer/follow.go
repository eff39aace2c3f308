package steer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/pause"
	"github.com/pennant-fleet/pennant/internal/promotion"
)

// rewatchPause keeps a server that closes each watch at once from being flooded.
const rewatchPause = 500 * time.Millisecond

// Follow calls seen with the progress now and after each change, until it returns true.
func (t Target) Follow(ctx context.Context, seen func(*Progress) (done bool, err error)) error {
	for {
		if done, err := t.follow(ctx, seen); done || err != nil {
			return err
		}
		if !pause.For(ctx, rewatchPause) {
			return ctx.Err()
		}
	}
}

// follow returns false when the server ends a watch.
func (t Target) follow(ctx context.Context, seen func(*Progress) (bool, error)) (bool, error) {
	_, list := t.empty()
	own, err := t.Client.Watch(ctx, list, client.InNamespace(t.Namespace), client.MatchingFields{"metadata.name": t.Name})
	if err != nil {
		return false, fmt.Errorf("watching %s: %w", t.Ref, err)
	}
	defer own.Stop()
	var stages <-chan watch.Event
	if t.Kind == promotionKind {
		profiles, err := t.Client.Watch(ctx, &configv1.ClusterProfileList{}, client.MatchingLabels{promotion.NameLabel: names.LabelValue(t.Name)})
		if err != nil {
			return false, fmt.Errorf("watching the profiles of %s: %w", t.Ref, err)
		}
		defer profiles.Stop()
		stages = profiles.ResultChan()
	}

	for open := true; open; {
		progress, err := t.Read(ctx)
		if err != nil {
			return false, err
		}
		if done, err := seen(progress); done || err != nil {
			return true, err
		}
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case _, open = <-own.ResultChan():
		case _, open = <-stages:
		}
	}
	return false, nil
}

// answer returns the first progress that describes the target as it is.
func (t Target) answer(ctx context.Context) (progress *Progress, err error) {
	err = t.Follow(ctx, func(p *Progress) (bool, error) {
		progress = p
		return p.observed, nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the hub has not answered for %s; is it running? Any annotation that was set stays, and takes effect when it does", t.Ref)
	}
	return progress, err
}
