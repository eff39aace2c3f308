// Package controllers is the hub: it registers clusters, compiles profiles and
// triggers into each cluster's Assignment, and sums up what the agents report.
package controllers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/controllers/internal/chunks"
	"github.com/pennant-fleet/pennant/controllers/internal/delivery"
	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/controllers/internal/registration"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/scheme"
	"github.com/pennant-fleet/pennant/internal/script"
)

// hub holds what the controllers share.
type hub struct {
	Options
	manager manager.Manager
	// live does not read from the cache.
	live       client.Client
	connection *kube.Client
	scripts    *script.Sandbox
	compiler   *compile.Compiler
	// handlers have all seen every stored object before delivery starts.
	handlers *informer.Set
	delivery *delivery.Controller
	chunks   *chunks.Store
}

// Run runs a hub in the cluster that config reaches, until ctx ends. That cluster needs only Pennant's CRDs.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	options.Namespace = cmp.Or(options.Namespace, names.SystemNamespace)
	if options.Logger.GetSink() == nil {
		options.Logger = logr.FromContextOrDiscard(ctx)
	}
	ctx = logr.NewContext(ctx, options.Logger)
	h := &hub{Options: options, scripts: script.New()}
	defer h.scripts.Close()
	h.compiler = compile.New(h.scripts, compile.Options{LuaMethods: options.LuaMethods, ManualPrerequisites: options.ManualPrerequisites})
	defer h.compiler.Close()

	config = rest.CopyConfig(config)
	// The API server's priority and fairness does better than a limit that knows nothing of the fleet's size.
	config.QPS, config.RateLimiter = -1, nil
	err := h.connect(ctx, config)
	for _, setUp := range []func(context.Context) error{
		h.setUpDelivery, h.setUpRegistration, h.setUpClusterAPI, h.setUpJoin, h.setUpTenants,
		h.setUpHealth, h.setUpClassifiers, h.setUpSets, h.setUpPromotions,
	} {
		if err == nil {
			err = setUp(ctx)
		}
	}
	if err == nil {
		options.Logger.Info("Hub started", "namespace", options.Namespace)
		err = h.manager.Start(ctx)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func (h *hub) connect(ctx context.Context, config *rest.Config) (err error) {
	if h.connection, err = kube.NewClient(config); err != nil {
		return err
	}
	h.manager, err = manager.New(config, manager.Options{
		Scheme: scheme.New(), Logger: h.Logger,
		Metrics:                metricsserver.Options{BindAddress: cmp.Or(h.MetricsAddress, "0")},
		HealthProbeBindAddress: h.HealthProbeAddress,
		Cache: cache.Options{
			ByObject: registration.CacheOptions(), DefaultTransform: cache.TransformStripManagedFields(),
			// Nothing is polled, so nothing is resynced.
			SyncPeriod: new(time.Duration(0)),
		},
	})
	if err != nil {
		return err
	}
	if err := requireCRDs(h.manager.GetRESTMapper()); err != nil {
		return err
	}
	live, err := client.New(h.connection.Config, client.Options{
		HTTPClient: h.connection.HTTP, Scheme: h.manager.GetScheme(), Mapper: h.manager.GetRESTMapper(),
	})
	if err != nil {
		return err
	}
	h.live = client.WithFieldOwner(live, names.FieldManager)
	return errors.Join(
		registration.EnsureNamespaces(ctx, h.live, h.Namespace),
		h.manager.AddHealthzCheck("ping", healthz.Ping),
		h.manager.AddReadyzCheck("cache", h.cacheSynced),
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

func (h *hub) cacheSynced(request *http.Request) error {
	ctx, cancel := context.WithTimeout(request.Context(), time.Second)
	defer cancel()
	if !h.manager.GetCache().WaitForCacheSync(ctx) {
		return errors.New("the cache is still filling")
	}
	return nil
}
