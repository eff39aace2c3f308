package e2e_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/test/harness"
)

// installTenantPolicy applies the shipped admission policy, for the World's namespace alone.
func installTenantPolicy(w *harness.World) {
	manifest, err := os.ReadFile("../../config/install.yaml")
	w.Must(err)
	for document := range strings.SplitSeq(string(manifest), "\n---\n") {
		if strings.Contains(document, "kind: ValidatingAdmissionPolicy") {
			w.Hub.Apply(strings.NewReplacer(
				"pennant-tenant-identity", "$NS",
				"  matchConditions:\n", "  matchConditions:\n    - {name: world, expression: \"request.?namespace.orValue('') == '$NS'\"}\n",
			).Replace(document))
		}
	}
}

func TestTheAdmissionPolicyKeepsEachToTheirOwnIdentity(t *testing.T) {
	w := harness.New(t)
	installTenantPolicy(w)
	allowShop(w, "{apiGroups: [config.projectsveltos.io, lib.projectsveltos.io], resources: ['*'], verbs: ['*']}",
		"{apiGroups: [''], resources: [serviceaccounts], resourceNames: [preview], verbs: [impersonate]}")
	as := func(user string) client.Client {
		config := rest.CopyConfig(w.Hub.Server.Config)
		config.Impersonate = rest.ImpersonationConfig{UserName: w.Expand(user), Groups: []string{w.Expand("$NS-shop")}}
		c, err := client.New(config, client.Options{Scheme: w.Hub.Client.Scheme(), Mapper: w.Hub.Client.RESTMapper()})
		w.Must(err)
		return client.NewDryRunClient(c)
	}
	shop := as("system:serviceaccount:$NS:shop")
	profile := func(name, tenant string) *configv1.Profile {
		p := &configv1.Profile{ObjectMeta: metav1.ObjectMeta{Namespace: w.Name, Name: name}}
		if namespace, account, found := strings.Cut(w.Expand(tenant), "/"); found {
			p.Labels = map[string]string{names.TenantNamespaceLabel: namespace, names.TenantNameLabel: account}
		}
		return p
	}
	refused := func(err error) bool {
		return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "ValidatingAdmissionPolicy") && !strings.Contains(err.Error(), "resulted in error")
	}
	w.Eventually("the policy to take effect", func() error {
		if err := shop.Create(t.Context(), profile("new", "")); !refused(err) {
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
			"removing a finalizer":        patch("admins", `{"metadata":{"finalizers":null}}`),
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
			"adding a finalizer":    patch("admins", `{"metadata":{"finalizers":["example.com/stay"]}}`),
			"giving it an owner":    patch("admins", `{"metadata":{"ownerReferences":[{"apiVersion":"v1","kind":"ConfigMap","name":"a","uid":"1"}]}}`),
			"deleting another's":    shop.Delete(t.Context(), profile("theirs", "")),
		},
	} {
		for name, err := range attempts {
			if (allowed && err != nil) || (!allowed && !refused(err)) {
				t.Errorf("%s: allowed is %t, and the answer %v", name, allowed, err)
			}
		}
	}
}
