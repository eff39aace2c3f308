package e2e_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/names"
)

const (
	// shopUser is what the tenant $NS/shop acts as in a managed cluster.
	shopUser   = "system:serviceaccount:projectsveltos:$NS--shop"
	shopLabels = "labels: {projectsveltos.io/serviceaccount-namespace: $NS, projectsveltos.io/serviceaccount-name: shop}"
	// everythingButJobs is enough for manifests, charts and the reloader.
	everythingButJobs = "{apiGroups: ['', apps], resources: ['*'], verbs: ['*']}"
)

// grantShop gives the tenant a Role in $NS of the World's clusters, and returns the RoleRequest.
func grantShop(w *harness.World, rules ...string) string {
	w.Source("roles", "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: $NS, name: shop}, rules: ["+strings.Join(rules, ", ")+"]}")
	w.Hub.Apply(`---
{apiVersion: lib.projectsveltos.io/v1beta1, kind: RoleRequest, metadata: {name: $NS-shop}, spec: {clusterSelector: $SELECT,
  serviceAccountNamespace: $NS, serviceAccountName: shop, roleRefs: [{kind: ConfigMap, namespace: $NS, name: roles}]}}`)
	return w.Expand("RoleRequest/$NS-shop")
}

// applyAsShops creates or replaces $NS-<name> with the tenant's labels, and returns its reference.
func applyAsShops(w *harness.World, kind, name, spec string) string {
	group := "lib"
	if strings.HasSuffix(kind, "Profile") {
		group, spec = "config", "clusterSelector: $SELECT\n"+spec
	}
	w.Hub.Apply(fmt.Sprintf("apiVersion: %s.projectsveltos.io/v1beta1\nkind: %s\nmetadata: {name: $NS-%s, %s}\nspec:\n  %s",
		group, kind, name, shopLabels, strings.ReplaceAll(spec, "\n", "\n  ")))
	return w.Expand(kind + "/$NS-" + name)
}

func elsewhere(manifest string) string { return strings.ReplaceAll(manifest, "$NS", "$NS-other") }

func TestATenantDeploysWithinItsRoleRequestUntilThatIsRevoked(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		c.Namespace("$NS-other")
		spec := asManifest(w, "app", "app", "blue") + asRelease(w, "", "web", "blue")
		profile := applyAsShops(w, "Profile", "app", spec)
		w.WaitNotReady(profile, "no RoleRequest gives tenant $NS/shop rights in cluster "+c.Key.String())
		c.ExpectAbsent("ConfigMap/app", "ConfigMap/web")

		request := grantShop(w, everythingButJobs)
		w.WaitReady(request, "ready on 1 cluster")
		w.WaitReady(profile)
		c.WaitPresent("ServiceAccount/projectsveltos/$NS--shop", "ConfigMap/app", "ConfigMap/web")

		w.Source("beyond", elsewhere(harness.ConfigMap("manifest", "x")))
		publishMirror(w, "beyond", "1.0.0", elsewhere(harness.ConfigMap("charted", "x")))
		beyond := []string{
			applyAsShops(w, "ClusterProfile", "manifest", harness.PolicyRefs("beyond")),
			applyAsShops(w, "ClusterProfile", "chart", "helmCharts:\n"+mirrorEntry("beyond", "x")),
		}
		for _, ref := range beyond {
			w.WaitNotReady(ref, "forbidden", shopUser)
		}
		c.ExpectAbsent("ConfigMap/$NS-other/manifest", "ConfigMap/$NS-other/charted")
		w.Hub.Delete(beyond...)
		w.Hub.WaitAbsent(beyond...)

		deployed := c.Snapshot("ConfigMap/app", "ConfigMap/web", "Release/web")
		w.Hub.Delete(request)
		w.Hub.WaitAbsent(request)
		c.ExpectAbsent("Role/shop", "ServiceAccount/projectsveltos/$NS--shop")
		w.WaitNotReady(profile, "no RoleRequest gives tenant")
		w.Hub.Delete(profile)
		w.WaitNotReady(profile, "withdrawing", "no RoleRequest gives "+shopUser, "LeavePolicies")
		deployed.ExpectUntouched()

		w.Hub.Patch(profile, "spec: {stopMatchingBehavior: LeavePolicies}")
		w.Hub.WaitAbsent(profile)
		c.WaitValue("app", "blue")
	})
}

