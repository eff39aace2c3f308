package helmfile

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	sigsyaml "sigs.k8s.io/yaml"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/names"
)

// The labels by which profiles select clusters, unless they are told otherwise.
const (
	EnvironmentLabel = "helmfile-environment"
	contextLabel     = "helmfile-context"
)

// releaseID is what a release is known by in needs.
type releaseID struct{ kubeContext, namespace, name string }

func (r *release) id() releaseID { return releaseID{r.KubeContext, r.targetNamespace(), r.Name} }

// translation is a release's profile and its ConfigMaps.
type translation struct {
	*release
	profile    *configv1.ClusterProfile
	configMaps []*corev1.ConfigMap
}

func (im *importer) writeProfiles(releases []*release) {
	releases = im.distinct(releases)
	manyContexts := slices.ContainsFunc(releases, func(r *release) bool { return r.KubeContext != releases[0].KubeContext })
	var translations []*translation
	byID := map[releaseID]*translation{}
	for i, name := range im.profileNames(releases) {
		t := &translation{release: releases[i]}
		if err := t.translate(name, manyContexts); err != nil {
			im.fail(t.title(), err)
			continue
		}
		translations, byID[t.id()] = append(translations, t), t
	}
	var manifests strings.Builder
	for _, t := range translations {
		t.linkNeeds(byID)
		text, err := t.encode()
		if err != nil {
			im.fail(t.title(), err)
			continue
		}
		manifests.WriteString(text)
		im.result.Profiles++
	}
	im.result.Manifests = manifests.String()
}

// distinct keeps one definition of each release. One that installs it beats one that does not.
func (im *importer) distinct(releases []*release) (kept []*release) {
	index := map[releaseID]int{}
	for _, r := range releases {
		switch i, seen := index[r.id()]; {
		case !seen:
			index[r.id()], kept = len(kept), append(kept, r)
		case !kept[i].installed():
			kept[i] = r
		case r.installed():
			// helmfile deploys both in turn, so the last stays.
			im.fail(r.title(), faultf(kept[i].at("name"), "it is defined again at %s, which is imported instead", r.at("name")))
			kept[i] = r
		}
	}
	return kept
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

func objectName(parts ...string) string {
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(strings.Join(parts, "-")), "-"), "-")
}

// profileNames gives each release the shortest name that no other could claim.
func (im *importer) profileNames(releases []*release) []string {
	candidates, claims := make([][]string, len(releases)), map[string]int{}
	for i, r := range releases {
		candidates[i] = slices.Compact([]string{
			objectName(r.Name), objectName(r.targetNamespace(), r.Name), objectName(r.KubeContext, r.targetNamespace(), r.Name),
		})
		for _, name := range candidates[i] {
			claims[name]++
		}
	}
	chosen := make([]string, len(releases))
	for i, r := range releases {
		if free := slices.IndexFunc(candidates[i], func(name string) bool { return claims[name] == 1 }); free >= 0 {
			chosen[i] = candidates[i][free]
		} else {
			chosen[i] = objectName(r.Name, digest.Of(r.KubeContext, r.targetNamespace(), r.Name)[:8])
		}
		if im.Environment != defaultEnvironment {
			chosen[i] = objectName(chosen[i], im.Environment)
		}
	}
	return chosen
}

func (t *translation) translate(name string, manyContexts bool) error {
	chart, err := t.chartEntry()
	if err != nil {
		return err
	}
	t.profile = &configv1.ClusterProfile{
		TypeMeta:   metav1.TypeMeta{APIVersion: configv1.GroupVersion.String(), Kind: configv1.ClusterProfileKind},
		ObjectMeta: metav1.ObjectMeta{Name: name},
	}
	if t.installed() {
		if t.profile.Spec.Patches, err = t.patches(); err != nil {
			return err
		}
		if err := t.addValues(&chart); err != nil {
			return err
		}
	} else {
		t.note(t.at("installed"), t.title(), "installed is false, so the profile uninstalls the release wherever it finds it")
	}
	if t.Namespace == "" {
		t.note(t.at("name"), t.title(), "it has no namespace, so the profile says default; change that if your kubeconfig names another")
	}
	t.profile.Labels = t.profileLabels()
	t.profile.Spec.HelmCharts = []libv1.HelmChart{chart}
	selector := cmp.Or(t.Clusters.DeepCopy(), &metav1.LabelSelector{MatchLabels: map[string]string{EnvironmentLabel: names.LabelValue(t.Environment)}})
	if manyContexts {
		value := names.LabelValue(cmp.Or(t.KubeContext, "current"))
		metav1.AddLabelToSelector(selector, contextLabel, value)
		t.note(fileset.Place{File: t.state.file}, "", "the releases have several contexts; label the cluster of %s with %s=%s", cmp.Or(t.KubeContext, "the current one"), contextLabel, value)
	}
	t.profile.Spec.ClusterSelector = *selector
	return nil
}

