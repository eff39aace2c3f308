package promotion

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/rollout"
	"github.com/pennant-fleet/pennant/internal/tenant"
	"github.com/pennant-fleet/pennant/internal/window"
)

// Validate returns the first fault that the schema cannot catch. That of profileSpec shows in the first stage's profile.
func Validate(p *configv1.ClusterPromotion, now time.Time) error {
	if len(p.Spec.Stages) == 0 {
		return errors.New("spec.stages is empty")
	}
	for i, stage := range p.Spec.Stages {
		if err := validateStage(stage, p.Spec.Stages[:i], now); err != nil {
			return fmt.Errorf("spec.stages[%d].%w", i, err)
		}
	}
	if _, err := tenant.Of(p); err != nil {
		return err
	}
	_, err := rollout.ParsePolicy(p, p.Spec.ProfileSpec.AddonSpec)
	return err
}

func validateStage(stage configv1.Stage, earlier []configv1.Stage, now time.Time) error {
	switch {
	case stage.Name == "" || strings.ContainsAny(stage.Name, ",=") || stage.Name != strings.TrimSpace(stage.Name):
		return fmt.Errorf("name: %q is empty, holds a comma or an equals sign, or has a space at one end", stage.Name)
	case slices.ContainsFunc(earlier, func(other configv1.Stage) bool { return other.Name == stage.Name }):
		return fmt.Errorf("name: an earlier stage is called %q too", stage.Name)
	}
	if _, err := metav1.LabelSelectorAsSelector(&stage.ClusterSelector); err != nil {
		return fmt.Errorf("clusterSelector: %w", err)
	}
	if spec := windowOf(stage); spec != nil {
		if _, err := window.At(*spec, now); err != nil {
			return fmt.Errorf("trigger.auto.promotionWindow.%w", err)
		}
	}
	return nil
}

// Doubts lists what is probably a mistake in a valid promotion.
func Doubts(p *configv1.ClusterPromotion) (doubts []string) {
	for i, stage := range p.Spec.Stages {
		if selectsNothing(stage.ClusterSelector) {
			doubts = append(doubts, fmt.Sprintf("spec.stages[%d].clusterSelector is empty and matches nothing", i))
		}
		if i == len(p.Spec.Stages)-1 && (manualOf(stage) != nil || windowOf(stage) != nil) {
			doubts = append(doubts, fmt.Sprintf("spec.stages[%d].trigger: an approval or window holds back the next stage, and %s is the last", i, stage.Name))
		}
	}
	all, malformed := approvals(p)
	for _, item := range malformed {
		doubts = append(doubts, fmt.Sprintf("annotation %s: %q is not STAGE=REVISION", ApproveAnnotation, item))
	}
	for _, a := range all {
		if !slices.ContainsFunc(p.Spec.Stages, func(s configv1.Stage) bool { return s.Name == a.stage && manualOf(s) != nil }) {
			doubts = append(doubts, fmt.Sprintf("annotation %s: %q is no stage with a manual trigger", ApproveAnnotation, a.stage))
		}
	}
	return doubts
}

func manualOf(stage configv1.Stage) *configv1.ManualTrigger {
	if stage.Trigger == nil {
		return nil
	}
	return stage.Trigger.Manual
}

func windowOf(stage configv1.Stage) *libv1.ActiveWindow {
	if stage.Trigger == nil || stage.Trigger.Auto == nil {
		return nil
	}
	return stage.Trigger.Auto.PromotionWindow
}
