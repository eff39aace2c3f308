package compile

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/names"
)

// compileGenerators emits an event's generator output as a bundle for the
// management cluster, so that it is applied and withdrawn like anything else.
func (p *pass) compileGenerators(trigger *Owner, outcome *Outcome, e *event) {
	spec := trigger.trigger
	if len(spec.ConfigMapGenerator)+len(spec.SecretGenerator) == 0 {
		return
	}
	if !p.cluster(management()).registered() {
		outcome.fail(pennantv1.StateWaiting, "generators need cluster "+string(management())+" to be registered")
		return
	}
	i := p.newInstance(trigger, outcome, e, e.source)
	i.key = bundleKey(trigger.Ref, p.request.Origin, "", e.keyPart())

	list := i.newUnitList(libv1.FeatureResources, len(spec.ConfigMapGenerator)+len(spec.SecretGenerator))
	i.generate(list, libv1.ConfigMapKind, spec.ConfigMapGenerator)
	i.generate(list, libv1.SecretKind, spec.SecretGenerator)
	d := draft{name: libv1.FeatureResources}
	d.units, d.err = list.finish()

	feature := i.feature(d, management(), p.previousPart(i.key, management()).Feature(d.name))
	if feature.Revision != "" {
		// The other bundles read the output, even in a dry run.
		feature.Policy = assignment.Policy{Tier: libv1.DefaultTier, SyncMode: libv1.SyncModeContinuous, CausedBy: e.lineage(trigger)}
		feature.Seal()
	}
	p.emit(assignment.Bundle{
		Key: i.key, Name: "generators of " + i.name, Owner: trigger.Ref, Match: i.match,
		Origin: p.request.Origin, Executor: management(), Features: []assignment.Feature{feature},
	})
}

func (i *instance) generate(list *unitList, kind string, generators []libv1.Generator) {
	for _, generator := range generators {
		ref, err := i.locate(kind, generator.Namespace, generator.Name, i.originNamespace())
		u := list.start(ref, libv1.DeploymentTypeLocal, generator.NameFormat)
		if err == nil {
			err = i.renderGenerator(&u, generator)
		}
		list.add(u, err)
	}
}

func (i *instance) renderGenerator(u *placed, generator libv1.Generator) error {
	data, err := i.sourceData(u.Source, generator.Optional)
	if err != nil {
		return err
	} else if data == nil {
		return errSkipped
	}
	name, err := i.renderer(i.ctx).first(generator.NameFormat)
	if err != nil {
		return fmt.Errorf("the nameFormat for %s: %w", u.Source, err)
	}
	if problems := validation.IsDNS1123Subdomain(name); len(problems) > 0 {
		return fmt.Errorf("the nameFormat for %s gives %q: %s", u.Source, name, strings.Join(problems, "; "))
	}
	meta := metav1.ObjectMeta{Namespace: names.SveltosNamespace, Name: name, Labels: i.generatedLabels(data), Annotations: maps.Clone(data.annotations)}
	delete(meta.Annotations, corev1.LastAppliedConfigAnnotation)

	memo, err := i.memoized(recipe{
		id: u.ID, spec: digest.Of(meta), source: data.digest, reads: everything,
		prepare: func() (renderFunc, error) {
			return func(r *renderer) (any, error) { return r.generated(data, meta) }, nil
		},
	})
	u.takeRender(memo)
	return err
}

func (i *instance) generatedLabels(data *Data) map[string]string {
	const prefix = "eventtrigger.lib.projectsveltos.io/"
	labels := map[string]string{}
	for key, value := range map[string]string{
		"eventtriggername": i.owner.Ref.Name, "fromgenerator": "true", "clustertype": string(libv1.ClusterTypeSveltos),
		"clusterNamespace": i.event.source.Namespace, "clustername": i.event.source.Name,
		"refnamespace": data.ref.Namespace, "refname": data.ref.Name, "eventreportname": i.event.eventSource,
		"resourcenamespace": i.event.object.Namespace, "resourcename": i.event.object.Name,
		"cesource": i.event.cloudEventLabel("source"), "cesubject": i.event.cloudEventLabel("subject"),
	} {
		if value != "" {
			labels[prefix+key] = names.LabelValue(value)
		}
	}
	return labels
}

func (r *renderer) generated(data *Data, meta metav1.ObjectMeta) ([]assignment.Item, error) {
	kind := metav1.TypeMeta{APIVersion: "v1", Kind: data.ref.Kind}
	configMap := &corev1.ConfigMap{TypeMeta: kind, ObjectMeta: meta, Data: map[string]string{}, BinaryData: data.binary}
	secret := &corev1.Secret{TypeMeta: kind, ObjectMeta: meta, Data: map[string][]byte{}, Type: data.secretType}
	for _, file := range data.files {
		text, err := r.first(string(file.Data))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", place(data.ref, file.Path), Discreet(data.ref.Kind, err))
		}
		configMap.Data[file.Path], secret.Data[file.Path] = text, []byte(text)
	}
	var object any = configMap
	if data.ref.Kind == libv1.SecretKind {
		object = secret
	}
	body, err := json.Marshal(object)
	return []assignment.Item{{APIVersion: kind.APIVersion, Kind: kind.Kind, Namespace: meta.Namespace, Name: meta.Name, Object: body}}, err
}
