// Package survey is how a controller puts questions to clusters' agents.
// They travel in the Assignment and are answered in the observation, as the
// EventSources of triggers are.
package survey

import (
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// Survey is called in every reconcile of every cluster, so it has to be quick
// and must not block. Calls for one cluster never overlap, and none comes before
// the handlers of the hub's informer.Set have seen every stored object.
type Survey interface {
	// Ask adds its questions for a cluster, which may not be ready yet. A name
	// starts with the survey's own prefix and a slash, and holds no space.
	Ask(cluster *libv1.SveltosCluster, questions assignment.Questions)
	// Hear is told what is known of the cluster, after Ask.
	Hear(facts Facts)
}

// FleetWide is a Survey that sums up all clusters. In a sharded hub only the leader's is asked and hears.
type FleetWide interface {
	Survey
	// Pose adds what Ask would, for a cluster that it will not hear of.
	Pose(cluster *libv1.SveltosCluster, questions assignment.Questions)
}

// Fleet lets a Survey have clusters reconciled.
type Fleet interface {
	// Refresh has one cluster asked and heard again, and RefreshAll every one.
	Refresh(cluster assignment.Cluster)
	RefreshAll()
	// Warm reports whether every cluster has been heard since the hub started.
	Warm() bool
}

// Facts is what the hub knows of one cluster. Nothing in it may be changed.
type Facts struct {
	ID assignment.Cluster
	// Cluster is nil once it is deleted or being deleted.
	Cluster *libv1.SveltosCluster
	// Questions are those of all surveys.
	Questions assignment.Questions
	// Replies has an entry for each question whose current version the agent has
	// replied to. That may be long ago: see the cluster's connectionStatus.
	Replies map[string]Reply
	// Addons is the worst state among the profiles and triggers that select the cluster.
	Addons Addons
}

// Reply has either an Answer or the reason why there is none.
type Reply struct {
	Answer *eventframework.Answer
	Error  string
}

// Addons is how a cluster's deployments stand. Owner and Message are empty if State is Ready.
type Addons struct {
	State   pennantv1.State
	Owner   assignment.Ref
	Message string
}
