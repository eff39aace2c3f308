// Package steer reads the rollout of a profile, trigger or promotion, and
// pauses, undoes or approves it. All it ever writes is annotations, so Git can do the same.
package steer

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

const promotionKind = "ClusterPromotion"

// Kinds lists the kinds that roll out.
func Kinds() []string {
	return []string{configv1.ClusterProfileKind, configv1.ProfileKind, libv1.EventTriggerKind, promotionKind}
}

// parse reads KIND/NAME as kubectl does. The namespace counts only for a Profile.
func parse(argument, namespace string) (assignment.Ref, error) {
	given, name, _ := strings.Cut(argument, "/")
	resource, _, _ := strings.Cut(given, ".")
	for _, kind := range Kinds() {
		if name == "" || strings.Contains(name, "/") || (!strings.EqualFold(resource, kind) && !strings.EqualFold(resource, kind+"s")) {
			continue
		}
		if kind != configv1.ProfileKind {
			namespace = ""
		}
		return assignment.Ref{Kind: kind, Namespace: namespace, Name: name}, nil
	}
	return assignment.Ref{}, fmt.Errorf("%q is not KIND/NAME, where KIND is one of %s", argument, strings.ToLower(strings.Join(Kinds(), ", ")))
}

// Target is one object that rolls out.
type Target struct {
	Client client.WithWatch
	assignment.Ref
}

func (t Target) empty() (client.Object, client.ObjectList) {
	switch t.Kind {
	case configv1.ProfileKind:
		return &configv1.Profile{}, &configv1.ProfileList{}
	case libv1.EventTriggerKind:
		return &libv1.EventTrigger{}, &libv1.EventTriggerList{}
	case promotionKind:
		return &configv1.ClusterPromotion{}, &configv1.ClusterPromotionList{}
	}
	return &configv1.ClusterProfile{}, &configv1.ClusterProfileList{}
}

func (t Target) get(ctx context.Context) (client.Object, error) {
	object, _ := t.empty()
	err := t.Client.Get(ctx, types.NamespacedName{Namespace: t.Namespace, Name: t.Name}, object)
	if apierrors.IsNotFound(err) {
		return nil, &goneError{t.Ref}
	} else if err != nil {
		return nil, fmt.Errorf("reading %s: %w", t.Ref, err)
	}
	return object, nil
}

type goneError struct{ ref assignment.Ref }

func (e *goneError) Error() string { return e.ref.String() + " does not exist" }

// annotate sets an annotation, or removes it if value is empty.
func (t Target) annotate(ctx context.Context, key, value string) error {
	var patch struct {
		Metadata struct {
			Annotations map[string]*string `json:"annotations"`
		} `json:"metadata"`
	}
	if patch.Metadata.Annotations = map[string]*string{key: &value}; value == "" {
		patch.Metadata.Annotations[key] = nil
	}
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	object, _ := t.empty()
	object.SetNamespace(t.Namespace)
	object.SetName(t.Name)
	if err := t.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, body)); err != nil {
		return fmt.Errorf("annotating %s: %w", t.Ref, err)
	}
	return nil
}

// stage returns the profile that does a stage's work. An owner is its own only stage.
func (t Target) stage(s *Stage) Target {
	if t.Kind != promotionKind {
		return t
	}
	return Target{Client: t.Client, Ref: assignment.Ref{Kind: configv1.ClusterProfileKind, Name: s.Profile}}
}
