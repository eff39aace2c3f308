package audit

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/fleetview"
)

// Verdict sums up a cluster, or a fleet by its worst cluster.
type Verdict string

const (
	// Clean means that all was examined, and nothing found.
	Clean Verdict = "Clean"
	// Findings means that all was examined, and something found.
	Findings Verdict = "Findings"
	// Incomplete means that some or all of it was not examined. There may be findings too.
	Incomplete Verdict = "Incomplete"
)

// Result is the audit of a fleet. Scripts rely on its JSON, so fields are only ever added.
type Result struct {
	Verdict  Verdict   `json:"verdict"`
	Clusters []Cluster `json:"clusters"`
	Warnings []string  `json:"warnings,omitempty"`
}

// Cluster is the audit of one cluster.
type Cluster struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Mode is Push or Pull.
	Mode    string  `json:"mode"`
	Verdict Verdict `json:"verdict"`
	// ExaminedAt is nil if there is no answer that will do. The only finding then says why.
	ExaminedAt *metav1.Time `json:"examinedAt,omitempty"`
	// Releases and Objects count what was examined.
	Releases int32                    `json:"releases"`
	Objects  int32                    `json:"objects"`
	Findings []pennantv1.AuditFinding `json:"findings"`
	// Omitted counts the findings that did not fit in the answer, and Ignored those that Options.Ignore dropped.
	Omitted int32 `json:"omitted,omitempty"`
	Ignored int32 `json:"ignored,omitempty"`
}

// Key returns NAMESPACE/NAME.
func (c *Cluster) Key() string { return c.Namespace + "/" + c.Name }

func (r *run) judge(ctx context.Context, agents []fleetview.Agent) *Result {
	result := &Result{Verdict: Clean}
	remote := &remoteReleases{client: r.client}
	for i := range agents {
		agent := &agents[i]
		cluster := Cluster{Namespace: agent.Namespace, Name: agent.Name, Mode: agent.Mode, Findings: []pennantv1.AuditFinding{}}
		if answer := r.answer(agent); answer == nil || !inTouch(agent) {
			cluster.Findings = append(cluster.Findings, pennantv1.AuditFinding{Type: pennantv1.FindingUnexamined, Message: r.silence(agent)})
		} else {
			cluster.ExaminedAt, cluster.Releases, cluster.Objects, cluster.Omitted = &answer.StartedAt, answer.Releases, answer.Objects, answer.Omitted
			for _, found := range answer.Findings {
				r.take(ctx, &cluster, found, remote, agent)
			}
		}
		cluster.Verdict = verdictOf(&cluster)
		if result.Verdict != Incomplete && cluster.Verdict != Clean {
			result.Verdict = cluster.Verdict
		}
		result.Clusters = append(result.Clusters, cluster)
	}
	result.Warnings = remote.warnings()
	return result
}

func (r *run) take(ctx context.Context, cluster *Cluster, found pennantv1.AuditFinding, remote *remoteReleases, agent *fleetview.Agent) {
	if found.Type == pennantv1.FindingUnownedRelease && remote.settle(ctx, agent, &found) {
		return
	}
	if found.Type == pennantv1.FindingUnownedRelease && slices.ContainsFunc(r.Ignore, func(pattern string) bool {
		matches, _ := path.Match(pattern, found.Namespace+"/"+found.Name)
		return matches
	}) {
		cluster.Ignored++
		return
	}
	cluster.Findings = append(cluster.Findings, found)
}

func verdictOf(c *Cluster) Verdict {
	switch {
	case slices.ContainsFunc(c.Findings, func(f pennantv1.AuditFinding) bool { return f.Type == pennantv1.FindingUnexamined }):
		return Incomplete
	case len(c.Findings) > 0:
		return Findings
	case c.Omitted > 0:
		// All that is listed is excused, and nothing is known of the rest.
		return Incomplete
	}
	return Clean
}

// silence says why a cluster has no answer.
func (r *run) silence(agent *fleetview.Agent) string {
	switch {
	case !inTouch(agent):
		return "out of touch: " + cmp.Or(agent.Message, "the hub has had no contact with it")
	case r.asked[agent.Key()]:
		return fmt.Sprintf("no answer within %s: the hub or the agent is stopped, slow, or too old to audit", r.Timeout)
	}
	last := "it has never been audited"
	if stored := agent.Report.Status.Audit; stored != nil {
		last = "its last audit is dated in the future"
		if age := r.started.Sub(stored.StartedAt.Time); age >= -clockSkew {
			last = "its last audit is " + duration.HumanDuration(max(age, time.Second)) + " old"
		}
	}
	return last + ", and " + cmp.Or(r.unasked[agent.Key()], "it was out of touch when the audit began")
}

func checkPatterns(patterns []string) error {
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil || strings.Count(pattern, "/") != 1 {
			return fmt.Errorf("%q is no pattern of a release; write NAMESPACE/NAME, as in kube-system/*", pattern)
		}
	}
	return nil
}
