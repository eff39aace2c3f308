package promotions

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
)

type patchOperation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value string `json:"value,omitempty"`
}

// resetApprovals carries out automaticReset, after status has taken note of the approvals.
func (p *pass) resetApprovals(ctx context.Context) error {
	patch := []patchOperation{{Op: "replace", Path: "/metadata/resourceVersion", Value: p.promotion.ResourceVersion}}
	for i, stage := range p.promotion.Spec.Stages {
		if !p.promotion.Status.Stages[i].ApprovedSeen {
			continue
		}
		if reset := stage.Trigger.Manual.AutomaticReset; reset == nil || *reset {
			patch = append(patch, patchOperation{Op: "remove", Path: fmt.Sprintf("/spec/stages/%d/trigger/manual/approved", i)})
		}
	}
	if len(patch) == 1 {
		return nil
	}
	// The cache leaves out the managers.
	stored := &configv1.ClusterPromotion{}
	if err := p.Client.Get(ctx, client.ObjectKeyFromObject(p.promotion), stored); err != nil {
		return err
	}
	if slices.ContainsFunc(stored.ManagedFields, reappliesStages) {
		return nil
	}
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	return p.Client.Patch(ctx, stored, client.RawPatch(types.JSONPatchType, body))
}

// reappliesStages reports whether a manager would set approved again if it were
// cleared. That could not be told from a new approval, so the field is left as it is.
func reappliesStages(entry metav1.ManagedFieldsEntry) bool {
	var fields struct {
		Spec struct {
			Stages json.RawMessage `json:"f:stages"`
		} `json:"f:spec"`
	}
	if entry.FieldsV1 == nil {
		return false
	}
	if raw, err := json.Marshal(entry.FieldsV1); err != nil || json.Unmarshal(raw, &fields) != nil || fields.Spec.Stages == nil {
		return false
	}
	named := func(prefix string) bool { return strings.HasPrefix(entry.Manager, prefix) }
	return (entry.Operation == metav1.ManagedFieldsOperationApply && !named("kubectl")) || slices.ContainsFunc([]string{"argocd", "helm", "fleetagent"}, named)
}
