package health

import (
	"errors"
	"fmt"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/script"
	"github.com/pennant-fleet/pennant/internal/tenant"
)

const (
	questionPrefix = "healthcheck/"
	maxWarnings    = 10
)

// source is one version of a HealthCheck.
type source struct {
	object       *libv1.HealthCheck
	questionName string
	question     eventframework.Question
	tenant       types.NamespacedName
	invalid      error
}

func newSource(object *libv1.HealthCheck, scripts *script.Sandbox) *source {
	s := &source{object: object, questionName: questionPrefix + object.Name, question: eventframework.Question{
		Form: eventframework.Health, Selectors: object.Spec.ResourceSelectors,
		Script: object.Spec.EvaluateHealth, Batched: object.Spec.GetEvaluateIndependently(),
	}}
	if s.tenant, s.invalid = tenant.Of(object); s.invalid == nil {
		_, s.invalid = eventframework.CompileQuestion(s.question, scripts)
	}
	return s
}

// questionFor returns the question as it is put to one cluster.
func (s *source) questionFor(cluster *libv1.SveltosCluster) eventframework.Question {
	question := s.question
	question.User = tenant.User(s.tenant, types.NamespacedName{Namespace: cluster.Namespace, Name: cluster.Name})
	return question
}

// plan is one version of a ClusterHealthCheck and of the HealthChecks that it uses. It is never changed.
type plan struct {
	object *libv1.ClusterHealthCheck
	// invalid, if set, is why nothing is checked or sent.
	invalid  error
	warnings []string
	// A nil selector matches nothing.
	selector labels.Selector
	checks   []check
}

type check struct {
	libv1.LivenessCheck
	// source is nil for add-ons, and if there is a fault.
	source *source
	// fault, if set, is the verdict on every cluster.
	fault *verdict
}

func newPlan(object *libv1.ClusterHealthCheck, sources map[string]*source) *plan {
	p, spec := &plan{object: object}, &object.Spec
	for i, wanted := range spec.LivenessChecks {
		p.addCheck(fmt.Sprintf("spec.livenessChecks[%d].livenessSourceRef", i), wanted, sources)
	}
	for i, n := range spec.Notifications {
		if n.Type == libv1.NotificationTypeKubernetesEvent && n.NotificationRef != nil {
			p.warn(fmt.Sprintf("spec.notifications[%d].notificationRef has no effect with type KubernetesEvent", i))
		}
	}
	if len(spec.LivenessChecks) == 0 {
		p.warn("spec.livenessChecks is empty, so nothing is checked")
	}
	selector, err := metav1.LabelSelectorAsSelector(&spec.ClusterSelector)
	if err != nil {
		p.invalid = fmt.Errorf("spec.clusterSelector: %w", err)
	}
	if err := compile.RefuseTenant(object); err != nil {
		p.invalid = err
	}
	if p.invalid == nil && selector.Empty() {
		p.warn("spec.clusterSelector is empty and matches nothing")
	} else if p.invalid == nil {
		p.selector = selector
	}
	return p
}

func (p *plan) addCheck(field string, wanted libv1.LivenessCheck, sources map[string]*source) {
	c, ref := check{LivenessCheck: wanted}, wanted.LivenessSourceRef
	switch {
	case wanted.Type == libv1.LivenessTypeAddons:
		if ref != nil {
			p.warn(field + " has no effect with type Addons")
		}
	case ref == nil || ref.Name == "" || (ref.Kind != "" && ref.Kind != libv1.HealthCheckKind):
		p.invalid = errors.New(field + " must name a HealthCheck")
	case sources[ref.Name] == nil:
		c.fault = &verdict{state: healthCheckMissing, message: assignment.Brief("HealthCheck " + ref.Name + " does not exist")}
	case sources[ref.Name].invalid != nil:
		c.fault = &verdict{state: healthCheckInvalid, message: assignment.Brief("HealthCheck " + ref.Name + ": " + sources[ref.Name].invalid.Error())}
	default:
		c.source = sources[ref.Name]
	}
	if c.fault != nil {
		p.warn(c.fault.message)
	}
	p.checks = append(p.checks, c)
}

func (p *plan) warn(warning string) {
	if len(p.warnings) < maxWarnings {
		p.warnings = append(p.warnings, warning)
	}
}

func (p *plan) selects(cluster *libv1.SveltosCluster) bool {
	return cluster != nil && p.selector != nil && p.selector.Matches(labels.Set(cluster.Labels))
}

func (p *plan) uses(healthCheck string) bool {
	for _, c := range p.checks {
		if c.LivenessSourceRef != nil && c.LivenessSourceRef.Name == healthCheck {
			return true
		}
	}
	return false
}

// sameVersion reports whether two versions of an object differ in nothing that counts.
func sameVersion(a, b metav1.Object) bool {
	return a.GetUID() == b.GetUID() && a.GetGeneration() == b.GetGeneration() &&
		maps.Equal(a.GetLabels(), b.GetLabels())
}
