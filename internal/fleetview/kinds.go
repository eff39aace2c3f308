package fleetview

import (
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
)

// kind is one kind of object that a View holds.
type kind struct {
	gvk        schema.GroupVersionKind
	emptyList  client.ObjectList
	scope      meta.RESTScope
	perCluster bool // named after a cluster
	labelled   bool // carries the cluster's labels
	required   bool // there is no View for somebody who may not list it
	lean       bool // AgentReports are thinned
}

func kinds() []kind {
	return []kind{
		{gvk: libv1.GroupVersion.WithKind("SveltosCluster"), emptyList: &libv1.SveltosClusterList{}, scope: meta.RESTScopeNamespace, perCluster: true, labelled: true, required: true},
		{gvk: pennantv1.GroupVersion.WithKind("AgentReport"), emptyList: &pennantv1.AgentReportList{}, scope: meta.RESTScopeNamespace, perCluster: true, required: true},
		{gvk: configv1.GroupVersion.WithKind("ClusterProfile"), emptyList: &configv1.ClusterProfileList{}, scope: meta.RESTScopeRoot},
		{gvk: configv1.GroupVersion.WithKind("Profile"), emptyList: &configv1.ProfileList{}, scope: meta.RESTScopeNamespace},
		{gvk: libv1.GroupVersion.WithKind("EventTrigger"), emptyList: &libv1.EventTriggerList{}, scope: meta.RESTScopeRoot},
	}
}

func eventReportKind() kind {
	return kind{gvk: libv1.GroupVersion.WithKind("EventReport"), emptyList: &libv1.EventReportList{}, scope: meta.RESTScopeNamespace, labelled: true}
}

// liveKinds are all the kinds that any query reads.
func liveKinds() []kind {
	all := append(kinds(),
		kind{gvk: configv1.GroupVersion.WithKind("ClusterPromotion"), emptyList: &configv1.ClusterPromotionList{}, scope: meta.RESTScopeRoot},
		kind{gvk: libv1.GroupVersion.WithKind("ClusterSet"), emptyList: &libv1.ClusterSetList{}, scope: meta.RESTScopeRoot},
		kind{gvk: libv1.GroupVersion.WithKind("Set"), emptyList: &libv1.SetList{}, scope: meta.RESTScopeNamespace},
		eventReportKind())
	for i := range all {
		if all[i].gvk.Kind == pennantv1.AgentReportKind {
			all[i].required, all[i].lean = false, true
		}
	}
	return all
}

// fixedMapper spares the client discovery, which costs round trips and cannot be cancelled.
func fixedMapper() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	for _, k := range liveKinds() {
		mapper.Add(k.gvk, k.scope)
	}
	return mapper
}

func (k kind) newList() client.ObjectList { return k.emptyList.DeepCopyObject().(client.ObjectList) }

func (k kind) options(scope Scope) *client.ListOptions {
	options := &client.ListOptions{Namespace: scope.Namespace}
	if k.perCluster && scope.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", scope.Name)
	}
	if k.labelled {
		options.LabelSelector = scope.Selector
	}
	return options
}
