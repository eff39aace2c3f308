package e2e_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

// installTenantPolicy applies the shipped admission policy, for the users of the World's group alone.
func installTenantPolicy(w *harness.World) {
	manifest, err := os.ReadFile("../../config/install.yaml")
	w.Must(err)
	for document := range strings.SplitSeq(string(manifest), "\n---\n") {
		if strings.Contains(document, "kind: ValidatingAdmissionPolicy") {
			w.Hub.Apply(strings.NewReplacer(
				"pennant-tenant-identity", "$NS",
				"  matchConditions:\n", "  matchConditions:\n    - {name: world, expression: \"'$NS-shop' in request.userInfo.groups\"}\n",
			).Replace(document))
		}
	}
}

// dryRunAs returns a client for a member of the World's group, which changes nothing.
func dryRunAs(w *harness.World, user string) client.Client {
	config := rest.CopyConfig(w.Hub.Server.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: w.Expand(user), Groups: []string{w.Expand("$NS-shop")}}
	c, err := client.New(config, client.Options{Scheme: w.Hub.Client.Scheme(), Mapper: w.Hub.Client.RESTMapper()})
	w.Must(err)
	return client.NewDryRunClient(c)
}

func refusedByPolicy(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "ValidatingAdmissionPolicy") && !strings.Contains(err.Error(), "resulted in error")
}

