// Package agent makes one cluster run what its Assignment says, and tells the
// hub how that went and what its EventSources match.
//
// The hub runs an agent for each push-mode cluster. In pull mode it runs in the
// cluster itself, through RunPull.
package agent

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/pennant-fleet/pennant/agent/internal/bus"
	"github.com/pennant-fleet/pennant/agent/internal/deploy"
	"github.com/pennant-fleet/pennant/agent/internal/inventory"
	"github.com/pennant-fleet/pennant/agent/internal/observe"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/netguard"
	"github.com/pennant-fleet/pennant/internal/script"
)

// agent is one run for one cluster.
type agent struct {
	link      *hublink.Link
	inventory *inventory.Inventory
	deployer  *deploy.Deployer
	observer  *observe.Observer
	bus       *bus.Bus
	audits    *auditor
	// startBus is put off until something is watched, as in most clusters nothing ever is.
	startBus func()
	// reporting and observing are rung when the hub may have something new to hear.
	reporting, observing *bell
	loops                sync.WaitGroup
	// news is when the earliest result that has yet to be reported came about.
	news atomic.Pointer[time.Time]

	mu sync.Mutex
	// assigned is false until the first Assignment, before which an agent has nothing to say.
	assigned bool
	watches  assignment.Watches
	// ungranted are the questions of tenants that have no RoleRequest here.
	ungranted assignment.Questions
	// fault is why the latest Assignment cannot be read.
	fault error
}

// RunPush runs the agent of a push-mode cluster inside the hub. It is the
// hub's own wiring, and of no use to other programs. network limits what it dials on the word of others.
func RunPush(ctx context.Context, cluster *kube.Client, link *hublink.Link, scripts *script.Sandbox, network *netguard.Guard) error {
	return runBehind(ctx, network, cluster, link, scripts, names.SystemNamespace)
}

// run is runBehind for an agent in its own cluster, whose network is not the hub's.
func run(ctx context.Context, cluster *kube.Client, link *hublink.Link, scripts *script.Sandbox, namespace string) error {
	return runBehind(ctx, nil, cluster, link, scripts, namespace)
}

// runBehind returns when ctx ends, or with the reason why it has to be called again.
// Nothing writes to the cluster afterwards.
func runBehind(ctx context.Context, network *netguard.Guard, cluster *kube.Client, link *hublink.Link, scripts *script.Sandbox, namespace string) error {
	core, err := coreClient(cluster)
	if err != nil {
		return err
	}
	held, err := inventory.Open(ctx, core, namespace, link.Cluster())
	if err != nil {
		// The cause matters more than a failure to pass it on.
		return cmp.Or(err, link.Complain(ctx, err))
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	a := &agent{link: link, inventory: held, reporting: newBell(), observing: newBell()}
	watcher := kube.NewWatcher(ctx, cluster)
	a.observer = observe.New(ctx, watcher, scripts, a.observing.ring)
	busNetwork := network
	if link.Cluster() == names.Management() {
		busNetwork = nil // its Secret is the operator's own
	}
	a.bus = bus.New(busNetwork, a.observing.ring)
	a.deployer = deploy.New(ctx, deploy.Config{
		Cluster: assignment.ClusterOf(link.Cluster()), Client: cluster, Watcher: watcher, Scripts: scripts,
		Inventory: held, Network: network, Read: link.Read, Changed: a.noteNews,
	})
	a.audits = newAuditor(link, a.deployer)
	a.startBus = sync.OnceFunc(func() { a.loops.Go(func() { a.bus.Run(ctx, watcher) }) })

	a.audits.serve(ctx)
	a.report(ctx)
	a.observe(ctx)
	a.loops.Go(func() { link.Follow(ctx, a.receive) })
	a.loops.Go(func() { a.reportFacts(ctx, core.Nodes(), watcher) })
	select {
	case <-ctx.Done():
	case <-held.Superseded():
		err = fmt.Errorf("the inventory: %w", inventory.ErrSuperseded)
	}
	stop()
	// Their answers start loops, so they end first.
	for _, b := range []*bell{a.audits.asked, a.reporting, a.observing} {
		b.stop()
	}
	a.loops.Wait()
	a.deployer.Wait()
	return err
}

func (a *agent) receive(next *assignment.Assignment, fault error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	defer a.reporting.ring()
	if a.fault = fault; fault != nil {
		a.noteNews()
		return
	}
	a.assigned, a.watches = true, watchesOf(next)
	a.deployer.Assign(next)
	a.observer.Set(a.watches)
	var granted assignment.Questions
	granted, a.ungranted = byGrant(next)
	a.observer.Ask(granted)
	a.bus.Set(a.watches, next.Header().Spent)
	if len(a.watches) > 0 {
		a.startBus()
	}
	a.observing.ring()
	a.audits.ask(next.Header().Audit)
}

func coreClient(cluster *kube.Client) (*corev1client.CoreV1Client, error) {
	config := rest.CopyConfig(cluster.Config)
	config.ContentType = runtime.ContentTypeProtobuf
	return corev1client.NewForConfigAndClient(config, cluster.HTTP)
}