func TestATenantRemovesWithItsOwnRightsAlsoAfterARestart(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("pull", harness.Pull)
	request := grantShop(w, "{apiGroups: [''], resources: ['*'], verbs: [get, list, watch, create, update, patch]}")
	manifest := applyAsShops(w, "ClusterProfile", "manifest", asManifest(w, "app", "app", "x"))
	chart := applyAsShops(w, "ClusterProfile", "chart", asRelease(w, "", "web", "x"))
	w.WaitReady(manifest)
	w.WaitReady(chart)

	c.StopAgent()
	w.Hub.Label(manifest, names.TenantNameLabel, "kubernetes-admin")
	w.Source("app", harness.ConfigMap("successor", "x"))
	w.Hub.Delete(chart)
	c.StartAgent()
	w.WaitNotReady(manifest, "removing ConfigMap $NS/app", shopUser, "cannot delete")
	w.WaitNotReady(chart, shopUser, "cannot delete")

	grantShop(w, everythingButJobs)
	c.WaitAbsent("ConfigMap/app", "ConfigMap/web")
	w.Hub.WaitAbsent(chart)

	// When both stop selecting the cluster, the rights outlast the add-ons.
	w.WaitReady(applyAsShops(w, "ClusterProfile", "last", asManifest(w, "last", "last", "x")+asRelease(w, "", "db", "x")))
	w.Hub.Label(c.Ref, "world", "another")
	c.WaitAbsent("ConfigMap/last", "ConfigMap/db", "Role/shop")
	w.WaitReason(request, "NoClusters")
}

func TestATenantNeitherTakesNorKeepsWhatItMayNotWrite(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("push", harness.Push)
	grantShop(w, "{apiGroups: [''], resources: [configmaps], resourceNames: [shared], verbs: ['*']}")
	w.Source("admins", harness.ConfigMap("kept", "admin")+harness.ConfigMap("shared", "admin"))
	admins := w.ClusterProfile("admins", "syncMode: ContinuousWithDriftDetection\n"+harness.PolicyRefs("admins")+asRelease(w, "", "web", "admin"))
	w.WaitReady(admins)

	w.Source("shops", harness.ConfigMap("kept", "shop")+harness.ConfigMap("later", "shop")+harness.ConfigMap("shared", "shop"))
	shops := applyAsShops(w, "ClusterProfile", "shops", "tier: 1\ncontinueOnError: true\ndependsOn: [$NS-base]\n"+
		harness.PolicyRefs("shops")+"helmCharts:\n"+mirrorEntry("web", "shop"))
	base := w.ClusterProfile("base", asManifest(w, "base", "base", "x"))
	w.WaitNotReady(shops, "forbidden")
	c.WaitValue("shared", "shop")

	c.Apply(harness.ConfigMap("kept", "drifted") + harness.ConfigMap("web", "drifted"))
	c.WaitValue("kept", "admin")
	c.WaitValue("web", "admin")
	w.WaitReady(w.ClusterProfile("later", asManifest(w, "later", "later", "admin")))

	w.Hub.Delete(admins, base)
	c.WaitAbsent("ConfigMap/kept", "ConfigMap/web", "ConfigMap/base")
	c.WaitValue("shared", "shop")
}

func TestATenantsPausedRolloutKeepsNothingOfAnAdministrators(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("push", harness.Push)
	request := grantShop(w, everythingButJobs)
	w.Source("shops", harness.ConfigMap("own", "shop"))
	shops := applyAsShops(w, "ClusterProfile", "shops", harness.PolicyRefs("shops"))
	admins := w.ClusterProfile("admins", asManifest(w, "admins", "kept", "admin"))
	w.WaitReady(shops)
	w.WaitReady(admins)

	w.Hub.Annotate(shops, names.PauseRolloutAnnotation, "true")
	w.WaitReady(shops)
	w.Source("shops", harness.ConfigMap("own", "shop")+harness.ConfigMap("kept", "shop")+harness.ConfigMap("later", "shop")+
		"---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: $NS, name: shop}}")
	w.WaitNotReady(shops, "paused")
	later := w.ClusterProfile("later", asManifest(w, "later", "later", "admin"))
	w.WaitReady(later)

	w.Hub.Delete(admins, later)
	c.WaitAbsent("ConfigMap/kept", "ConfigMap/later")
	w.Hub.Delete(request)
	c.WaitAbsent("Role/shop")
	w.Hub.WaitAbsent(admins, later, request)
}

func TestRightsGoOnlyWithTheirLastRoleRequestAndNeverPassToTheTenant(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("push", harness.Push)
	first := grantShop(w, "{apiGroups: ['*'], resources: ['*'], verbs: ['*']}")
	w.Hub.Apply("---\n{apiVersion: lib.projectsveltos.io/v1beta1, kind: RoleRequest, metadata: {name: $NS-spare}, spec: {clusterSelector: $SELECT, " +
		"serviceAccountNamespace: $NS, serviceAccountName: shop, roleRefs: [{kind: ConfigMap, namespace: $NS, name: roles}]}}")
	w.WaitReady(first)
	w.WaitReady("RoleRequest/$NS-spare")
	w.WaitNotReady(applyAsShops(w, "ClusterProfile", "roles", "tier: 1\n"+harness.PolicyRefs("roles")), "RoleRequest $NS-shop, which no tenant outranks")

	role, account := c.Record("Role/shop"), c.Record("ServiceAccount/projectsveltos/$NS--shop")
	w.Hub.Delete(first)
	w.Hub.WaitAbsent(first)
	w.WaitReady("RoleRequest/$NS-spare")
	role.ExpectNeverAbsent()
	account.ExpectNeverAbsent()

	w.Hub.Delete("RoleRequest/$NS-spare")
	c.WaitAbsent("Role/shop", "ServiceAccount/projectsveltos/$NS--shop")
}

