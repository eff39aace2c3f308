package scale_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/pause"
)

const (
	// So many agents write a report, or a heartbeat, at a time.
	reporters, beaters = 3, 32
	// attempts is how often a request may fail in a row before the benchmark does.
	attempts = 8
)

// agents are the simulated agents of all clusters.
type agents struct {
	hub   client.Client
	links *hublink.Local
	fail  func(error)
	say   func(format string, args ...any)
	// beating has a place for each of the beaters.
	beating chan struct{}
	// Agents wait in assigned to read their Assignment, and then in applied to write their report.
	assigned, applied workqueue.TypedInterface[*agent]

	byCluster sync.Map // from assignment.Cluster to *agent
	chunks    sync.Map // from a content's digest to its content
	expected  atomic.Pointer[arrivals]
	// deliveries counts the versions of all Assignments, introduced the agents that have sent a heartbeat, and complete those that have reported every profile.
	deliveries, introduced, complete atomic.Int64
	// While an edit is spreading, whoever reports holds alone.
	spreading atomic.Bool
	alone     sync.Mutex
}

type agent struct {
	link *hublink.Link

	// mu covers the latest Secret and the time that it arrived, and the results of the last that was read.
	mu      sync.Mutex
	secret  *corev1.Secret
	arrived time.Time
	results map[string]*pennantv1.BundleReport
	// has is the last edit among the results.
	has *arrivals

	// Only the worker that reads uses document, and only the one that reports the rest.
	document *paging.Document[assignment.Header, bundle]
	reported *arrivals
	complete bool
}

// bundle is the part of an assignment.Bundle that is needed here. Whole ones for a large fleet would not fit in memory.
type bundle struct {
	Name     string `json:"name"`
	Revision string `json:"revision"`
	Features []struct {
		Name     string `json:"name"`
		Revision string `json:"revision"`
		Units    []struct {
			Content assignment.Content `json:"content"`
		} `json:"units"`
	} `json:"features"`
}

// arrivals follows one edit, known by a text that it puts into a manifest.
type arrivals struct {
	text               []byte
	assigned, reported atomic.Int64

	mu     sync.Mutex
	latest time.Time
}

func (a *arrivals) note(at time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.assigned.Add(1); at.After(a.latest) {
		a.latest = at
	}
}

func (a *arrivals) last() time.Time {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.latest
}

// startAgents runs an agent for each pull cluster that the hub provides for, until ctx ends.
func startAgents(ctx context.Context, config *rest.Config, hub client.Client, fail func(error), say func(string, ...any)) (*agents, error) {
	s := &agents{
		hub: hub, fail: fail, say: say, beating: make(chan struct{}, beaters),
		assigned: workqueue.NewTyped[*agent](), applied: workqueue.NewTyped[*agent](),
	}
	secrets, err := cache.New(config, cache.Options{Scheme: hub.Scheme(), DefaultTransform: cache.TransformStripManagedFields()})
	if err != nil {
		return nil, err
	}
	if s.links, err = hublink.NewLocal(ctx, secrets, hub); err != nil {
		return nil, err
	}
	informer, err := secrets.GetInformer(ctx, &corev1.Secret{})
	if err != nil {
		return nil, err
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: func(object any) { s.receive(ctx, object) }, UpdateFunc: func(_, object any) { s.receive(ctx, object) },
	})
	go func() { s.check(secrets.Start(ctx)) }()
	go s.work(ctx, s.assigned, s.read)
	for range reporters {
		go s.work(ctx, s.applied, s.report)
	}
	return s, err
}

func (s *agents) check(err error) {
	if err != nil {
		s.fail(err)
	}
}

func (s *agents) work(ctx context.Context, queue workqueue.TypedInterface[*agent], do func(context.Context, *agent) error) {
	context.AfterFunc(ctx, queue.ShutDown)
	for a, ended := queue.Get(); !ended && ctx.Err() == nil; a, ended = queue.Get() {
		if err := do(ctx, a); err != nil {
			s.fail(fmt.Errorf("the agent of %s: %w", a.link.Cluster(), err))
		}
		queue.Done(a)
	}
}

func (s *agents) started() int { return int(s.introduced.Load()) }

func (s *agents) joined() int { return int(s.complete.Load()) }

func (s *agents) expect(text string) *arrivals {
	expected := &arrivals{text: []byte(text)}
	s.expected.Store(expected)
	return expected
}

func (s *agents) receive(ctx context.Context, object any) {
	secret, _ := object.(*corev1.Secret)
	id := assignment.Cluster(secret.Annotations[names.ClusterAnnotation])
	known, _ := s.byCluster.Load(id)
	switch a, runs := known.(*agent); {
	case secret.Type == credential.RequestSecret && !runs:
		// A real agent would now be able to ask for its tokens.
		a = &agent{link: s.links.Link(id.Key())}
		s.byCluster.Store(id, a)
		go s.beat(ctx, a)
	case secret.Type == names.AssignmentSecret && runs:
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.secret == nil || a.secret.ResourceVersion != secret.ResourceVersion {
			a.secret, a.arrived = secret, time.Now()
			s.deliveries.Add(1)
			s.assigned.Add(a)
		}
	}
}

