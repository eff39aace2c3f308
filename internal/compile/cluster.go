package compile

import (
	"k8s.io/apimachinery/pkg/runtime"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/template"
)

// cluster is a registration. The nil cluster does not exist.
type cluster struct {
	*libv1.SveltosCluster
	id     assignment.Cluster
	object Object
}

func (p *pass) cluster(id assignment.Cluster) *cluster {
	c, known := p.clusters[id]
	if !known {
		if registration := p.inputs.Cluster(id); registration != nil {
			c = &cluster{SveltosCluster: registration, id: id}
		}
		p.clusters[id] = c
	}
	return c
}

func (c *cluster) deleting() bool { return c != nil && c.DeletionTimestamp != nil }

// leaving reports whether the cluster asks for all its add-ons to be withdrawn.
func (c *cluster) leaving() bool {
	return c != nil && c.Annotations[names.WithdrawAnnotation] == "true"
}

// registered reports whether the cluster has an Assignment to hold bundles, ready or not.
func (c *cluster) registered() bool { return c != nil && !c.deleting() }

func (c *cluster) usable() bool { return c.registered() && c.Status.Ready }

// data returns the cluster as templates see it.
func (c *cluster) data() Object {
	if c.object == nil {
		// A type that was decoded from JSON always converts.
		c.object, _ = runtime.DefaultUnstructuredConverter.ToUnstructured(c.SveltosCluster)
		c.object["apiVersion"], c.object["kind"] = libv1.GroupVersion.String(), libv1.SveltosClusterKind
	}
	return c.object
}

func (c *cluster) nameData() template.NameData {
	return template.NameData{Cluster: c.data(), ClusterNamespace: c.Namespace, ClusterName: c.Name}
}

func management() assignment.Cluster { return assignment.ClusterOf(names.Management()) }
