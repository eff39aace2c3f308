package promotion_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/promotion"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// fleet stands for the hub around Step. Like the hub, it keeps nothing but what would be stored.
type fleet struct {
	t *testing.T
	p *configv1.ClusterPromotion
	promotion.World
	wake time.Time
}

// stagesOf reads stages such as "dev" or "qa:{manual: {}}". Each selects the label env with its name.
func stagesOf(t *testing.T, specs ...string) (stages []configv1.Stage) {
	t.Helper()
	for _, spec := range specs {
		name, trigger, _ := strings.Cut(spec, ":")
		stage := configv1.Stage{Name: name, ClusterSelector: metav1.LabelSelector{MatchLabels: map[string]string{"env": name}}}
		if err := yaml.UnmarshalStrict([]byte(trigger), &stage.Trigger); err != nil {
			t.Fatal(err)
		}
		stages = append(stages, stage)
	}
	return stages
}

// newFleet starts at noon on a Monday, with revision 1 and a cluster for each stage.
func newFleet(t *testing.T, stages ...string) *fleet {
	t.Helper()
	f := &fleet{t: t, p: &configv1.ClusterPromotion{ObjectMeta: metav1.ObjectMeta{Name: "app", Generation: 1, Annotations: map[string]string{}}}}
	f.p.Spec.Stages = stagesOf(t, stages...)
	f.Now = time.Date(2026, time.January, 5, 12, 0, 0, 0, time.UTC)
	f.Revisions, f.Profiles = map[int64]promotion.Content{}, map[string]*configv1.ClusterProfile{}
	for _, stage := range f.p.Spec.Stages {
		f.Clusters = append(f.Clusters, &libv1.SveltosCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "fleet", Name: stage.Name, Labels: map[string]string{"env": stage.Name}}})
	}
	f.revise()
	return f
}

func (f *fleet) revise() {
	f.Latest = promotion.NextNumber(f.p, f.Latest)
	f.p.Spec.ProfileSpec.ExtraLabels = map[string]string{"revision": fmt.Sprint(f.Latest)}
	f.Revisions[f.Latest], f.Causes = promotion.ContentOf(f.p.DeepCopy()), []string{"spec.profileSpec"}
}

// decide stores the status, in its stored form. A crash is a decision that is not carried out.
func (f *fleet) decide() promotion.Decision {
	f.t.Helper()
	before := f.p.DeepCopy()
	d := promotion.Step(f.p, f.World)
	if !equality.Semantic.DeepEqual(before, f.p) {
		f.t.Fatal("Step changed its promotion")
	}
	stored, err := json.Marshal(d.Status)
	if f.p.Status, f.wake = (configv1.ClusterPromotionStatus{}), d.Wake; err != nil || json.Unmarshal(stored, &f.p.Status) != nil {
		f.t.Fatalf("the status cannot be stored: %v", err)
	}
	return d
}

func (f *fleet) carryOut(d promotion.Decision) {
	for _, profile := range slices.Concat(d.Create, d.Update) {
		if stored := f.Profiles[profile.Name]; stored == nil || !equality.Semantic.DeepEqual(stored.Spec, profile.Spec) {
			profile.Generation++
		}
		f.Profiles[profile.Name] = profile
	}
	for _, profile := range d.Delete {
		delete(f.Profiles, profile.Name)
	}
}

// step takes steps until nothing changes.
func (f *fleet) step() {
	f.t.Helper()
	for range 10 {
		before := f.p.Status
		d := f.decide()
		if len(d.Create)+len(d.Update)+len(d.Delete) == 0 && equality.Semantic.DeepEqual(before, f.p.Status) {
			return
		}
		f.carryOut(d)
	}
	f.t.Fatalf("the promotion does not come to rest: %s", f)
}

func healthy(s *libv1.RolloutStatus) {
	s.MatchedClusters, s.ReadyClusters = 1, 1
	s.Conditions = []metav1.Condition{{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Succeeded"}}
}

func progressing(s *libv1.RolloutStatus) {
	s.MatchedClusters = 1
	s.Conditions = []metav1.Condition{{Type: "Ready", Status: metav1.ConditionFalse, Reason: "Progressing"}}
}

func failing(s *libv1.RolloutStatus) {
	s.MatchedClusters, s.FailedClusterCount = 1, 1
	s.Conditions = []metav1.Condition{{Type: "Ready", Status: metav1.ConditionFalse, Reason: "Failed", Message: "it crashes"}}
}

func rejected(s *libv1.RolloutStatus) {
	failing(s)
	s.Rollout = libv1.Rollout{Phase: libv1.RolloutRolledBack, Rejected: &libv1.Rejection{Revision: 7, Message: "it crashes"}}
}

func (f *fleet) setStatus(name string, describe func(*libv1.RolloutStatus)) {
	f.t.Helper()
	profile := f.Profiles[name]
	if profile == nil {
		f.t.Fatalf("there is no profile %q: %s", name, f)
	}
	profile.Status.RolloutStatus = libv1.RolloutStatus{ObservedGeneration: profile.Generation, ObservedAnnotations: rollout.AnnotationsDigest(profile)}
	describe(&profile.Status.RolloutStatus)
}

func (f *fleet) report(name string, describe func(*libv1.RolloutStatus)) {
	f.t.Helper()
	f.setStatus(name, describe)
	f.step()
}

// heal has every profile report health, for as long as that leads anywhere.
func (f *fleet) heal() {
	f.t.Helper()
	for range 2*len(f.p.Spec.Stages) + 2 {
		f.step()
		for _, name := range slices.Sorted(maps.Keys(f.Profiles)) {
			f.setStatus(name, healthy)
		}
	}
	f.step()
}

func (f *fleet) wait(d time.Duration) {
	f.t.Helper()
	f.Now = f.Now.Add(d)
	f.step()
}

func (f *fleet) setApproved(stage int, approved bool) {
	f.p.Spec.Stages[stage].Trigger.Manual.Approved = &approved
}

// String gives each stage with its revision and phase.
func (f *fleet) String() string {
	var stages []string
	for _, stage := range f.p.Status.Stages {
		stages = append(stages, fmt.Sprintf("%s=%d %s", stage.Name, stage.Revision, stage.Phase))
	}
	return strings.Join(stages, ", ")
}

func (f *fleet) expect(want string) {
	f.t.Helper()
	if got := f.String(); got != want {
		f.t.Fatalf("the stages are %q, want %q", got, want)
	}
}

func (f *fleet) expectReady(reason, text string) {
	f.t.Helper()
	ready := meta.FindStatusCondition(f.p.Status.Conditions, "Ready")
	if ready.Reason != reason || !strings.Contains(ready.Message, text) || (ready.Status == metav1.ConditionTrue) != (reason == "Succeeded") {
		f.t.Fatalf("Ready is %+v, want reason %s and %q", ready, reason, text)
	}
}

func (f *fleet) expectHistory(want ...libv1.RolloutPhase) {
	f.t.Helper()
	var got []libv1.RolloutPhase
	for _, entry := range f.p.Status.History {
		got = append(got, entry.Phase)
	}
	if !slices.Equal(got, want) {
		f.t.Fatalf("the history is %v, want %v", got, want)
	}
}