func (s *agents) beat(ctx context.Context, a *agent) {
	for next := time.Duration(0); pause.For(ctx, next); {
		first := next == 0
		s.beating <- struct{}{}
		s.check(s.insist(ctx, func() (err error) {
			next, err = a.link.Heartbeat(ctx)
			return errors.Join(err, a.link.Introduce(ctx, kubernetesVersion))
		}))
		if <-s.beating; first {
			s.introduced.Add(1)
		}
	}
}

// insist tries again as a real agent would, since an API server that is this busy may time out.
func (s *agents) insist(ctx context.Context, write func() error) error {
	for attempt, pauses := 1, hublink.Backoff(); ; attempt++ {
		err := write()
		if err == nil || attempt == attempts || ctx.Err() != nil {
			return err
		}
		s.say("an agent tries again: %v", err)
		time.Sleep(pauses.Step())
	}
}

func (s *agents) read(ctx context.Context, a *agent) (err error) {
	a.mu.Lock()
	secret, arrived, known, had := a.secret, a.arrived, a.results, a.has
	a.mu.Unlock()
	format := paging.Format[assignment.Header, bundle](assignment.Format())
	if a.document, err = format.Open(ctx, secret.Data, a.document, s.chunk); err != nil {
		return err
	}
	results, expected, has := maps.Clone(known), s.expected.Load(), had
	if results == nil {
		results = map[string]*pennantv1.BundleReport{}
	}
	for key, b := range a.document.Entries().All() {
		if known[key] != nil && known[key].Revision == b.Revision {
			continue
		}
		var manifests []byte
		if results[key], manifests, err = s.apply(ctx, a, key, b); err != nil {
			return err
		}
		if expected != nil && bytes.Contains(manifests, expected.text) {
			has = expected
		}
	}
	a.mu.Lock()
	a.results, a.has = results, has
	a.mu.Unlock()
	if has != had {
		has.note(arrived)
	}
	s.applied.Add(a)
	return nil
}

// apply returns what a real agent would report of a bundle, and what it would have applied.
func (s *agents) apply(ctx context.Context, a *agent, key string, b *bundle) (result *pennantv1.BundleReport, manifests []byte, _ error) {
	result = &pennantv1.BundleReport{Key: key, Name: b.Name, Revision: b.Revision, State: pennantv1.StateReady}
	for _, f := range b.Features {
		feature := pennantv1.FeatureReport{Name: f.Name, Revision: f.Revision, State: pennantv1.StateReady, LastAppliedTime: new(metav1.Now())}
		for _, unit := range f.Units {
			c, err := s.content(ctx, unit.Content)
			if err != nil {
				return nil, nil, err
			}
			feature.Kinds, manifests = append(feature.Kinds, c.kinds...), append(manifests, c.data...)
		}
		if f.Revision == "" {
			// The hub is still rendering it.
			feature.State, result.State = pennantv1.StateProgressing, pennantv1.StateProgressing
		}
		result.Features = append(result.Features, feature)
	}
	if bytes.Contains(manifests, []byte(`"cluster":`)) && !bytes.Contains(manifests, []byte(`"cluster":"`+a.link.Cluster().Name+`"`)) {
		return nil, nil, fmt.Errorf("%s was not rendered for it: %s", b.Name, manifests)
	}
	return result, manifests, nil
}

// content is a unit's manifests, and their kinds as a report lists them.
type content struct {
	data  []byte
	kinds []string
}

func (s *agents) content(ctx context.Context, stored assignment.Content) (c content, err error) {
	known, _ := s.chunks.Load(stored.Digest)
	if c, ok := known.(content); ok {
		return c, nil
	}
	var held bool
	if c.data, held = stored.Held(); !held {
		if c.data, err = paging.Read(ctx, stored.Chunks, s.chunk); err != nil {
			return c, err
		}
	}
	items, err := assignment.DecodeItems(c.data)
	for _, item := range items {
		group, version, grouped := strings.Cut(item.APIVersion, "/")
		if !grouped {
			group, version = "", group
		}
		c.kinds = append(c.kinds, item.Kind+"."+version+"."+group)
	}
	if !held && err == nil {
		s.chunks.Store(stored.Digest, c)
	}
	return c, err
}

func (s *agents) chunk(ctx context.Context, name string) ([]byte, error) {
	var secret corev1.Secret
	err := s.hub.Get(ctx, types.NamespacedName{Namespace: names.ChunkNamespace(names.SystemNamespace), Name: name}, &secret)
	return secret.Data[paging.DataKey], err
}

func (s *agents) report(ctx context.Context, a *agent) error {
	if s.spreading.Load() {
		s.alone.Lock()
		defer s.alone.Unlock()
	}
	a.mu.Lock()
	results, has := a.results, a.has
	a.mu.Unlock()
	if err := s.insist(ctx, func() error { return a.link.Report(ctx, hublink.Results{Bundles: results}) }); err != nil {
		return err
	}
	if len(results) == profiles && !a.complete {
		a.complete = true
		s.complete.Add(1)
	}
	if has != a.reported {
		a.reported = has
		has.reported.Add(1)
	}
	return nil
}
