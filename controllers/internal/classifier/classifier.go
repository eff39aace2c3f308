// Package classifier turns what is known of a cluster into its labels.
//
// A label that goes takes add-ons with it. So only a complete answer or the
// deletion of its Classifier removes one, and nothing that is merely unknown.
package classifier

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/controllers/internal/pool"
	"github.com/pennant-fleet/pennant/controllers/internal/survey"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/classify"
)

const (
	labelWorkers  = 8
	statusWorkers = 2
)

// Config is what a Controller works with.
type Config struct {
	// Client does not read from a cache.
	Client   client.Client
	Handlers *informer.Set
	Fleet    survey.Fleet
	Log      logr.Logger
}

// Controller is a survey.Survey, and has to be started.
type Controller struct {
	Config
	toLabel    workqueue.TypedRateLimitingInterface[assignment.Cluster]
	toDescribe workqueue.TypedRateLimitingInterface[string]

	mu      sync.Mutex
	objects map[string]*libv1.Classifier
	// rules is oldest first. It is replaced, never changed.
	rules   []*classify.Rule
	members map[assignment.Cluster]*member
}

// member is what is kept for one cluster.
type member struct {
	// Controller.mu guards these. asked is the rules that the next replies are to.
	asked    []*classify.Rule
	cluster  *libv1.SveltosCluster
	verdicts []classify.Judged
	outcomes map[string]outcome

	// Only for the worker that labels the cluster.
	written *libv1.SveltosCluster // until the cache shows it
	unsure  bool                  // the last write failed, and may yet have been stored
	leaving map[string]time.Time  // when each label that waits for a successor goes
}

// New attaches a Controller to the cache. ctx has to last for as long as it runs.
func New(ctx context.Context, config Config) (*Controller, error) {
	c := &Controller{
		Config: config, toLabel: newQueue[assignment.Cluster](ctx, "classifier-labels"), toDescribe: newQueue[string](ctx, "classifier-status"),
		objects: map[string]*libv1.Classifier{}, members: map[assignment.Cluster]*member{},
	}
	return c, informer.On(ctx, config.Handlers, c.classifierChanged)
}

// Start implements manager.Runnable.
func (c *Controller) Start(ctx context.Context) error {
	var running sync.WaitGroup
	running.Go(func() { work(ctx, c.toLabel, labelWorkers, c.Log.WithValues("task", "label"), c.label) })
	running.Go(func() { work(ctx, c.toDescribe, statusWorkers, c.Log.WithValues("task", "describe"), c.describe) })
	running.Wait()
	return nil
}

func (c *Controller) classifierChanged(before, after *libv1.Classifier) {
	name := cmp.Or(after, before).Name
	revised := before == nil || after == nil || classify.RevisionOf(before) != classify.RevisionOf(after)
	var compiled *classify.Rule
	if revised && after != nil {
		compiled = classify.Compile(after)
	}

	c.mu.Lock()
	if delete(c.objects, name); after != nil {
		c.objects[name] = after
	}
	if revised {
		c.rules = slices.DeleteFunc(slices.Clone(c.rules), func(r *classify.Rule) bool { return r.Name == name })
		if compiled != nil {
			c.rules = append(c.rules, compiled)
		}
		slices.SortFunc(c.rules, classify.Precedence)
	}
	c.mu.Unlock()

	if revised {
		c.Fleet.RefreshAll()
		c.toDescribe.Add(name)
	} else {
		c.toDescribe.AddAfter(name, statusGap)
	}
}

// Ask implements survey.Survey. It asks even where the version rules a cluster
// out, so that the answer is there when the cluster is upgraded.
func (c *Controller) Ask(cluster *libv1.SveltosCluster, questions assignment.Questions) {
	id := assignment.ClusterOf(client.ObjectKeyFromObject(cluster))
	c.mu.Lock()
	rules := c.rules
	if c.members[id] == nil {
		c.members[id] = &member{}
	}
	c.members[id].asked = rules
	c.mu.Unlock()
	pose(rules, questions)
}

// Pose implements survey.FleetWide.
func (c *Controller) Pose(_ *libv1.SveltosCluster, questions assignment.Questions) {
	c.mu.Lock()
	rules := c.rules
	c.mu.Unlock()
	pose(rules, questions)
}

func pose(rules []*classify.Rule, questions assignment.Questions) {
	for _, r := range rules {
		if r.Question != nil && r.Invalid == nil && !r.Deleting {
			questions[r.QuestionName()] = *r.Question
		}
	}
}

// Hear implements survey.Survey.
func (c *Controller) Hear(facts survey.Facts) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := c.members[facts.ID]
	if m == nil {
		return
	}
	if facts.Cluster == nil {
		delete(c.members, facts.ID)
		for name := range c.objects {
			c.toDescribe.AddAfter(name, statusGap)
		}
		return
	}

	verdicts := make([]classify.Judged, len(m.asked))
	for i, r := range m.asked {
		verdicts[i] = classify.Judged{Rule: r, Verdict: r.Judge(facts.Cluster, classify.Reply(facts.Replies[r.QuestionName()]))}
	}
	changed := m.cluster == nil || m.cluster.ResourceVersion != facts.Cluster.ResourceVersion || !slices.Equal(m.verdicts, verdicts)
	if m.cluster, m.verdicts = facts.Cluster, verdicts; changed {
		c.toLabel.Add(facts.ID)
	}
}

func newQueue[K comparable](ctx context.Context, name string) workqueue.TypedRateLimitingInterface[K] {
	queue := workqueue.NewTypedRateLimitingQueueWithConfig(
		workqueue.NewTypedItemExponentialFailureRateLimiter[K](20*time.Millisecond, time.Minute),
		workqueue.TypedRateLimitingQueueConfig[K]{Name: name})
	context.AfterFunc(ctx, queue.ShutDown)
	return queue
}

func work[K comparable](ctx context.Context, queue workqueue.TypedRateLimitingInterface[K], workers int, log logr.Logger, do func(context.Context, K) error) {
	pool.Run(ctx, queue, workers, pool.Retrying(queue, do, func(key K, err error) { log.Error(err, "Cannot classify", "name", key) }))
}