func TestDriftCorrectionAndTheReloaderActAsTheTenant(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("push", harness.Push)
	grantShop(w, everythingButJobs)
	c.Apply(harness.ConfigMap("mounted", "one"))
	w.Source("app", harness.ConfigMap("app", "blue")+
		strings.Replace(webDeployment("web", "web:1"), "spec: {containers", "spec: {volumes: [{name: data, configMap: {name: mounted}}], containers", 1))
	profile := applyAsShops(w, "ClusterProfile", "app", "syncMode: ContinuousWithDriftDetection\nreloader: true\n"+harness.PolicyRefs("app"))
	w.WaitReady(profile)
	w.Eventually("the mounted data to be noted", func() error {
		return w.Contains(c.Field("Deployment/web", ".metadata.annotations"), "pennant.dev/mounted-data")
	})

	grantShop(w, "{apiGroups: ['', apps], resources: ['*'], verbs: [get, list, watch]}")
	cluster, err := kube.NewClient(c.Server.Config)
	w.Must(err)
	configMaps := cluster.As(w.Expand(shopUser)).Metadata.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(w.Name)
	w.Eventually("the API server to enforce the narrower Role", func() error {
		if _, err := configMaps.Patch(t.Context(), "app", types.MergePatchType, []byte("{}"), metav1.PatchOptions{}); !apierrors.IsForbidden(err) {
			return errors.Join(errors.New("the tenant may still patch"), err)
		}
		return nil
	})
	deployment := c.Snapshot("Deployment/web")
	c.Apply(harness.ConfigMap("mounted", "two") + harness.ConfigMap("app", "drifted"))
	w.WaitNotReady(profile, shopUser, "cannot patch")
	c.Barrier()
	deployment.ExpectUntouched()

	grantShop(w, everythingButJobs)
	c.WaitValue("app", "blue")
	w.Eventually("the restart", func() error {
		return w.Contains(c.Field("Deployment/web", ".spec.template.metadata.annotations"), "pennant.dev/reloaded-for")
	})
}

func TestChecksLookupsAndObservationActAsTheTenant(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		c.Namespace("$NS-other")
		c.Apply(harness.ConfigMap("own", "x") + elsewhere(harness.ConfigMap("theirs", "x")))
		w.WaitReady(grantShop(w, everythingButJobs))
		w.Source("job", "{apiVersion: batch/v1, kind: Job, metadata: {namespace: $NS, name: smoke}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}")
		w.Source("release", `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: $NS-other, name: web, annotations: {pennant.dev/helm-engine: builtin}},
  spec: {interval: 1m, chart: {spec: {chart: $NS-web, sourceRef: {kind: HelmRepository, name: charts}}}, valuesFrom: [{kind: ConfigMap, name: theirs}]}}`+
			"\n---\n{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {namespace: $NS-other, name: charts}, spec: {url: '$CHARTS'}}")
		publishMirror(w, "web", "1.0.0")
		w.Source("seen", harness.ConfigMap("seen-{{ .MatchingResource.Name }}", "x"), names.InstantiateAnnotation)
		observe := func(name, namespace string) string {
			applyAsShops(w, "EventSource", name, "resourceSelectors: [{group: '', version: v1, kind: ConfigMap, namespace: "+namespace+", name: "+name+"}]")
			return applyAsShops(w, "EventTrigger", name, "sourceClusterSelector: $SELECT\noneForEvent: true\neventSourceName: $NS-"+name+"\n"+harness.PolicyRefs("seen"))
		}
		checked := func(name, check string) string {
			return applyAsShops(w, "ClusterProfile", name, "validateHealths: [{name: c, featureID: Resources, "+check+"}]")
		}

		for ref, refusal := range map[string]string{
			checked("objects", "group: '', version: v1, kind: ConfigMap, namespace: $NS-other"): `resource "configmaps"`,
			checked("job", "jobCheck: {jobRef: {kind: ConfigMap, namespace: $NS, name: job}}"):  `cannot create resource "jobs"`,
			applyAsShops(w, "ClusterProfile", "lookup", harness.PolicyRefs("release")):          "ConfigMap $NS-other/theirs",
			observe("theirs", "$NS-other"): "EventSource $NS-theirs",
		} {
			w.WaitNotReady(ref, "forbidden", shopUser, refusal)
		}
		observe("own", "$NS")
		c.WaitPresent("ConfigMap/seen-own")
	})
}

