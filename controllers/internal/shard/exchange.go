package shard

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

// exchange carries bundles from the replicas that hold their origins to those that serve their executors.
type exchange struct {
	own     *writer[sharding.ExportsHeader, assignment.Bundle]
	sources map[string]*source
}

// source is one replica's exports, this one's included.
type source struct {
	*reader[sharding.ExportsHeader, assignment.Bundle]
	news     map[string]int64
	imported *paging.Document[sharding.ExportsHeader, assignment.Bundle]
}

func heldBy(plan *sharding.Plan, replica string) func(assignment.Cluster) bool {
	return func(id assignment.Cluster) bool { return plan.Holder(id) == replica }
}

// changeOver takes over the exports of the origins that a new plan gives to this replica. s is from the moment of the change.
func (r *Replica) changeOver(ctx context.Context, s snapshot, before, after *sharding.Plan) error {
	if !before.Includes(r.Member.ID) {
		if err := r.delivery.Seed(ctx); err != nil {
			return err
		}
	}
	// Without a survivor this is a restart, perhaps from a backup, and only the Assignments are to be believed.
	if slices.ContainsFunc(after.Replicas, func(replica sharding.Replica) bool { return before.Includes(replica.ID) }) {
		if _, err := r.importUnder(ctx, s, before); fatal(err) {
			return err
		} else if err != nil {
			r.Log.Error(err, "Taking clusters over with what is known of their exports")
		}
	}
	maps.DeleteFunc(r.exchange.sources, func(id string, _ *source) bool { return !after.Includes(id) })
	var gained []assignment.Cluster
	for id := range r.clusters(ctx) {
		if after.Holder(id) == r.Member.ID && before.Holder(id) != r.Member.ID {
			gained = append(gained, id)
		}
	}
	r.delivery.Inputs().Inherit(gained)
	r.Tenure.informed.Store(false)
	r.delivery.Hold(heldBy(after, r.Member.ID))
	return nil
}

// importUnder takes the exports that are stored under a plan. Those of any other origin stay as they were last known.
func (r *Replica) importUnder(ctx context.Context, s snapshot, plan *sharding.Plan) (complete bool, failure error) {
	complete = true
	for _, replica := range plan.Replicas {
		from := r.exchange.sources[replica.ID]
		if from == nil {
			from = &source{reader: newReader(sharding.ExportsFormat(), sharding.ExportsPrefix+replica.ID)}
			r.exchange.sources[replica.ID] = from
		}
		_, err := from.read(ctx, s)
		header := from.Header()
		if known := from.news; replica.ID != r.Member.ID && !maps.Equal(known, header.News) {
			// A change that only one replica has seen would look smaller to the guard than it is.
			r.delivery.Inputs().Fetched().Refresh(func(name string) bool { return header.News[name] != known[name] })
			from.news = header.News
		}
		if header.Plan == plan.ID && from.Document != from.imported {
			r.delivery.Import(heldBy(plan, replica.ID), from.Entries().All())
			from.imported = from.Document
		}
		complete, failure = complete && header.Plan == plan.ID && header.Compiled, errors.Join(failure, err)
	}
	return complete, failure
}

func (r *Replica) importAll(ctx context.Context, s snapshot) error {
	if !r.layout.Serving.Includes(r.Member.ID) {
		return nil
	}
	complete, err := r.importUnder(ctx, s, r.layout.Serving)
	r.Tenure.informed.Store(complete && r.layout.Next == nil)
	return err
}

func (r *Replica) storeExports(ctx context.Context, s snapshot, compiled bool) error {
	if !r.layout.Serving.Includes(r.Member.ID) {
		return nil
	}
	own, header := r.exchange.own, sharding.ExportsHeader{Plan: r.layout.Serving.ID, Compiled: compiled, News: r.delivery.Inputs().Fetched().News()}
	if changed := r.Tenure.exported.Swap(false); !own.damaged(s) && !changed && reflect.DeepEqual(header, own.stored.Header()) {
		return nil
	}
	return own.write(ctx, s, header, r.delivery.Exports())
}
