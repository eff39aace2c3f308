package registration

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/names"
)

const (
	managedByLabel   = "app.kubernetes.io/managed-by"
	managedByPennant = "pennant"

	chunkReader = "pennant-chunk-reader"
)

// clusterObjects builds the hub objects that belong to one cluster.
type clusterObjects struct {
	cluster      types.NamespacedName
	hubNamespace string
	// period is the time between heartbeats to ask for.
	period time.Duration
}

func (o clusterObjects) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace:   o.cluster.Namespace,
		Name:        name,
		Labels:      map[string]string{managedByLabel: managedByPennant, names.ClusterLabel: names.LabelValue(o.cluster.Name)},
		Annotations: map[string]string{names.ClusterAnnotation: o.cluster.String()},
	}
}

func (o clusterObjects) report() *pennantv1.AgentReport {
	return &pennantv1.AgentReport{ObjectMeta: o.meta(o.cluster.Name)}
}

func (o clusterObjects) observation() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: o.meta(names.Observation(o.cluster.Name)), Type: names.ObservationSecret}
}

func (o clusterObjects) page(name string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: o.meta(name), Type: names.PageSecret}
}

func (o clusterObjects) lease() *coordinationv1.Lease {
	lease := &coordinationv1.Lease{ObjectMeta: o.meta(names.Agent(o.cluster.Name))}
	if o.period != hublink.DefaultPeriod {
		lease.Annotations[hublink.PeriodAnnotation] = o.period.String()
	}
	return lease
}

func (o clusterObjects) account() *corev1.ServiceAccount {
	return &corev1.ServiceAccount{ObjectMeta: o.meta(names.Agent(o.cluster.Name))}
}

// role grants by name only, and never create, which RBAC cannot limit to a name.
func (o clusterObjects) role(pages []string) *rbacv1.Role {
	name := o.cluster.Name
	readWrite := []string{"get", "update", "patch"}
	return &rbacv1.Role{ObjectMeta: o.meta(names.Agent(name)), Rules: []rbacv1.PolicyRule{
		rule(corev1.GroupName, "secrets", []string{"get", "list", "watch"}, names.Assignment(name)),
		rule(corev1.GroupName, "secrets", readWrite, append([]string{names.Observation(name)}, pages...)...),
		rule(pennantv1.GroupVersion.Group, "agentreports", []string{"get"}, name),
		rule(pennantv1.GroupVersion.Group, "agentreports/status", []string{"update", "patch"}, name),
		rule(coordinationv1.GroupName, "leases", readWrite, names.Agent(name)),
	}}
}

func rule(group, resource string, verbs []string, objects ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, Verbs: verbs, ResourceNames: objects}
}

func (o clusterObjects) request() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: o.meta(credential.RequestName(o.cluster.Name)), Type: credential.RequestSecret}
}

func (o clusterObjects) exchangeAccount() *corev1.ServiceAccount {
	return &corev1.ServiceAccount{ObjectMeta: o.meta(credential.Exchange(o.cluster.Name))}
}

// exchangeRole is all that the agent's long-lived tokens can do.
func (o clusterObjects) exchangeRole() *rbacv1.Role {
	name := o.cluster.Name
	return &rbacv1.Role{ObjectMeta: o.meta(credential.Exchange(name)), Rules: []rbacv1.PolicyRule{
		rule(corev1.GroupName, "secrets", []string{"patch"}, credential.RequestName(name)),
		rule(corev1.GroupName, "secrets", []string{"get"}, credential.GrantName(name)),
	}}
}

func (o clusterObjects) exchangeBinding() *rbacv1.RoleBinding {
	return o.bindingOf(credential.Exchange(o.cluster.Name))
}

func (o clusterObjects) binding() *rbacv1.RoleBinding {
	return o.bindingOf(names.Agent(o.cluster.Name))
}

// bindingOf binds the Role of a name to the ServiceAccount of that name.
func (o clusterObjects) bindingOf(agent string) *rbacv1.RoleBinding {
	return &rbacv1.RoleBinding{
		ObjectMeta: o.meta(agent),
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: agent},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: o.cluster.Namespace, Name: agent}},
	}
}

func (o clusterObjects) chunkBinding() *rbacv1.RoleBinding {
	binding := o.binding()
	binding.Namespace = names.ChunkNamespace(o.hubNamespace)
	binding.Name = names.Joined("pennant-agent", o.cluster.Namespace, o.cluster.Name)
	binding.RoleRef.Name = chunkReader
	return binding
}

// chunkReaderRole is shared by all pull agents. Without list, each can read
// only the chunks whose unguessable names its Assignment gives it.
func chunkReaderRole(hubNamespace string) *rbacv1.Role {
	return &rbacv1.Role{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: names.ChunkNamespace(hubNamespace),
			Name:      chunkReader,
			Labels:    map[string]string{managedByLabel: managedByPennant},
		},
		Rules: []rbacv1.PolicyRule{{APIGroups: []string{corev1.GroupName}, Resources: []string{"secrets"}, Verbs: []string{"get"}}},
	}
}
