// Package controllers is the hub: it registers clusters, compiles profiles and
// triggers into each cluster's Assignment, and sums up what the agents report.
package controllers

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/controllers/internal/chunks"
	"github.com/pennant-fleet/pennant/controllers/internal/crdguard"
	"github.com/pennant-fleet/pennant/controllers/internal/delivery"
	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/controllers/internal/lean"
	"github.com/pennant-fleet/pennant/controllers/internal/membership"
	"github.com/pennant-fleet/pennant/controllers/internal/registration"
	"github.com/pennant-fleet/pennant/controllers/internal/rewind"
	"github.com/pennant-fleet/pennant/controllers/internal/shard"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/scheme"
	"github.com/pennant-fleet/pennant/internal/script"
)

// hub holds what the controllers share.
type hub struct {
	Options
	// replica runs what a standby runs too: probes, metrics, the join endpoint and the election.
	replica manager.Manager
	// live does not read from the cache.
	live       client.Client
	connection *kube.Client
	// warming is true from the start of leading until the cache has filled.
	warming atomic.Bool
	// deferred are the steps that whenLeading was given.
	deferred []func(context.Context) error
	// member is nil unless the hub is sharded.
	member *membership.Member

	// manager and what follows exist only once this hub serves clusters.
	manager manager.Manager
	// leader takes what runs once for the whole fleet. It is manager, unless the hub is sharded.
	leader   manager.Manager
	crdGuard *crdguard.Guard
	scripts  *script.Sandbox
	compiler *compile.Compiler
	// handlers have all seen every stored object before delivery starts.
	handlers *informer.Set
	delivery *delivery.Controller
	chunks   *chunks.Store
	// shard is nil unless the hub is sharded.
	shard *shard.Replica
}

// Run runs a hub in the cluster that config reaches, until ctx ends. That cluster needs only Pennant's CRDs.
// If the hub loses its Lease, Run returns without waiting for work in progress, and the process has to exit.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	options.Namespace = cmp.Or(options.Namespace, names.SystemNamespace)
	if options.Logger.GetSink() == nil {
		options.Logger = logr.FromContextOrDiscard(ctx)
	}
	ctx = logr.NewContext(ctx, options.Logger)
	h := &hub{Options: options}
	h.warming.Store(!options.Election.Enabled || options.Sharding.Enabled)

	config = rest.CopyConfig(config)
	// The API server's priority and fairness does better than a limit that knows nothing of the fleet's size.
	config.QPS, config.RateLimiter = -1, nil
	config, err := h.fence(config)
	if err == nil {
		err = h.connect(ctx, config)
	}
	if err == nil {
		err = h.setUpJoin(ctx)
	}
	if err == nil {
		err = h.serve(h.leadInTurn)
	}
	if err == nil {
		err = h.replica.Start(ctx)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// serve has run called on every replica, whether it leads or not. An error from it ends the hub.
func (h *hub) serve(run func(context.Context) error) error {
	return h.replica.Add(manager.RunnableFunc(func(ctx context.Context) error {
		return run(logr.NewContext(ctx, h.Logger))
	}))
}

// whenLeading has setUp called after the leader's other steps, when h.leader exists.
func (h *hub) whenLeading(setUp func(context.Context) error) {
	h.deferred = append(h.deferred, setUp)
}

func (h *hub) connect(ctx context.Context, config *rest.Config) (err error) {
	if h.connection, err = kube.NewClient(config); err != nil {
		return err
	}
	h.replica, err = manager.New(config, manager.Options{
		Scheme: scheme.New(), Logger: h.Logger.V(1),
		Metrics:                metricsserver.Options{BindAddress: "0"},
		HealthProbeBindAddress: h.HealthProbeAddress,
		// The leader's manager has a time limit of its own, and the Lease is freed after it.
		GracefulShutdownTimeout: new(time.Duration(-1)),
	})
	if err != nil {
		return err
	}
	if err := requireCRDs(h.replica.GetRESTMapper()); err != nil {
		return err
	}
	live, err := client.New(h.connection.Config, client.Options{
		HTTPClient: h.connection.HTTP, Scheme: h.replica.GetScheme(), Mapper: h.replica.GetRESTMapper(),
	})
	if err != nil {
		return err
	}
	h.live = client.WithFieldOwner(live, names.FieldManager)
	return errors.Join(
		h.ensureOwnNamespace(ctx),
		h.setUpMetrics(),
		h.replica.AddHealthzCheck("ping", healthz.Ping),
		h.replica.AddReadyzCheck("cache", h.cacheSynced),
	)
}

// ensureOwnNamespace comes before the election, whose Lease is in that namespace.
func (h *hub) ensureOwnNamespace(ctx context.Context) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: h.Namespace}}
	err := h.live.Get(ctx, client.ObjectKeyFromObject(namespace), namespace)
	if apierrors.IsNotFound(err) {
		err = client.IgnoreAlreadyExists(h.live.Create(ctx, namespace))
	}
	if err != nil {
		return fmt.Errorf("providing namespace %s: %w", h.Namespace, err)
	}
	return nil
}

