package registration

import (
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// links runs the probes and the agent of each push cluster, outside the reconcile workers.
type links struct {
	log     logr.Logger
	options Options
	running sync.WaitGroup

	mu        sync.Mutex
	queue     workqueue.TypedRateLimitingInterface[reconcile.Request]
	byCluster map[types.NamespacedName]*link
	shutDown  bool
}

// link is the use of one kubeconfig for one cluster. A closed link stays in
// byCluster until its agent has returned, for a successor to wait on.
type link struct {
	ctx    context.Context
	cancel context.CancelFunc
	done   chan struct{}

	// links.mu guards these.
	identity string
	bearer   *bearer
	closed   bool
	probes   probes
}

func newLinks(log logr.Logger, options Options) *links {
	return &links{log: log, options: options, byCluster: map[types.NamespacedName]*link{}}
}

// reportTo has a cluster reconciled whenever its probes tell something new.
func (s *links) reportTo(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue = queue
	return nil
}

// wake has a cluster reconciled. Before the controller starts, every cluster is about to be.
func (s *links) wake(cluster types.NamespacedName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queue != nil {
		s.queue.Add(reconcile.Request{NamespacedName: cluster})
	}
}

// open returns what the cluster's probes have found. identity and token stand for
// the result of configure. A new token is handed to the running link, and for a
// new identity a new link takes over. Calls for one cluster must not overlap.
func (s *links) open(cluster types.NamespacedName, identity, token string, configure func() (*rest.Config, error)) (probes, error) {
	if found, ok := s.current(cluster, identity, token); ok {
		return found, nil
	}
	config, err := configure()
	if err != nil {
		return probes{}, err
	}
	bearer := newBearer(config, token)
	prober, err := newProber(config)
	if err != nil {
		return probes{}, err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shutDown {
		return probes{}, nil
	}
	ctx, cancel := context.WithCancel(logr.NewContext(context.Background(), s.log.WithValues("cluster", cluster)))
	l := &link{ctx: ctx, cancel: cancel, done: make(chan struct{}), identity: identity, bearer: bearer}
	previous := s.byCluster[cluster]
	if previous != nil {
		previous.cancel()
		if !previous.closed {
			l.probes.lastSuccess = previous.probes.lastSuccess
		}
	}
	s.byCluster[cluster] = l

	answered := make(chan struct{})
	s.running.Go(func() { s.probe(ctx, cluster, l, prober, sync.OnceFunc(func() { close(answered) })) })
	s.running.Go(func() {
		defer s.finish(cluster, l)
		if previous != nil {
			<-previous.done
		}
		select {
		case <-answered:
			s.runAgent(ctx, cluster, config)
		case <-ctx.Done():
		}
	})
	return probes{}, nil
}

func (s *links) current(cluster types.NamespacedName, identity, token string) (probes, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l := s.byCluster[cluster]; l != nil && !l.closed && l.identity == identity && l.bearer.adopt(token) {
		return l.probes, true
	}
	return probes{}, false
}

// alongside starts work, which ends with the cluster's link at the latest, and
// has the cluster reconciled afterwards. It returns false if there is no link.
func (s *links) alongside(cluster types.NamespacedName, work func(context.Context)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := s.byCluster[cluster]
	if l == nil || s.shutDown {
		return false
	}
	s.running.Go(func() {
		work(l.ctx)
		s.wake(cluster)
	})
	return true
}

// close tells a cluster's probes and agent to stop, without waiting for them.
// It returns when the cluster last answered, if that is known.
func (s *links) close(cluster types.NamespacedName) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := s.byCluster[cluster]
	if l == nil || l.closed {
		return time.Time{}
	}
	l.closed = true
	l.cancel()
	return l.probes.lastSuccess
}

// closeWhenDone closes every link when ctx ends, and waits for the agents to return.
func (s *links) closeWhenDone(ctx context.Context) error {
	<-ctx.Done()
	s.mu.Lock()
	s.shutDown = true
	for _, l := range s.byCluster {
		l.cancel()
	}
	s.mu.Unlock()
	s.running.Wait()
	return nil
}

func (s *links) finish(cluster types.NamespacedName, l *link) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(l.done)
	if s.byCluster[cluster] == l {
		delete(s.byCluster, cluster)
	}
}

func (s *links) probe(ctx context.Context, cluster types.NamespacedName, l *link, prober *prober, answered func()) {
	retry := backoff{first: s.options.ProbePeriod / 30, longest: s.options.ProbePeriod}
	for {
		version, err := prober.version(ctx)
		if ctx.Err() != nil {
			return
		}
		s.mu.Lock()
		if l.probes.record(version, err, time.Now()) {
			s.queue.Add(reconcile.Request{NamespacedName: cluster})
		}
		s.mu.Unlock()

		pause := s.options.ProbePeriod
		if err == nil {
			answered()
			retry.reset()
		} else {
			pause = retry.next()
		}
		if !sleep(ctx, pause) {
			return
		}
	}
}

func (s *links) runAgent(ctx context.Context, cluster types.NamespacedName, config *rest.Config) {
	retry := backoff{first: time.Second, longest: time.Minute}
	for ctx.Err() == nil {
		started := time.Now()
		err := s.options.RunAgent(ctx, cluster, rest.CopyConfig(config))
		if ctx.Err() != nil {
			return
		}
		if time.Since(started) > retry.longest {
			retry.reset()
		}
		pause := retry.next()
		logr.FromContextOrDiscard(ctx).Error(err, "Agent stopped", "restartIn", pause)
		sleep(ctx, pause)
	}
}
