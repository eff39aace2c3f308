package validate

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/manifest"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/patch"
	"github.com/pennant-fleet/pennant/internal/release"
	"github.com/pennant-fleet/pennant/internal/script"
	"github.com/pennant-fleet/pennant/internal/suggest"
	"github.com/pennant-fleet/pennant/internal/window"
	"github.com/pennant-fleet/pennant/template"
)

func isTemplate(text string) bool { return strings.Contains(text, "{{") }

// checkField runs the parser or compiler that the field is meant for.
func (v *validator) checkField(f field) {
	text := f.text()
	switch {
	case text == "":
		v.refuse(f, checkMapping(f))
	case f.is("script", "evaluate", "aggregatedSelection", "evaluateHealth", "aggregatedClassification", "condition"):
		v.refuse(f, checkLua(text))
	case f.is("evaluateCEL[].rule"):
		_, err := script.CompileCEL(text)
		v.refuse(f, err)
	case isTemplate(text):
		if data := contextOf(f); data != nil {
			v.refuse(f, v.templates.Check(text, data))
		} else if f.is("dependsOn[]", "remoteURL.url", "matchLabels.*", "targetNamespace", "clusterRefs[].name", "target.name", "target.namespace") {
			v.remark(asWarning, f.owner, f.path, f.path+" holds {{, but is never rendered")
		}
	case f.is("helmCharts[].values"):
		_, err := manifest.ParseValues([]byte(text))
		v.refuse(f, err)
	}
}

func checkLua(text string) error {
	if err := script.CheckLua(text); err != nil || strings.Contains(text, "evaluate") {
		return err
	}
	return errors.New("the script defines no function evaluate")
}

func checkMapping(f field) (err error) {
	var (
		selector metav1.LabelSelector
		filter   libv1.LabelFilter
		criteria libv1.MessagingMatchCriteria
		chart    libv1.HelmChart
		edit     libv1.Patch
		times    libv1.ActiveWindow
	)
	switch {
	case f.is("clusterSelector", "sourceClusterSelector", "destinationClusterSelector", "selector") && f.decode(&selector):
		_, err = metav1.LabelSelectorAsSelector(&selector)
	case f.is("activeWindow", "promotionWindow") && f.decode(&times):
		_, err = window.At(times, time.Now())
	case f.is("messagingMatchCriteria[]") && f.decode(&criteria):
		_, err = eventframework.CompileCriteria([]libv1.MessagingMatchCriteria{criteria})
		return withoutPrefix(err)
	case f.is("labelFilters[]") && f.decode(&filter):
		_, err = eventframework.LabelSelector([]libv1.LabelFilter{filter}, nil)
		return withoutPrefix(err)
	case f.is("helmCharts[]") && f.decode(&chart) && chart.ChartName != "" && !isTemplate(chart.RepositoryURL+chart.RepositoryName+chart.ChartName):
		// The schema asks for a version where one is needed.
		chart.ChartVersion = "*"
		_, err = release.ChartLocation(chart)
	case f.is("patches[]") && f.decode(&edit) && edit.Patch != "" && !isTemplate(edit.Patch):
		_, err = patch.Selects(nil, []libv1.Patch{edit})
		if err = errors.Unwrap(err); err != nil && position.MatchString(err.Error()) {
			return fmt.Errorf("patch, %w", err)
		}
	}
	return err
}

// withoutPrefix drops the index that an error has for an item which was checked alone.
func withoutPrefix(err error) error {
	if err == nil {
		return nil
	}
	_, cause, found := strings.Cut(err.Error(), "[0]")
	if !found {
		return err
	}
	return errors.New(strings.TrimLeft(cause, ".: "))
}

// eventData returns the data of an object's first stage, or nil if it is no trigger.
func eventData(o *fileset.Object) template.Data {
	switch spec, _ := o.Object["spec"].(map[string]any); {
	case o.GetKind() != libv1.EventTriggerKind:
		return nil
	case spec["oneForEvent"] == true:
		return template.EventData{}
	}
	return template.EventsData{}
}

// contextOf returns the data that a field is first rendered with, or nil if it is not rendered.
func contextOf(f field) template.Data {
	isName := false
	for _, list := range []string{"policyRefs[]", "kustomizationRefs[]", "valuesFrom[]", "patchesFrom[]", "templateResourceRefs[].resource",
		"configMapGenerator[]", "secretGenerator[]", "credentials", "ca", "keyringSecretRef", "signatureVerification.secretRef"} {
		isName = isName || f.is(list+".name", list+".namespace")
	}
	inChart := strings.Contains(f.shape, ".helmCharts[].") && !strings.Contains(f.shape, ".valuesFrom[]")
	isContent := f.is("policyRefs[].path", "kustomizationRefs[].path", "components[]", "kustomizationRefs[].values.*")
	switch event := eventData(f.owner); {
	case event != nil && (isName && !inChart || isContent || f.is("targetNamespace", "nameFormat", "profileNameFormat", "cloudEventAction",
		"destinationCluster.kind", "destinationCluster.namespace", "destinationCluster.name",
		"repositoryURL", "repositoryName", "chartName", "chartVersion", "releaseName", "releaseNamespace", "helmCharts[].values")):
		return event
	case inChart, isContent, f.is("patches[].patch"):
		return template.ProfileData{}
	case isName, f.is("eventSourceName", "jobRef.name", "jobRef.namespace", "remoteURL.secretRef.name", "remoteURL.secretRef.namespace"):
		return template.NameData{}
	}
	return nil
}

// checkAnnotations finds those that would do nothing for want of a letter, or for being labels.
func (v *validator) checkAnnotations(o *fileset.Object) {
	known := []string{
		names.TemplateAnnotation, names.InstantiateAnnotation, names.LuaAnnotation, names.SubresourcesAnnotation,
		names.PausedAnnotation, names.HelmEngineAnnotation, names.RemoveCRDsAnnotation,
		names.RollbackAfterAnnotation, names.PauseRolloutAnnotation, names.GuardCountAnnotation, names.GuardPercentAnnotation,
	}
	for _, key := range slices.Sorted(maps.Keys(o.GetAnnotations())) {
		meant := suggest.Nearest(key, known)
		// The common prefix alone must not make two short names look alike.
		if meant != "" && meant != key && suggest.Nearest(path.Base(key), []string{path.Base(meant)}) != "" {
			v.remark(asWarning, o, "metadata.annotations["+key+"]", fmt.Sprintf("the annotation %s has no effect; did you mean %s?", key, meant))
		}
	}
	for _, key := range known {
		if _, found := o.GetLabels()[key]; found && !metav1.HasAnnotation(metav1.ObjectMeta{Annotations: o.GetAnnotations()}, key) {
			v.remark(asWarning, o, "metadata.labels["+key+"]", key+" has no effect as a label; make it an annotation")
		}
	}
}