func TestTheAdmissionPolicyCoversEachKindThatTakesTenantLabels(t *testing.T) {
	w := harness.New(t)
	installTenantPolicy(w)
	w.Hub.Apply(`---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $NS-shop}, rules: [{apiGroups: [config.projectsveltos.io, lib.projectsveltos.io],
  resources: [clusterprofiles, profiles, clusterpromotions, eventtriggers, eventsources, healthchecks, clusterhealthchecks], verbs: ['*']}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: $NS-shop},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: $NS-shop}, subjects: [{kind: Group, name: $NS-shop}]}`)
	shop := dryRunAs(w, "system:serviceaccount:$NS:shop")
	const selectors = "resourceSelectors: [{group: '', version: v1, kind: ConfigMap}]"
	for _, tc := range []struct{ group, kind, spec string }{
		{"config", "ClusterProfile", "tier: 5"},
		{"config", "Profile", "tier: 5"},
		{"config", "ClusterPromotion", "profileSpec: {}, stages: [{name: one, clusterSelector: $SELECT}]"},
		{"lib", "EventTrigger", "sourceClusterSelector: $SELECT, eventSourceName: $NS-admins"},
		{"lib", "EventSource", selectors},
		{"lib", "HealthCheck", selectors + ", evaluateHealth: 'function evaluate() return {} end'"},
		{"lib", "ClusterHealthCheck", "clusterSelector: $SELECT, livenessChecks: [{name: a, type: Addons}], notifications: [{name: a, type: KubernetesEvent}]"},
	} {
		manifest := func(metadata string) string {
			return fmt.Sprintf("---\n{apiVersion: %s.projectsveltos.io/v1beta1, kind: %s, metadata: {namespace: $NS, %s}, spec: {%s}}", tc.group, tc.kind, metadata, tc.spec)
		}
		object := func(metadata string) *unstructured.Unstructured {
			u := &unstructured.Unstructured{}
			w.Must(yaml.Unmarshal([]byte(w.Expand(manifest(metadata))), u))
			return u
		}
		w.Hub.Apply(manifest("name: $NS-admins"))
		w.Eventually("a tenant to create its own "+tc.kind+", and no other", func() error {
			if err := shop.Create(t.Context(), object("name: $NS-new")); !refusedByPolicy(err) {
				return errors.Join(errors.New("one without labels is not refused"), err)
			}
			return shop.Create(t.Context(), object("name: $NS-new, "+shopLabels))
		})
		for name, err := range map[string]error{
			"creating another's":  shop.Create(t.Context(), object("name: $NS-new, "+strings.Replace(shopLabels, "name: shop", "name: lab", 1))),
			"editing an admin's":  shop.Patch(t.Context(), object("name: $NS-admins"), client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"annotations":{"a":"b"}}}`))),
			"deleting an admin's": shop.Delete(t.Context(), object("name: $NS-admins")),
		} {
			if !refusedByPolicy(err) {
				t.Errorf("%s %s: the answer is %v", name, tc.kind, err)
			}
		}
	}
}

func TestTheAdmissionPolicyKeepsEachToTheirOwnIdentity(t *testing.T) {
	w := harness.New(t)
	installTenantPolicy(w)
	allowShop(w, "{apiGroups: [config.projectsveltos.io, lib.projectsveltos.io], resources: ['*'], verbs: ['*']}",
		"{apiGroups: [''], resources: [serviceaccounts], resourceNames: [preview], verbs: [impersonate]}")
	as := func(user string) client.Client { return dryRunAs(w, user) }
	shop := as("system:serviceaccount:$NS:shop")
	profile := func(name, tenant string) *configv1.Profile {
		p := &configv1.Profile{ObjectMeta: metav1.ObjectMeta{Namespace: w.Name, Name: name}}
		if namespace, account, found := strings.Cut(w.Expand(tenant), "/"); found {
			p.Labels = map[string]string{names.TenantNamespaceLabel: namespace, names.TenantNameLabel: account}
		}
		return p
	}
	w.Eventually("the policy to take effect", func() error {
		if err := shop.Create(t.Context(), profile("new", "")); !refusedByPolicy(err) {
			return errors.Join(errors.New("a Profile without labels is not refused"), err)
		}
		return nil
	})
	for name, tenant := range map[string]string{"own": "$NS/shop", "theirs": "$NS/lab", "admins": ""} {
		w.Must(w.Hub.Client.Create(t.Context(), profile(name, tenant)))
		t.Cleanup(func() { w.Hub.Delete("Profile/" + name) })
		w.Hub.WaitField("Profile/"+name, ".metadata.finalizers[0]", names.Finalizer)
	}
	w.Hub.Apply(`---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: $NS-gitops},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, namespace: $NS, name: gitops}]}`)
	w.Eventually("an administrator to be let through", func() error {
		return as("system:serviceaccount:$NS:gitops").Create(t.Context(), profile("new", ""))
	})

	create := func(c client.Client, tenant string) error { return c.Create(t.Context(), profile("new", tenant)) }
	patch := func(name, body string) error {
		return shop.Patch(t.Context(), profile(name, ""), client.RawPatch(types.MergePatchType, []byte(w.Expand(body))))
	}
	const claim = `{"metadata":{"labels":{"projectsveltos.io/serviceaccount-name":"shop"}}}`
	for allowed, attempts := range map[bool]map[string]error{
		true: {
			"its own identity":            create(shop, "$NS/shop"),
			"one that it may impersonate": create(as("jo"), "$NS/preview"),
			"the hub, any identity":       create(as("system:serviceaccount:pennant-system:pennant-hub"), "$NS/lab"),
			"editing its own":             patch("own", `{"spec":{"tier":5}}`),
			"deleting its own":            shop.Delete(t.Context(), profile("own", "")),
			"removing its own finalizer":  patch("own", `{"metadata":{"finalizers":null}}`),
			"the namespace controller":    as("system:serviceaccount:kube-system:namespace-controller").Delete(t.Context(), profile("theirs", "")),
		},
		false: {
			"another's identity":    create(shop, "$NS/lab"),
			"its name elsewhere":    create(shop, "other/shop"),
			"half an identity":      create(shop, "/shop"),
			"kubernetes-admin":      create(as("system:serviceaccount:$NS:kubernetes-admin"), "$NS/kubernetes-admin"),
			"dropping its labels":   patch("own", `{"metadata":{"labels":null}}`),
			"joining a promotion":   patch("own", `{"metadata":{"labels":{"config.projectsveltos.io/promotionname":"base"}}}`),
			"editing another's":     patch("theirs", `{"spec":{"tier":5}}`),
			"claiming another's":    patch("theirs", claim),
			"annotating an admin's": patch("admins", `{"metadata":{"annotations":{"pennant.dev/approve":"deletion"}}}`),
			"removing a finalizer":  patch("admins", `{"metadata":{"finalizers":null}}`),
			"adding a finalizer":    patch("admins", `{"metadata":{"finalizers":["example.com/stay"]}}`),
			"giving it an owner":    patch("admins", `{"metadata":{"ownerReferences":[{"apiVersion":"v1","kind":"ConfigMap","name":"a","uid":"1"}]}}`),
			"deleting another's":    shop.Delete(t.Context(), profile("theirs", "")),
		},
	} {
		for name, err := range attempts {
			if (allowed && err != nil) || (!allowed && !refusedByPolicy(err)) {
				t.Errorf("%s: allowed is %t, and the answer %v", name, allowed, err)
			}
		}
	}
}