func (h *hub) leadInTurn(ctx context.Context) error {
	if h.member != nil {
		return h.share(ctx)
	}
	if !h.Election.Enabled {
		return h.lead(ctx)
	}
	candidate, err := newCandidate(h.replica.GetConfig(), h.Namespace, h.Election.timing(), rand.Text())
	if err != nil {
		return err
	}
	h.Logger.Info("Standing by", "lease", candidate.Describe(), "identity", candidate.Identity())
	return candidate.run(ctx, h.lead)
}

// lead builds the controllers and runs them until ctx ends. Nothing of them exists
// earlier, so a standby cannot write, and a takeover is no different from a restart.
func (h *hub) lead(ctx context.Context) error {
	if err := h.succeedReplicas(ctx); ctx.Err() != nil {
		return nil
	} else if err != nil {
		return err
	}
	return h.work(ctx, h.fleetSteps()...)
}

// fleetSteps set up the controllers of which a replica that does not lead needs nothing.
func (h *hub) fleetSteps() []func(context.Context) error {
	return append([]func(context.Context) error{h.setUpClusterAPI, h.setUpSets}, h.deferred...)
}

// work builds what serves clusters, takes the further steps, and runs it all until ctx ends.
func (h *hub) work(ctx context.Context, further ...func(context.Context) error) error {
	h.warming.Store(true)
	h.scripts = script.New()
	defer h.scripts.Close()
	h.compiler = compile.New(h.scripts, compile.Options{
		LuaMethods: h.LuaMethods, ManualPrerequisites: h.ManualPrerequisites,
		InternalHosts: h.Tenants.InternalHosts, ArtifactHosts: h.Tenants.ArtifactHosts,
	})
	defer h.compiler.Close()

	err := setUp(ctx, append([]func(context.Context) error{
		h.setUpManager, h.setUpDelivery, h.setUpRegistration, h.setUpIssuer, h.setUpTenants, h.setUpHealth, h.setUpClassifiers, h.setUpPromotions,
	}, further...))
	if err != nil || ctx.Err() != nil {
		return err
	}
	h.Logger.Info("Hub started", "namespace", h.Namespace)
	return h.manager.Start(ctx)
}

// setUp stops without an error when ctx ends.
func setUp(ctx context.Context, steps []func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (h *hub) setUpManager(ctx context.Context) (err error) {
	h.crdGuard = crdguard.New(ctx, h.live, h.Logger.WithName("crdguard"))
	restores := rewind.New(h.live, h.Logger.WithName("rewind"))
	h.manager, err = manager.New(h.replica.GetConfig(), manager.Options{
		Scheme: h.replica.GetScheme(), Logger: h.Logger,
		MapperProvider: func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return h.replica.GetRESTMapper(), nil },
		Metrics:        metricsserver.Options{BindAddress: "0"},
		Cache: cache.Options{
			ByObject: registration.CacheOptions(), DefaultTransform: lean.NewTransform(),
			NewInformer: restores.Guard(h.crdGuard.NewInformer),
			// Nothing is polled, so nothing is resynced.
			SyncPeriod: new(time.Duration(0)),
		},
	})
	if err != nil {
		return err
	}
	if h.leader = h.manager; h.member != nil {
		h.leader = &term{Manager: h.manager}
	}
	return errors.Join(
		registration.EnsureNamespaces(ctx, h.live, h.Namespace),
		h.manager.Add(h.crdGuard),
		h.manager.Add(restores),
		// The manager starts its runnables when the cache has filled.
		h.manager.Add(manager.RunnableFunc(func(context.Context) error {
			h.warming.Store(false)
			return nil
		})),
	)
}

func requireCRDs(mapper meta.RESTMapper) error {
	definitions, err := crd.Objects()
	if err != nil {
		return err
	}
	for _, definition := range definitions {
		kind := schema.GroupKind{Group: definition.Spec.Group, Kind: definition.Spec.Names.Kind}
		if _, err := mapper.RESTMapping(kind, definition.Spec.Versions[0].Name); meta.IsNoMatchError(err) {
			return fmt.Errorf("the CRD %s is not installed: apply Pennant's config/crd first", definition.Name)
		} else if err != nil {
			return fmt.Errorf("reaching the management cluster: %w", err)
		}
	}
	return nil
}

// cacheSynced passes for a standby, which has no cache: a rolling upgrade waits for one.
func (h *hub) cacheSynced(*http.Request) error {
	if h.warming.Load() {
		return errors.New("the cache is still filling")
	}
	return nil
}
