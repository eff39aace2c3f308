package eventreport

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/controllers/internal/pool"
)

const writeTimeout = 30 * time.Second

// work is the only worker.
func (p *Projector) work(ctx context.Context) error {
	pool.Run(ctx, p.queue, 1, pool.Retrying(p.queue, p.project, func(cluster types.NamespacedName, err error) {
		if !apierrors.IsAlreadyExists(err) {
			p.log.Error(err, "Cannot write a cluster's EventReports", "cluster", cluster)
		}
	}))
	return nil
}

// project leaves alone a cluster that Set has not described, as it must while a restarted hub catches up.
func (p *Projector) project(ctx context.Context, cluster types.NamespacedName) error {
	results, known := p.latest(cluster)
	if !known {
		return nil
	}
	surplus, err := p.existing(ctx, cluster)
	if err != nil {
		return err
	}
	var failures []error
	for _, result := range results {
		for _, at := range places(cluster, result.source) {
			delete(surplus, at)
			if result.pending {
				continue
			}
			if err := p.sync(ctx, cluster, result.report(cluster, at)); err != nil {
				failures = append(failures, fmt.Errorf("writing EventReport %s: %w", at, err))
			}
		}
	}
	for at, uid := range surplus {
		if err := p.remove(ctx, cluster, at, uid); err != nil {
			failures = append(failures, fmt.Errorf("deleting EventReport %s: %w", at, err))
		}
	}
	if len(results) == 0 && len(failures) == 0 {
		p.forget(cluster)
	}
	return errors.Join(failures...)
}

// existing returns the cluster's reports, with those that the cache has yet to show.
func (p *Projector) existing(ctx context.Context, cluster types.NamespacedName) (map[client.ObjectKey]types.UID, error) {
	reports, err := p.cached(ctx, cluster)
	if err != nil {
		return nil, err
	}
	all, unseen := map[client.ObjectKey]types.UID{}, p.unseen[cluster]
	for i := range reports {
		at := client.ObjectKeyFromObject(&reports[i])
		if unseen[at] == reports[i].UID {
			delete(unseen, at)
		}
		if reports[i].DeletionTimestamp == nil {
			all[at] = reports[i].UID
		}
	}
	maps.Copy(all, unseen)
	if len(unseen) == 0 {
		delete(p.unseen, cluster)
	}
	return all, nil
}

// forget drops a cluster whose reports are gone, unless it has new results by now.
func (p *Projector) forget(cluster types.NamespacedName) {
	delete(p.unseen, cluster)
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.clusters[cluster]) == 0 {
		delete(p.clusters, cluster)
	}
}

// sync writes at most twice: once for labels and spec, once for status.
func (p *Projector) sync(ctx context.Context, cluster types.NamespacedName, want *libv1.EventReport) error {
	have := &libv1.EventReport{}
	err := p.client.Get(ctx, client.ObjectKeyFromObject(want), have)
	switch merged := labels.Merge(have.Labels, want.Labels); {
	case apierrors.IsNotFound(err):
		have = &libv1.EventReport{ObjectMeta: want.ObjectMeta, Spec: want.Spec}
		err = p.create(ctx, cluster, have)
	case err == nil && (!maps.Equal(have.Labels, merged) || !equality.Semantic.DeepEqual(have.Spec, want.Spec)):
		have.Labels, have.Spec = merged, want.Spec
		err = p.write(ctx, func(ctx context.Context) error { return p.client.Update(ctx, have) })
	}
	if err != nil || have.Status == want.Status {
		return err
	}
	have.Status = want.Status
	return p.write(ctx, func(ctx context.Context) error { return p.client.Status().Update(ctx, have) })
}

func (p *Projector) create(ctx context.Context, cluster types.NamespacedName, report *libv1.EventReport) error {
	if err := p.write(ctx, func(ctx context.Context) error { return p.client.Create(ctx, report) }); err != nil {
		return err
	}
	if p.unseen[cluster] == nil {
		p.unseen[cluster] = map[client.ObjectKey]types.UID{}
	}
	p.unseen[cluster][client.ObjectKeyFromObject(report)] = report.UID
	return nil
}

func (p *Projector) remove(ctx context.Context, cluster types.NamespacedName, at client.ObjectKey, uid types.UID) error {
	report := &libv1.EventReport{ObjectMeta: metav1.ObjectMeta{Namespace: at.Namespace, Name: at.Name}}
	err := client.IgnoreNotFound(p.write(ctx, func(ctx context.Context) error {
		return p.client.Delete(ctx, report, client.Preconditions{UID: &uid})
	}))
	if err == nil || apierrors.IsConflict(err) {
		delete(p.unseen[cluster], at)
	}
	return err
}

// write sends one request at the limited rate.
func (p *Projector) write(ctx context.Context, request func(context.Context) error) error {
	if err := p.limiter.Wait(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	return request(ctx)
}
