package fleetview

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// Overview is the state of a fleet. Scripts rely on its JSON, so fields are only ever added.
type Overview struct {
	Clusters []Cluster `json:"clusters"`
	Rollouts []Rollout `json:"rollouts"`
	// Failures holds the most widespread failures, and FailureCount counts all distinct ones.
	Failures     []Failure `json:"failures"`
	FailureCount int       `json:"failureCount"`
	// Forbidden names the kinds that are left out because the caller may not list them.
	Forbidden []string `json:"forbidden,omitempty"`
}

// Cluster sums up one registered cluster.
type Cluster struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Mode is Push or Pull.
	Mode string `json:"mode"`
	// Connection is Healthy, Down or, before the first contact, Connecting.
	Connection string `json:"connection"`
	// Message says what is wrong with the connection.
	Message string `json:"message,omitempty"`
	Version string `json:"version,omitempty"`
	Paused  bool   `json:"paused"`
	// Bundles is how many bundles the agent last reported.
	Bundles int32 `json:"bundles"`
	// Results is nil when they are not known, as for a cluster that is Down.
	Results *Results `json:"results,omitempty"`
}

// Results counts a cluster's bundles by outcome.
type Results struct {
	Ready  int32 `json:"ready"`
	Failed int32 `json:"failed"`
}

// Rollout sums up one ClusterProfile, Profile or EventTrigger across the whole fleet.
type Rollout struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Ready is Unknown, and the counts are zero, until the hub has seen the current spec.
	Ready           metav1.ConditionStatus `json:"ready"`
	Message         string                 `json:"message,omitempty"`
	MatchedClusters int32                  `json:"matchedClusters"`
	ReadyClusters   int32                  `json:"readyClusters"`
	FailedClusters  int32                  `json:"failedClusters"`
	Warnings        []string               `json:"warnings,omitempty"`

	failures []libv1.ClusterFailure
}

// Key returns NAMESPACE/NAME.
func (c *Cluster) Key() string { return c.Namespace + "/" + c.Name }

// Key returns KIND/NAME or KIND/NAMESPACE/NAME.
func (r *Rollout) Key() string { return OwnerKey(r.Ref()) }

// Ref names the profile or trigger.
func (r *Rollout) Ref() assignment.Ref {
	return assignment.Ref{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
}

// Overview sums up everything in the View's scope.
func (v *View) Overview() *Overview {
	members := v.members()
	overview := &Overview{Clusters: make([]Cluster, len(members)), Rollouts: v.rollouts()}
	for i := range members {
		overview.Clusters[i] = members[i].Cluster
	}
	failures := groupFailures(members, overview.Rollouts)
	overview.Failures, overview.FailureCount = failures[:min(len(failures), maxFailures)], len(failures)
	overview.Forbidden = v.forbidden()
	return overview
}

func (v *View) forbidden() (kindNames []string) {
	for _, t := range v.tables {
		if t.forbidden {
			kindNames = append(kindNames, t.gvk.Kind)
		}
	}
	return kindNames
}

// member is a cluster with what its agent last said, which may be nothing.
type member struct {
	Cluster
	registration *libv1.SveltosCluster
	inTouch      bool
	report       pennantv1.AgentReportStatus
}

func (v *View) members() []member {
	reports, clusters := v.table(pennantv1.AgentReportKind).objects, all[*libv1.SveltosCluster](v)
	members := make([]member, len(clusters))
	for i, cluster := range clusters {
		var status pennantv1.AgentReportStatus
		if report, found := reports[client.ObjectKeyFromObject(cluster)].(*pennantv1.AgentReport); found {
			status = report.Status
		}
		members[i] = newMember(cluster, status)
	}
	return members
}

func newMember(cluster *libv1.SveltosCluster, report pennantv1.AgentReportStatus) member {
	c := Cluster{
		Namespace:  cluster.Namespace,
		Name:       cluster.Name,
		Mode:       "Push",
		Connection: cmp.Or(string(cluster.Status.ConnectionStatus), "Connecting"),
		Message:    cluster.Status.FailureMessage,
		Version:    cluster.Status.Version,
		Paused:     cluster.Spec.Paused,
		Bundles:    report.Total,
	}
	if cluster.Spec.PullMode {
		c.Mode = "Pull"
	}
	inTouch := cluster.Status.ConnectionStatus == libv1.ConnectionHealthy
	ready := meta.FindStatusCondition(cluster.Status.Conditions, pennantv1.ReadyCondition)
	if ready != nil && ready.Status != metav1.ConditionTrue && ready.Reason != pennantv1.PausedReason {
		inTouch, c.Message = false, cmp.Or(ready.Message, c.Message)
	}
	if inTouch && (report.AgentVersion != "" || len(report.Conditions) > 0) {
		c.Results = &Results{Ready: report.Ready, Failed: report.Failed}
	}
	return member{Cluster: c, registration: cluster, inTouch: inTouch, report: report}
}

func (v *View) rollouts() []Rollout {
	rollouts := []Rollout{}
	for _, profile := range all[*configv1.ClusterProfile](v) {
		rollouts = append(rollouts, newRollout("ClusterProfile", profile, &profile.Status.RolloutStatus))
	}
	for _, profile := range all[*configv1.Profile](v) {
		rollouts = append(rollouts, newRollout("Profile", profile, &profile.Status.RolloutStatus))
	}
	for _, trigger := range all[*libv1.EventTrigger](v) {
		rollouts = append(rollouts, newRollout("EventTrigger", trigger, &trigger.Status.RolloutStatus))
	}
	return rollouts
}

func newRollout(kind string, owner metav1.Object, status *libv1.RolloutStatus) Rollout {
	r := Rollout{Kind: kind, Namespace: owner.GetNamespace(), Name: owner.GetName(), Ready: metav1.ConditionUnknown}
	ready := meta.FindStatusCondition(status.Conditions, pennantv1.ReadyCondition)
	if ready == nil || !rollout.Observed(owner, status) {
		r.Message = "the hub has not seen the current spec yet"
		return r
	}
	r.Ready, r.Message = ready.Status, ready.Message
	r.MatchedClusters, r.ReadyClusters, r.FailedClusters = status.MatchedClusters, status.ReadyClusters, status.FailedClusterCount
	r.Warnings, r.failures = append(r.Warnings, status.Warnings...), status.Failures
	if unsupported := meta.FindStatusCondition(status.Conditions, pennantv1.UnsupportedCondition); unsupported != nil {
		r.Warnings = append(r.Warnings, unsupported.Message)
	}
	return r
}
