package promotion_test

import (
	"testing"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/promotion"
)

func TestEditedStagesLetNoRevisionPastAGateThatIsStillAhead(t *testing.T) {
	for name, test := range map[string]struct {
		stages     []string
		want, gate string
	}{
		"reordered": {[]string{"qa" + manual, "dev", "prod"}, "qa=2 AwaitingApproval, dev=2 Complete, prod=1 Complete", "qa=2"},
		"replaced":  {[]string{"lab" + manual, "dev", "prod"}, "lab=2 AwaitingApproval, dev=2 Complete, prod=1 Complete", "lab=2"},
		"inserted": {[]string{"dev", "lab" + manual, "qa", "prod"},
			"dev=2 Complete, lab=2 AwaitingApproval, qa=2 Complete, prod=1 Complete", "lab=2"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, "dev", "qa"+manual, "prod")
			f.p.Annotations[promotion.ApproveAnnotation] = "qa=1"
			f.heal()
			f.revise()
			f.heal()
			f.p.Spec.Stages = stagesOf(t, test.stages...)
			f.heal()
			f.expect(test.want)
			f.p.Annotations[promotion.ApproveAnnotation] = test.gate
			f.heal()
			f.expectReady("Succeeded", "revision 2")
		})
	}
}

func TestDelayAndChecksThatAreAddedHoldAWaitingRevision(t *testing.T) {
	f := newFleet(t, "dev"+manual, "prod")
	f.heal()
	f.p.Spec.Stages = stagesOf(t, "dev:{manual: {delay: 1m, postDelayHealthChecks: [{name: smoke, featureID: Helm, kind: Job}]}}", "prod")
	f.p.Annotations[promotion.ApproveAnnotation] = "dev=1"
	f.step()
	f.expect("dev=1 Soaking, prod=0 Pending")
	f.wait(time.Minute)
	f.expect("dev=1 Checking, prod=0 Pending")
	f.heal()
	f.expect("dev=1 Complete, prod=1 Complete")
}

func TestLastStageRepeatsItsDelayAndChecksOnlyUntilTheyHavePassed(t *testing.T) {
	f := newFleet(t, "prod"+checked)
	stumble := func(describe func(*libv1.RolloutStatus)) {
		f.report("app-prod", describe)
		f.report("app-prod", healthy)
	}
	f.heal()
	f.wait(time.Minute)
	stumble(failing)
	f.expect("prod=1 Soaking")
	f.wait(time.Minute)
	f.heal()
	stumble(failing)
	f.expect("prod=1 Complete")
	if len(f.Profiles) != 1 {
		t.Error("the checks run again")
	}
}

func TestPausedClusterDoesNotStandInForAnUnhealthyOne(t *testing.T) {
	// The stage has three clusters, of which one is paused and one healthy.
	for name, test := range map[string]struct {
		third          func(*libv1.RolloutStatus)
		ready, skipped int32
		want           string
	}{
		"the third fails":      {failing, 2, 1, "dev=1 Deploying, prod=0 Pending"},
		"the third is unready": {progressing, 2, 1, "dev=1 Deploying, prod=0 Pending"},
		"the third is offline": {failing, 2, 2, "dev=1 Complete, prod=1 Deploying"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, "dev", "prod")
			f.Clusters[0].Spec.Paused, f.Clusters[0].Status.Ready = true, true
			f.step()
			f.report("app-dev", func(s *libv1.RolloutStatus) {
				test.third(s)
				s.MatchedClusters, s.ReadyClusters = 3, test.ready
				s.Rollout = libv1.Rollout{Phase: libv1.RolloutComplete, Updated: 3 - test.skipped, Skipped: test.skipped}
			})
			f.expect(test.want)
		})
	}
}
