package registration

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/controllers/internal/survey"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/wording"
)

// Reasons of a Ready condition that is false because of a check.
const (
	checkFailedReason = "CheckFailed"
	checkErrorReason  = "CheckError"
)

const (
	readiness = "readiness"
	liveness  = "liveness"
)

// checkState is how a cluster's checks stand. The greatest stands for all.
type checkState int

const (
	passing checkState = iota
	// awaited: the agent has yet to reply.
	awaited
	// broken: a check cannot be evaluated, which says nothing about the cluster.
	broken
	// tolerated: a liveness check fails, but has not used up the threshold.
	tolerated
	failing
	// unheard: the hub has yet to look at the replies, as just after its start.
	unheard
)

// checkup is the state of the checks in force, and the message of the first that is in it.
type checkup struct {
	state   checkState
	message string
}

// checks is the survey that has agents evaluate readiness checks until their
// cluster is ready, and liveness checks from then on.
type checks struct {
	// period is the time in which a failing liveness check counts as one more failure.
	period  time.Duration
	changed func(types.NamespacedName)

	mu    sync.Mutex
	heard map[types.NamespacedName]heardCheckup
}

// heardCheckup is a checkup with the cluster that it is true of.
type heardCheckup struct {
	checkup
	uid        types.UID
	generation int64
	ready      bool
	// failingSince is when the hub first saw the present failure.
	failingSince time.Time
}

// inForce returns the checks that apply now, and their sort.
func inForce(cluster *libv1.SveltosCluster) (sort string, all []libv1.ClusterCheck) {
	sort, listed := readiness, cluster.Spec.ReadinessChecks
	if cluster.Status.Ready {
		sort, listed = liveness, cluster.Spec.LivenessChecks
	}
	for _, check := range listed {
		if check.Condition != "" {
			all = append(all, check)
		}
	}
	return sort, all
}

// questionName goes by position, because the names of checks are free text and may repeat.
func questionName(sort string, index int) string { return fmt.Sprintf("cluster/%s/%d", sort, index) }

// Ask implements survey.Survey.
func (c *checks) Ask(cluster *libv1.SveltosCluster, questions assignment.Questions) {
	sort, all := inForce(cluster)
	for i, check := range all {
		questions[questionName(sort, i)] = eventframework.Question{
			Form: eventframework.Condition, Selectors: check.ResourceSelectors, Script: check.Condition,
		}
	}
}

// Hear implements survey.Survey.
func (c *checks) Hear(facts survey.Facts) {
	key, next := facts.ID.Key(), hear(facts)
	c.mu.Lock()
	last := c.heard[key]
	if next.state == failing {
		if next.failingSince = last.failingSince; last.state != failing || last.uid != next.uid || last.ready != next.ready {
			next.failingSince = time.Now()
		}
	}
	if delete(c.heard, key); next.uid != "" {
		c.heard[key] = next
	}
	c.mu.Unlock()

	if next != last {
		c.changed(key)
	}
}

// hear returns nothing for a cluster that has no checks in force.
func hear(facts survey.Facts) (heard heardCheckup) {
	cluster := facts.Cluster
	if cluster == nil {
		return heard
	}
	sort, all := inForce(cluster)
	for i, check := range all {
		heard.uid, heard.generation, heard.ready = cluster.UID, cluster.Generation, cluster.Status.Ready
		if found := judge(facts.Replies[questionName(sort, i)]); found.state > heard.state {
			heard.state = found.state
			heard.message = wording.Clip(fmt.Sprintf("%s check %.100q %s", sort, check.Name, found.message), maxCauseLength)
		}
	}
	return heard
}

func judge(reply survey.Reply) checkup {
	switch {
	case reply.Error != "":
		return checkup{broken, "cannot be evaluated: " + reply.Error}
	case reply.Answer == nil:
		return checkup{awaited, "has no result yet"}
	case reply.Answer.Holds:
		return checkup{}
	case reply.Answer.Message == "":
		return checkup{failing, "failed"}
	}
	return checkup{failing, "failed: " + reply.Answer.Message}
}

// of returns how this very version of a cluster stands, and when time alone changes that, if ever.
func (c *checks) of(cluster *libv1.SveltosCluster, now time.Time) (found checkup, validUntil time.Time) {
	if _, all := inForce(cluster); len(all) == 0 {
		return checkup{}, time.Time{}
	}
	c.mu.Lock()
	heard := c.heard[types.NamespacedName{Namespace: cluster.Namespace, Name: cluster.Name}]
	c.mu.Unlock()
	if heard.uid != cluster.UID || heard.generation != cluster.Generation || heard.ready != cluster.Status.Ready {
		return checkup{state: unheard}, time.Time{}
	}
	// A cluster that is Down has used up its threshold, whatever the cause, and also before the hub started.
	if heard.state == failing && heard.ready && cluster.Status.ConnectionStatus != libv1.ConnectionDown {
		repeats := min(int64(cluster.Spec.GetConsecutiveFailureThreshold()-1), int64(longestSilence/c.period))
		if due := heard.failingSince.Add(time.Duration(repeats) * c.period); due.After(now) {
			return checkup{state: tolerated}, due
		}
	}
	return heard.checkup, time.Time{}
}

// downForCheck tells a cluster that fails a liveness check from one that does not answer.
func downForCheck(status *libv1.SveltosClusterStatus) bool {
	return status.ConnectionStatus == libv1.ConnectionDown && strings.HasPrefix(status.FailureMessage, liveness+" check ")
}
