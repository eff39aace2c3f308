package e2e_test

import (
	"fmt"
	"testing"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/promotion"
)

func TestGuardHoldsAStagesTypoAndAPromotionsDeletion(t *testing.T) {
	const approve = "approve clusterpromotion/$NS-app"
	w := harness.New(t)
	v := &wave{World: w, t: t}
	for n, env := range []string{"dev", "dev", "prod", "prod"} {
		v.clusters = append(v.clusters, w.Cluster(fmt.Sprintf("c%d", n), push, harness.Labelled("env", env)))
	}
	apply := func(prod string) {
		applyPromotion(w, harness.PolicyRefs("app"), stageOf("dev", "dev", ""), stageOf("prod", prod, ""))
	}
	// The promotion repeats each profile's hold, and names one profile at a time.
	waitHeld := func(stages ...string) {
		t.Helper()
		for _, stage := range stages {
			v.profile = "ClusterProfile/$NS-app-" + stage
			v.waitHeld(2, "2 of 2 clusters")
		}
		w.WaitReason(appPromotion, pennantv1.ApprovalNeededReason, "a withdrawal is held", "2 of 2 clusters")
	}
	v.publish("1")
	apply("prod")
	w.Hub.Annotate(appPromotion, names.GuardCountAnnotation, "2")
	w.Hub.WaitField("ClusterProfile/$NS-app-prod", `.metadata.annotations.pennant\.dev/guard-count`, "2")
	w.WaitReady(appPromotion)

	apply("prdo")
	waitHeld("prod")
	v.expectValues("1 1 1 1")
	v.pennant(approve, 0, "$NS-app-prod", "2 of 2 clusters")
	v.waitValues("1 1 - -")
	apply("prod")
	v.waitValues("1 1 1 1")
	w.WaitReady(appPromotion)

	w.Hub.Delete(appPromotion)
	waitHeld("dev", "prod")
	v.expectValues("1 1 1 1")
	v.pennant(approve, 1, "choose with --stage")
	v.pennant(approve+" --stage dev", 0)
	v.waitValues("- - 1 1")
	w.Hub.WaitAbsent("ClusterProfile/$NS-app-dev")
	v.pennant(approve, 0, "$NS-app-prod")
	v.waitValues("- - - -")
	w.Hub.WaitAbsent(appPromotion)
}

func TestSourceStaysPinnedWhileNoClusterGetsToReadIt(t *testing.T) {
	const prodProfile = "ClusterProfile/$NS-app-prod"
	w := harness.New(t)
	_, prod := devAndProd(w)
	account := func(name string) {
		w.Hub.Apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: " + name + "}}")
	}
	account("dev")
	account("prod")
	w.Source("for-dev", harness.ConfigMap("own", "one"))
	w.Source("for-prod", harness.ConfigMap("own", "one"))
	applyPromotion(w, `policyRefs: [{kind: ConfigMap, name: 'for-{{ .Cluster.metadata.name }}'}],
  templateResourceRefs: [{identifier: account, resource: {apiVersion: v1, kind: ServiceAccount, name: '{{ .Cluster.metadata.name }}'}}]`,
		stageOf("dev", "dev", "manual: {}"), stageOf("prod", "prod", ""))
	approveDev(w)
	w.WaitReady(appPromotion, "revision 1")

	// A profile that is not the promotion's has no say in its numbers.
	w.Hub.Annotate(w.ClusterProfile("bystander", ""), promotion.RevisionAnnotation, w.Name+"-app/1000")
	w.Hub.Delete("ServiceAccount/prod")
	w.WaitNotReady(prodProfile, "does not exist")
	w.Source("for-dev", harness.ConfigMap("own", "two"))
	w.WaitReason(appPromotion, pennantv1.ApprovalNeededReason, "dev=2")
	account("prod")
	w.WaitReady(prodProfile)
	w.Source("for-prod", harness.ConfigMap("own", "two"))
	w.WaitReason(appPromotion, pennantv1.ApprovalNeededReason, "dev=3")

	w.Hub.Delete(revisionSecret(w, 3))
	w.WaitReason(appPromotion, pennantv1.ApprovalNeededReason, "dev=4")
	if err := w.Contains(fmt.Sprint(promotionOf(w).Status.History[3].Causes), "revision 3 is no longer stored", "ConfigMap $NS/for-prod"); err != nil {
		t.Error(err)
	}
	fieldIs(t, prod.API, "ConfigMap/own", ".data.value", "one")
}

func TestOnlyWatchedFieldsMakeARevision(t *testing.T) {
	w := harness.New(t)
	dev := w.Cluster("dev", push, harness.Labelled("env", "dev"))
	w.Hub.Apply(harness.ConfigMap("facts", "one"))
	w.Source("app", harness.ConfigMap("app", `{{ (getResource "facts").data.value }}`), names.TemplateAnnotation)
	w.Source("other", harness.ConfigMap("other", "one"))
	applyPromotion(w, `policyRefs: [{kind: ConfigMap, name: app}, {kind: ConfigMap, name: other}],
  templateResourceRefs: [{identifier: facts, watchFields: [data.value], resource: {apiVersion: v1, kind: ConfigMap, name: facts}}]`, stageOf("dev", "dev", ""))
	w.WaitReady(appPromotion, "revision 1")

	w.Hub.Patch("ConfigMap/facts", "data: {synced: today}")
	dev.Barrier()
	w.Source("other", harness.ConfigMap("other", "two"))
	dev.WaitValue("other", "two")
	if got, want := fmt.Sprint(promotionOf(w).Status.History[1].Causes), w.Expand("[ConfigMap $NS/other]"); got != want {
		t.Errorf("the causes are %s, want %s", got, want)
	}
	w.Hub.Patch("ConfigMap/facts", "data: {value: two}")
	dev.WaitValue("app", "two")
}
