// Package registration looks after SveltosClusters. It creates the hub objects
// that a cluster's agent writes to, grants a pull agent access to them, runs
// the agent of a push cluster, and reports whether the cluster answers and
// passes its checks.
package registration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/survey"
	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/names"
)

const (
	controllerName = "registration"
	workers        = 8

	// longestStart replaces the library's two minutes, in which a busy API server may not list a large fleet's objects.
	longestStart = time.Hour

	defaultProbePeriod = time.Minute
)

// Options configures Setup.
type Options struct {
	// Namespace is the hub's own. It defaults to names.SystemNamespace.
	Namespace string

	// RunAgent runs the agent of a push cluster until ctx ends, and is called
	// again if it returns earlier. Calls for one cluster never overlap.
	RunAgent func(ctx context.Context, cluster types.NamespacedName, config *rest.Config) error

	// AddSurvey is given the Survey that evaluates readiness and liveness checks.
	AddSurvey func(survey.Survey)

	// Tenure, if set, limits the controller to the clusters that this replica serves.
	Tenure Tenure

	// AllowKubeconfigExec accepts kubeconfigs that run a program or read a file
	// on the hub. Whoever can register a cluster can then act as the hub.
	AllowKubeconfigExec bool

	// ProbePeriod is the time between probes of a push cluster that answers, and between
	// the failures that a failing liveness check counts as. It defaults to a minute.
	ProbePeriod time.Duration

	// HeartbeatPeriod is how often a pull agent is asked to renew its Lease. It defaults to 30 seconds.
	HeartbeatPeriod time.Duration
}

// CacheOptions returns entries for the manager's cache.Options.ByObject, which
// keep other people's ServiceAccounts, roles and Leases out of the cache.
func CacheOptions() map[client.Object]cache.ByObject {
	ours := cache.ByObject{Label: labels.SelectorFromSet(labels.Set{managedByLabel: managedByPennant})}
	byObject := map[client.Object]cache.ByObject{}
	for _, kind := range accessKinds() {
		byObject[kind] = ours
	}
	return byObject
}

// accessKinds are the kinds that exist only for pull agents.
func accessKinds() []client.Object {
	return []client.Object{&corev1.ServiceAccount{}, &rbacv1.Role{}, &rbacv1.RoleBinding{}, &coordinationv1.Lease{}}
}

// Setup adds the controller to mgr, whose cache must hold all Secrets. Call
// EnsureNamespaces before mgr starts.
func Setup(mgr manager.Manager, options Options) error {
	if options.RunAgent == nil || options.AddSurvey == nil {
		return errors.New("registration needs Options.RunAgent and Options.AddSurvey")
	}
	options.Namespace = cmp.Or(options.Namespace, names.SystemNamespace)
	options.ProbePeriod = cmp.Or(options.ProbePeriod, defaultProbePeriod)
	options.HeartbeatPeriod = cmp.Or(options.HeartbeatPeriod, hublink.DefaultPeriod)

	log := mgr.GetLogger().WithName(controllerName)
	r := &reconciler{
		client:    client.WithFieldOwner(mgr.GetClient(), names.FieldManager),
		live:      mgr.GetAPIReader(),
		hubConfig: mgr.GetConfig(),
		options:   options,
		links:     newLinks(log, options),
		memories:  map[types.NamespacedName]*memory{},
	}
	r.checks = &checks{period: options.ProbePeriod, changed: r.links.wake, heard: map[types.NamespacedName]heardCheckup{}}
	options.AddSurvey(r.checks)
	if err := mgr.GetFieldIndexer().IndexField(context.Background(), &libv1.SveltosCluster{}, kubeconfigIndex, kubeconfigName); err != nil {
		return fmt.Errorf("indexing SveltosClusters: %w", err)
	}
	if err := mgr.Add(manager.RunnableFunc(r.links.closeWhenDone)); err != nil {
		return err
	}
	if err := mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		registerManagement(ctx, r.client, log)
		return nil
	})); err != nil {
		return err
	}

	b := builder.ControllerManagedBy(mgr).
		Named(controllerName).
		// Controller names are checked per process, and one process may hold several hubs.
		WithOptions(controller.Options{MaxConcurrentReconciles: workers, CacheSyncTimeout: longestStart, SkipNameValidation: new(true)}).
		For(&libv1.SveltosCluster{}).
		Owns(&pennantv1.AgentReport{}, builder.WithPredicates(reportChanged())).
		Owns(&corev1.Secret{}, builder.WithPredicates(marksChanged())).
		Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(r.clustersOfKubeconfig)).
		WatchesRawSource(source.Func(r.links.reportTo))
	for _, kind := range accessKinds() {
		b = b.Watches(kind, handler.EnqueueRequestsFromMapFunc(r.clustersOfAccess), builder.WithPredicates(r.notJustAHeartbeat()))
	}
	return b.Complete(r.withinTenure())
}
