//go:build unix

package main

import (
	"errors"
	"fmt"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/join"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

// otherOwners deploys one object for each kind of owner that colourProfile leaves out.
const otherOwners = `
apiVersion: v1
kind: ConfigMap
metadata: {name: staged-source}
data: {it.yaml: '{apiVersion: v1, kind: Secret, metadata: {name: staged, namespace: default}}'}
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterPromotion
metadata: {name: staged}
spec:
  profileSpec: {policyRefs: [{kind: ConfigMap, namespace: default, name: staged-source}]}
  stages: [{name: all, clusterSelector: {matchLabels: {site: edge}}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: namespaced-source}
data: {it.yaml: '{apiVersion: v1, kind: Secret, metadata: {name: namespaced, namespace: default}}'}
---
apiVersion: config.projectsveltos.io/v1beta1
kind: Profile
metadata: {name: namespaced}
spec:
  clusterSelector: {matchLabels: {site: edge}}
  policyRefs: [{kind: ConfigMap, name: namespaced-source}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: triggered-source}
data: {it.yaml: '{apiVersion: v1, kind: Secret, metadata: {name: triggered, namespace: default}}'}
---
apiVersion: lib.projectsveltos.io/v1beta1
kind: EventSource
metadata: {name: triggered}
spec: {resourceSelectors: [{group: "", version: v1, kind: Namespace, name: default}]}
---
apiVersion: lib.projectsveltos.io/v1beta1
kind: EventTrigger
metadata: {name: triggered}
spec:
  eventSourceName: triggered
  sourceClusterSelector: {matchLabels: {site: edge}}
  policyRefs: [{kind: ConfigMap, namespace: default, name: triggered-source}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: granted-source}
data: {it.yaml: '{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: granted, namespace: default}}'}
---
apiVersion: lib.projectsveltos.io/v1beta1
kind: RoleRequest
metadata: {name: granted}
spec:
  clusterSelector: {matchLabels: {site: edge}}
  serviceAccountNamespace: default
  serviceAccountName: team
  roleRefs: [{kind: ConfigMap, namespace: default, name: granted-source}]
`

// One server is both the management cluster and the cluster "edge".
func TestDeletingTheCRDsWithdrawsNothing(t *testing.T) {
	t.Parallel()
	log.SetLogger(logr.Discard())
	s := newSite(t, sandboxtest.Cluster(t))
	hub := s.installFleet("blue")
	before := s.addOns()

	// The clusters go later, since their absence would cover for the owners.
	s.deleteCRDs("clusterpromotions.config", "profiles.config", "eventtriggers.lib", "rolerequests.lib")
	s.order("remote", "Remote", "green")
	s.awaitColour("remote", "green")
	var profiles configv1.ClusterProfileList
	must(t, s.api.List(t.Context(), &profiles))
	if len(profiles.Items) != 3 {
		t.Errorf("got %d ClusterProfiles, want the stage's and two more", len(profiles.Items))
	}
	s.deleteCRDs("sveltosclusters.lib")
	s.awaitGone(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: names.Observation("edge")}})
	hub.Terminate()
	must(t, s.api.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: names.Assignment("edge")}, &corev1.Secret{}))

	// A hub that starts amid a deletion has to let the objects go too.
	s.apply(crd.Manifest())
	terminating := definition("clusterprofiles.config")
	must(t, s.api.Delete(t.Context(), terminating))
	profile := &configv1.ClusterProfile{}
	s.await("", "remote", profile, func() error {
		if profile.DeletionTimestamp == nil {
			return errors.New("it is not being deleted")
		}
		return nil
	})
	hub = harness.StartProgram(t, "--kubeconfig", s.Kubeconfig)
	s.awaitGone(terminating)
	hub.Terminate()

	hub = s.installFleet("red")
	for name, uid := range s.addOns() {
		if uid != before[name] {
			t.Errorf("%s was withdrawn, and deployed again", name)
		}
	}
	must(t, s.api.Delete(t.Context(), profile))
	s.awaitGone(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "remote"}})
	hub.Terminate()
}

// installFleet applies the CRDs and all owners, and starts a hub that deploys the colour.
func (s site) installFleet(colour string) *harness.Program {
	s.t.Helper()
	s.apply(crd.Manifest())
	s.apply(otherOwners)
	s.order("remote", "Remote", colour)
	s.order("local", "Local", colour)
	edge := join.Registration{Namespace: "default", Name: "edge", Labels: map[string]string{"site": "edge"}}
	must(s.t, join.PushAccount(s.t.Context(), s.api, edge, s.Config, join.AccountOptions{}))
	hub := harness.StartProgram(s.t, "--kubeconfig", s.Kubeconfig)
	s.awaitColour("remote", colour)
	s.awaitColour("local", colour)
	return hub
}

// addOns waits for all that installFleet deploys, and returns the UIDs.
func (s site) addOns() map[string]string {
	s.t.Helper()
	uids := map[string]string{}
	for name, object := range map[string]client.Object{
		"remote": &corev1.Secret{}, "local": &corev1.Secret{}, "staged": &corev1.Secret{},
		"namespaced": &corev1.Secret{}, "triggered": &corev1.Secret{}, "granted": &rbacv1.Role{},
	} {
		s.await("default", name, object, nil)
		uids[name] = string(object.GetUID())
	}
	return uids
}

func definition(name string) client.Object {
	return &metav1.PartialObjectMetadata{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"},
		ObjectMeta: metav1.ObjectMeta{Name: name + ".projectsveltos.io"},
	}
}

// deleteCRDs returns once they are gone, for which the hub has to release their objects.
func (s site) deleteCRDs(names ...string) {
	s.t.Helper()
	for _, name := range names {
		must(s.t, s.api.Delete(s.t.Context(), definition(name)))
	}
	for _, name := range names {
		s.awaitGone(definition(name))
	}
}

func (s site) awaitGone(object client.Object) {
	s.t.Helper()
	key := client.ObjectKeyFromObject(object)
	sandboxtest.Eventually(s.t, fmt.Sprintf("%T %s to go", object, key), func() error {
		if err := s.api.Get(s.t.Context(), key, object); !apierrors.IsNotFound(err) {
			return errors.Join(errors.New("it is still there"), err)
		}
		return nil
	})
}
