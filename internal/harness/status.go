package harness

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
)

// Status is that of a profile or trigger. Other kinds fill only the conditions.
type Status struct{ libv1.RolloutStatus }

// Condition returns the condition of that type, or an empty one.
func (s *Status) Condition(kind string) metav1.Condition {
	if condition := meta.FindStatusCondition(s.Conditions, kind); condition != nil {
		return *condition
	}
	return metav1.Condition{}
}

// Ready returns the Ready condition.
func (s *Status) Ready() metav1.Condition { return s.Condition(pennantv1.ReadyCondition) }

// Status reads a hub object's status as it is now.
func (w *World) Status(ref string) *Status {
	w.t.Helper()
	return w.statusOf(w.Hub.Get(ref))
}

// statusOf ends the test if the status breaks a rule of kstatus.
func (w *World) statusOf(object *unstructured.Unstructured) *Status {
	w.t.Helper()
	status := &Status{}
	fields, _ := object.Object["status"].(map[string]any)
	w.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &status.RolloutStatus))
	holding := 0
	for _, kind := range []string{pennantv1.ReadyCondition, pennantv1.ReconcilingCondition, pennantv1.StalledCondition} {
		if status.Condition(kind).Status == metav1.ConditionTrue {
			holding++
		}
	}
	if holding > 1 {
		w.t.Fatalf("%s %s is more than one of Ready, Reconciling and Stalled: %+v", object.GetKind(), object.GetName(), status.Conditions)
	}
	if status.Ready().Status == metav1.ConditionTrue && status.ReadyClusters != status.MatchedClusters {
		w.t.Fatalf("%s %s is Ready with %d of %d clusters", object.GetKind(), object.GetName(), status.ReadyClusters, status.MatchedClusters)
	}
	return status
}

// WaitStatus returns the first status that describes the current generation and passes check.
func (w *World) WaitStatus(ref string, check func(*Status) error) (status *Status) {
	w.t.Helper()
	w.Hub.Wait(ref, func(object *unstructured.Unstructured) error {
		status = w.statusOf(object)
		ready := status.Ready()
		if ready.ObservedGeneration != object.GetGeneration() {
			return fmt.Errorf("its Ready condition is for generation %d, not %d", ready.ObservedGeneration, object.GetGeneration())
		}
		if err := check(status); err != nil {
			return fmt.Errorf("%w (Ready=%s, %s: %s)", err, ready.Status, ready.Reason, ready.Message)
		}
		return nil
	})
	return status
}

// WaitReady waits for Ready=True, for another reason than NoClusters, with a
// message that contains every text. An edit of a source changes no generation,
// so after one, wait for its effect in the cluster first.
func (w *World) WaitReady(ref string, texts ...string) *Status {
	w.t.Helper()
	return w.WaitStatus(ref, func(s *Status) error {
		if s.Ready().Status != metav1.ConditionTrue || s.Ready().Reason == pennantv1.NoClustersReason {
			return errors.New("it is not ready")
		}
		return w.Contains(s.Ready().Message, texts...)
	})
}

// WaitNotReady waits for Ready to be other than True, with a message that contains every text.
func (w *World) WaitNotReady(ref string, texts ...string) *Status {
	w.t.Helper()
	return w.WaitStatus(ref, func(s *Status) error {
		if s.Ready().Status == metav1.ConditionTrue {
			return errors.New("it is ready")
		}
		return w.Contains(s.Ready().Message, texts...)
	})
}

// WaitReason waits for Ready to have that reason, and a message that contains every text.
func (w *World) WaitReason(ref, reason string, texts ...string) *Status {
	w.t.Helper()
	return w.WaitStatus(ref, func(s *Status) error {
		if s.Ready().Reason != reason {
			return fmt.Errorf("the reason is not %s", reason)
		}
		return w.Contains(s.Ready().Message, texts...)
	})
}

// WaitProgress waits for ready and matched clusters such as "2/3".
func (w *World) WaitProgress(ref, progress string) *Status {
	w.t.Helper()
	return w.WaitStatus(ref, func(s *Status) error {
		if s.Progress != progress {
			return fmt.Errorf("progress is %q, not %q", s.Progress, progress)
		}
		return nil
	})
}

// WaitWarning waits until the warnings contain every text.
func (w *World) WaitWarning(ref string, texts ...string) *Status {
	w.t.Helper()
	return w.WaitStatus(ref, func(s *Status) error { return w.Contains(strings.Join(s.Warnings, "\n"), texts...) })
}

// Contains returns an error unless message contains every text.
func (w *World) Contains(message string, texts ...string) error {
	for _, text := range texts {
		if text = w.Expand(text); !strings.Contains(message, text) {
			return fmt.Errorf("%q is missing from %q", text, message)
		}
	}
	return nil
}