func (t *translation) profileLabels() map[string]string {
	labels := maps.Clone(t.Labels)
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if t.state.built && slices.Contains([]string{"name", "namespace", "chart"}, key) {
			delete(labels, key) // helmfile adds these to every release.
		} else if len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(labels[key])) > 0 {
			t.note(t.at("labels"), t.title(), "the label %s is not translated, because Kubernetes would refuse it", key)
			delete(labels, key)
		}
	}
	return labels
}

// addValues gives a chart its values. What is secret is left to a Secret, without which the hub deploys nothing.
func (t *translation) addValues(chart *libv1.HelmChart) error {
	values, err := t.fileValues()
	if err != nil {
		return err
	}
	set := map[string]any{}
	if err := cmp.Or(t.applySet(values), t.applySet(set)); err != nil {
		return err
	}
	secrets, err := t.secretFiles()
	if err != nil {
		return err
	}
	var wanted []string
	if len(secrets) > 0 {
		wanted = append(wanted, "the decrypted content of "+strings.Join(secrets, ", "))
	}
	if paths := removeUnknown(values, ""); len(paths) > 0 {
		wanted = append(wanted, "values for "+strings.Join(paths, ", "))
	}
	if err := t.addLayer(chart, "values", values); err != nil || len(wanted) == 0 {
		return err
	}
	secret := libv1.ValueFrom{Kind: libv1.SecretKind, Namespace: t.HubNamespace, Name: t.profile.Name + "-secrets"}
	chart.ValuesFrom = append(chart.ValuesFrom, secret)
	t.note(t.at("name"), t.title(), "it waits for the Secret %s/%s, of type %s, with %s",
		secret.Namespace, secret.Name, names.SourceSecret, strings.Join(wanted, " and "))
	if len(secrets) == 0 {
		return nil
	}
	// In helmfile, set beats secrets.
	return t.addLayer(chart, "set", project(values, set))
}

// addLayer puts values above those that the chart has. Inline values are templates, so braces go into a ConfigMap.
func (t *translation) addLayer(chart *libv1.HelmChart, purpose string, values map[string]any) error {
	if len(values) == 0 {
		return nil
	}
	encoded, err := sigsyaml.Marshal(values)
	if err != nil {
		return faultf(t.at("values"), "the values cannot be written as JSON")
	}
	if text := string(encoded); len(chart.ValuesFrom) == 0 && !strings.Contains(text, "{{") {
		chart.Values = text
		return nil
	}
	configMap := &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: libv1.ConfigMapKind},
		ObjectMeta: metav1.ObjectMeta{Namespace: t.HubNamespace, Name: t.profile.Name + "-" + purpose},
		Data:       map[string]string{"values.yaml": string(encoded)},
	}
	t.configMaps = append(t.configMaps, configMap)
	chart.ValuesFrom = append(chart.ValuesFrom, libv1.ValueFrom{Kind: libv1.ConfigMapKind, Namespace: configMap.Namespace, Name: configMap.Name})
	return nil
}

// linkNeeds turns needs, each [[CONTEXT/]NAMESPACE/]NAME, into dependsOn.
func (t *translation) linkNeeds(byID map[releaseID]*translation) {
	for i := 0; i < len(t.Needs) && t.installed(); i++ {
		need, id := t.Needs[i], t.id()
		parts := strings.Split(need.value, "/")
		id.name = parts[len(parts)-1]
		if len(parts) > 1 {
			id.namespace = cmp.Or(parts[len(parts)-2], metav1.NamespaceDefault)
		}
		if len(parts) > 2 {
			id.kubeContext = strings.Join(parts[:len(parts)-2], "/")
		}
		switch other, at := byID[id], t.files.place(need.node); {
		case other == nil || !other.installed():
			t.note(at, t.title(), "it does not wait for %s, which no profile installs", need.value)
		case id.kubeContext != t.KubeContext:
			t.note(at, t.title(), "it does not wait for %s, because dependsOn works within one cluster", need.value)
		case !slices.Contains(t.profile.Spec.DependsOn, other.profile.Name):
			t.profile.Spec.DependsOn = append(t.profile.Spec.DependsOn, other.profile.Name)
		}
	}
}

func (t *translation) encode() (string, error) {
	var objects []any
	for _, configMap := range t.configMaps {
		objects = append(objects, configMap)
	}
	var stream strings.Builder
	for _, object := range append(objects, t.profile) {
		encoded, err := sigsyaml.Marshal(object)
		if err != nil {
			return "", err
		}
		stream.WriteString("---\n" + string(encoded))
	}
	return stream.String(), nil
}
