// Package assignment is the wire format between hub and agent: the Assignment
// that goes down, and the observation that comes up.
//
// The JSON of these types is stored. A field may be added if an agent that
// ignores it stays safe; anything else needs a new format version.
package assignment

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/paging"
)

// Assignment is all the bundles that one cluster executes, by key.
type Assignment = paging.Document[Header, Bundle]

// Format reads and writes Assignments. Their pages are chunks.
func Format() paging.Format[Header, Bundle] {
	return paging.Format[Header, Bundle]{Name: "Assignment", Version: 1}
}

// Header is what an Assignment says beside its bundles.
type Header struct {
	// ChunkNamespace is where the chunks that the Assignment names are stored.
	ChunkNamespace string `json:"chunkNamespace"`
	// Mailbox changes when the objects that the agent writes to are replaced,
	// which tells it to write them again.
	Mailbox string `json:"mailbox,omitempty"`
	// Watches are the EventSources to evaluate, by name.
	Watches Watches `json:"watches,omitempty"`
	// Questions are those of Classifiers, HealthChecks and the cluster's own checks.
	Questions Questions `json:"questions,omitempty"`
	// Spent are the CloudEvents that the agent may forget.
	Spent Spent `json:"spent,omitempty"`
	// Foreign is true if a bundle originates in another cluster.
	Foreign bool `json:"foreign,omitempty"`
	// Reserved has what the owners that wait for their turn will take over.
	Reserved []Reservation `json:"reserved,omitempty"`
	// Audit asks the agent to examine its cluster once. Each new value asks again.
	Audit string `json:"audit,omitempty"`
}

// Watches asks an agent to observe objects. The keys name the results in its observation.
type Watches map[string]Watch

// Watch is what to observe, and as whom.
type Watch struct {
	libv1.EventSourceSpec `json:",inline"`
	// User, if set, is the tenant's account, which the agent impersonates.
	User string `json:"user,omitempty"`
}

// Digest identifies a version of the watch. What one user saw is no answer for another.
func (w Watch) Digest() string { return digest.Of(w) }

// Questions asks an agent for verdicts. The keys name them among the watches of its observation, and hold a slash.
type Questions map[string]eventframework.Question

// Spent lists, by watch, the versions of CloudEvents that every trigger has finished deleting.
type Spent map[string][]string

// Cluster identifies a registration, as namespace/name.
type Cluster string

// ClusterOf returns the identity of the SveltosCluster with that key.
func ClusterOf(key types.NamespacedName) Cluster { return Cluster(key.String()) }

// Key returns the namespace and name of the SveltosCluster.
func (c Cluster) Key() types.NamespacedName {
	namespace, name, _ := strings.Cut(string(c), "/")
	return types.NamespacedName{Namespace: namespace, Name: name}
}

// Ref names an object of a well-known kind.
type Ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// CompareRefs orders by kind, namespace and name.
func CompareRefs(a, b Ref) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Kind + " " + r.Name
	}
	return r.Kind + " " + r.Namespace + "/" + r.Name
}