func TestATenantsLocalWorkHasItsRightsOnTheHub(t *testing.T) {
	w := harness.New(t)
	w.Cluster("push", harness.Push)
	w.Source("local", harness.ConfigMap("note", "x"))
	profile := applyAsShops(w, "Profile", "local", "policyRefs: [{kind: ConfigMap, name: local, deploymentType: Local}]")
	w.WaitNotReady(profile, "forbidden", "system:serviceaccount:$NS:shop")
	w.Hub.ExpectAbsent("ConfigMap/note")

	allowShop(w, "{apiGroups: [''], resources: [configmaps], verbs: ['*']}")
	w.Hub.WaitValue("note", "x")
}

func TestARoleRequestForTheManagementClusterGivesTheTenantItsRightsThere(t *testing.T) {
	w := harness.New(t)
	w.Cluster("push", harness.Push)
	w.Source("roles", "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: $NS, name: shop}, rules: ["+everythingButJobs+"]}")
	// No other World's profile selects the management cluster by this label.
	mgmt := w.Management()
	mgmt.Label(mgmt.Ref, w.Name, "shop")
	t.Cleanup(func() { mgmt.Label(mgmt.Ref, w.Name, "") })
	w.Hub.Apply(`---
{apiVersion: lib.projectsveltos.io/v1beta1, kind: RoleRequest, metadata: {name: $NS-shop}, spec: {clusterSelector: {matchLabels: {$NS: shop}},
  serviceAccountNamespace: $NS, serviceAccountName: shop, roleRefs: [{kind: ConfigMap, namespace: $NS, name: roles}]}}`)
	const request = "RoleRequest/$NS-shop"
	w.WaitReady(request, "ready on 1 cluster")
	w.Hub.ExpectAbsent("ServiceAccount/projectsveltos/$NS--shop")

	w.Source("local", harness.ConfigMap("note", "x"))
	profile := applyAsShops(w, "Profile", "local", "policyRefs: [{kind: ConfigMap, name: local, deploymentType: Local}]")
	w.Hub.WaitValue("note", "x")
	w.Hub.Delete(profile)
	w.Hub.WaitAbsent(profile, "ConfigMap/note")
	w.Hub.Delete(request)
	w.Hub.WaitAbsent(request, "Role/shop")
}

func TestATenantsProfileRemovesNothingWithAnAdministratorsRights(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("push", harness.Push)
	w.WaitReady(grantShop(w, "{apiGroups: [''], resources: [configmaps], resourceNames: [own], verbs: ['*']}"))
	w.WaitReady(w.ClusterProfile("app", asManifest(w, "admins", "admins", "x")))

	profile := applyAsShops(w, "ClusterProfile", "app", asManifest(w, "own", "own", "x"))
	w.WaitNotReady(profile, "removing ConfigMap $NS/admins", shopUser, "cannot delete")
	c.WaitValue("admins", "x")
	w.Hub.Label(profile, names.TenantNameLabel, "kubernetes-admin")
	c.WaitAbsent("ConfigMap/admins")
}

func TestAProfileLearnsNothingOfClusterScopedObjects(t *testing.T) {
	w := harness.New(t)
	w.Cluster("push", harness.Push)
	reading := func(name, resource string) string {
		return w.Profile(name, "templateResourceRefs: [{identifier: X, optional: true, resource: {apiVersion: v1, "+resource+"}}]\n"+harness.PolicyRefs("show"))
	}
	w.Source("show", harness.ConfigMap("shown", "x"))
	w.WaitNotReady(reading("present", "kind: Namespace, name: default"), "Namespace default is outside namespace $NS")
	w.WaitNotReady(reading("absent", "kind: Namespace, name: $NS-absent"), "Namespace $NS-absent is outside namespace $NS")

	own := w.Profile("own", "templateResourceRefs: [{identifier: X, resource: {apiVersion: v1, kind: ServiceAccount, name: late}}]\n"+harness.PolicyRefs("show"))
	w.WaitNotReady(own, "ServiceAccount $NS/late does not exist")
	w.Hub.Apply("---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: late}}")
	w.WaitReady(own)
}

// allowShop gives the tenant's ServiceAccount rights in $NS of the management cluster.
func allowShop(w *harness.World, rules ...string) {
	w.Hub.Apply(`---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: shop}, rules: [` + strings.Join(rules, ", ") + `]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: shop}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: shop},
  subjects: [{kind: ServiceAccount, namespace: $NS, name: shop}, {kind: Group, name: $NS-shop}]}`)
}
