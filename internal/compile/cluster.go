package compile

import (
	"k8s.io/apimachinery/pkg/runtime"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/clusterapi"
	"github.com/pennant-fleet/pennant/internal/facts"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/template"
)

// cluster is a registration. The nil cluster does not exist.
type cluster struct {
	*libv1.SveltosCluster
	id assignment.Cluster
	// These are what templates see. Only a cluster of Cluster API has an infrastructure or a controlPlane.
	object, infrastructure, controlPlane, known Object
	// fingerprints are those of the second stage without MgmtResources, which all owners that have none share.
	fingerprints []fingerprint
}

func (p *pass) cluster(id assignment.Cluster) *cluster {
	c, known := p.clusters[id]
	if !known {
		if registration := p.inputs.Cluster(id); registration != nil {
			c = p.newCluster(id, registration)
		}
		p.clusters[id] = c
	}
	return c
}

func (p *pass) newCluster(id assignment.Cluster, registration *libv1.SveltosCluster) *cluster {
	c := &cluster{SveltosCluster: registration, id: id}
	if record, mirrors := clusterapi.RecordOf(registration); mirrors {
		c.readClusterAPI(p.inputs, record)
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

func (c *cluster) facts() Object {
	if c.known == nil {
		c.known = facts.ForTemplates(c.SveltosCluster)
	}
	return c.known
}

// profileData returns the data of the second stage, still without MgmtResources.
func (c *cluster) profileData() template.ProfileData {
	return template.ProfileData{
		Cluster: c.data(), Facts: c.facts(), InfrastructureProvider: c.infrastructure, KubeadmControlPlane: c.controlPlane,
		MgmtResources: map[string]Object{},
	}
}

func (c *cluster) nameData() template.NameData {
	return template.NameData{Cluster: c.data(), Facts: c.facts(), ClusterNamespace: c.Namespace, ClusterName: c.Name}
}

func management() assignment.Cluster { return assignment.ClusterOf(names.Management()) }
