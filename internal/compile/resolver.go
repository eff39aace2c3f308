package compile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/release"
	"github.com/pennant-fleet/pennant/internal/source"
)

// resolver follows the references of one HelmRelease: in its own bundle first,
// then in the cluster that it is addressed to.
type resolver struct {
	*router
	addressed assignment.Cluster
}

// find decodes an object into out, and reports whether it exists.
func (r *resolver) find(version schema.GroupVersion, ref assignment.Ref, out any) (bool, error) {
	body, err := r.findJSON(version, ref)
	if body == nil {
		return false, err
	}
	if json.Unmarshal(body, out) != nil {
		return false, fmt.Errorf("%s does not have the form of its kind", ref)
	}
	return true, nil
}

func (r *resolver) findJSON(version schema.GroupVersion, ref assignment.Ref) (json.RawMessage, error) {
	if item := r.inBundle(version.Group, ref); item != nil {
		// Secrets and ConfigMaps are deployed all the same: others may read them too.
		if version.Group == sourcev1.GroupVersion.Group {
			r.consumed[item] = true
		}
		return item.Object, nil
	}
	if r.addressed == management() {
		object, err := r.hubObject(version.WithKind(ref.Kind), ref)
		if object == nil {
			return nil, err
		}
		return json.Marshal(object)
	}

	watch := assignment.Watch{User: r.owner.userOn(r.addressed)}
	watch.CollectResources, watch.ResourceSelectors = true, []libv1.ResourceSelector{
		{Group: version.Group, Version: version.Version, Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name},
	}
	// All bundles of a cluster share these names, so nothing in a reference may make it another's.
	name := path.Join("lookup", watch.User) + "/" + url.PathEscape(ref.Kind) + "/" + url.PathEscape(ref.Namespace) + "/" + url.PathEscape(ref.Name)
	r.lookUp(name, watch)
	matches, _, err := r.observed(r.addressed, name, watch.Digest(), ref.String())
	if len(matches) == 0 {
		return nil, err
	}
	return matches[0].Object, nil
}

// lookUp has the target's agent report an object.
func (i *instance) lookUp(watch string, spec assignment.Watch) {
	if i.lookups == nil {
		i.lookups = assignment.Watches{}
	}
	i.lookups[watch] = spec
}

func (r *resolver) inBundle(group string, ref assignment.Ref) *assignment.Item {
	for n, items := range r.items {
		for at, item := range items {
			if r.units[n].executor == r.addressed && item.Kind == ref.Kind && item.Name == ref.Name &&
				cmp.Or(item.Namespace, metav1.NamespaceDefault) == ref.Namespace &&
				schema.FromAPIVersionAndKind(item.APIVersion, item.Kind).Group == group {
				return &items[at]
			}
		}
	}
	return nil
}

func (r *resolver) require(ref assignment.Ref, out any) error {
	found, err := r.find(sourcev1.GroupVersion, ref, out)
	if err == nil && !found {
		return r.absent(ref)
	}
	return err
}

func (r *resolver) absent(ref assignment.Ref) error {
	return missing("%s is neither in this bundle nor in cluster %s", ref, r.addressed)
}

// data returns a ConfigMap or Secret, or nil.
func (r *resolver) data(ref assignment.Ref) (*Data, error) {
	if r.addressed == management() && r.inBundle("", ref) == nil {
		if err := r.confineRead(ref); err != nil {
			return nil, err
		}
		return r.inputs.Data(ref), nil
	}
	if ref.Kind == libv1.ConfigMapKind {
		var configMap corev1.ConfigMap
		if found, err := r.find(corev1.SchemeGroupVersion, ref, &configMap); !found {
			return nil, err
		}
		return ConfigMapData(&configMap), nil
	}
	secret := corev1.Secret{Data: map[string][]byte{}}
	if found, err := r.find(corev1.SchemeGroupVersion, ref, &secret); !found {
		return nil, err
	}
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	for key, value := range secret.StringData {
		secret.Data[key] = []byte(value)
	}
	return SecretData(&secret), nil
}

func (r *resolver) valuesIn(namespace string) release.ReadFunc {
	return func(kind, name string) (map[string][]byte, bool, error) {
		data, err := r.data(assignment.Ref{Kind: kind, Namespace: namespace, Name: name})
		if data == nil {
			return nil, false, err
		}
		return data.values(), true, nil
	}
}

// chart returns the release's archive. It gives hr the values files of a HelmChart that it refers to.
func (r *resolver) chart(id string, hr *helmv2.HelmRelease) (assignment.Chart, error) {
	if template := hr.Spec.Chart; template != nil {
		spec := template.Spec
		chart := sourcev1.HelmChartSpec{Chart: spec.Chart, Version: spec.Version, Interval: template.GetInterval(hr.Spec.Interval)}
		chart.SourceRef.Kind, chart.SourceRef.Name = spec.SourceRef.Kind, spec.SourceRef.Name
		if spec.Verify != nil {
			chart.Verify = &sourcev1.HelmChartVerification{Provider: spec.Verify.Provider, SecretRef: spec.Verify.SecretRef}
		}
		return r.chartOf(id, cmp.Or(spec.SourceRef.Namespace, hr.Namespace), chart)
	}

	ref := assignment.Ref{Kind: hr.Spec.ChartRef.Kind, Namespace: cmp.Or(hr.Spec.ChartRef.Namespace, hr.Namespace), Name: hr.Spec.ChartRef.Name}
	switch ref.Kind {
	case sourcev1.OCIRepositoryKind:
		return r.ociChart(id, ref)
	case sourcev1.HelmChartKind:
		var chart sourcev1.HelmChart
		if err := r.require(ref, &chart); err != nil {
			return assignment.Chart{}, err
		}
		r.warnSuspended(ref, chart.Spec.Suspend)
		hr.Spec.Chart = &helmv2.HelmChartTemplate{Spec: helmv2.HelmChartTemplateSpec{
			Chart: chart.Spec.Chart, SourceRef: helmv2.CrossNamespaceObjectReference{Kind: chart.Spec.SourceRef.Kind},
			ValuesFiles: chart.Spec.ValuesFiles, IgnoreMissingValuesFiles: chart.Spec.IgnoreMissingValuesFiles,
		}}
		return r.chartOf(id, ref.Namespace, chart.Spec)
	}
	return r.artifactChart(id, ref, "")
}

func (r *resolver) chartOf(id, namespace string, chart sourcev1.HelmChartSpec) (assignment.Chart, error) {
	ref := assignment.Ref{Kind: chart.SourceRef.Kind, Namespace: namespace, Name: chart.SourceRef.Name}
	if ref.Kind != sourcev1.HelmRepositoryKind {
		if chart.Verify != nil {
			return assignment.Chart{}, errors.New("verify needs a chart in an OCI registry")
		}
		return r.artifactChart(id, ref, chart.Chart)
	}
	var repository sourcev1.HelmRepository
	if err := r.require(ref, &repository); err != nil {
		return assignment.Chart{}, err
	}
	spec := repository.Spec
	request := source.ChartRequest{
		RepositoryURL: spec.URL, Name: chart.Chart, Version: chart.Version, Interval: chart.Interval.Duration,
		Access: source.Access{PassCredentialsAll: spec.PassCredentials, PlainHTTP: spec.Insecure},
	}
	// As in Flux, new versions show when the index is read again. A registry has none.
	if spec.Type != sourcev1.HelmRepositoryTypeOCI {
		request.Interval = cmp.Or(spec.Interval.Duration, request.Interval)
	}
	r.warnSuspended(ref, spec.Suspend)
	err := r.access(&request.Access, namespace, spec.Provider, spec.SecretRef, spec.CertSecretRef)
	if verify := chart.Verify; err == nil && verify != nil {
		request.CosignKeys, err = r.cosignKeys(namespace, verify.Provider, verify.SecretRef)
	}
	if err != nil {
		return assignment.Chart{}, fmt.Errorf("%s: %w", ref, err)
	}
	return r.repositoryArchive(id, request)
}

func (r *resolver) ociChart(id string, ref assignment.Ref) (assignment.Chart, error) {
	var repository sourcev1.OCIRepository
	if err := r.require(ref, &repository); err != nil {
		return assignment.Chart{}, err
	}
	spec := repository.Spec
	r.warnSuspended(ref, spec.Suspend)
	selected := cmp.Or(spec.Reference, &sourcev1.OCIRepositoryRef{})
	base, name := path.Split(strings.TrimSuffix(spec.URL, "/"))
	request := source.ChartRequest{
		RepositoryURL: strings.TrimSuffix(base, "/"), Name: name, Version: selected.SemVer, Digest: selected.Digest,
		Interval: spec.Interval.Duration, Access: source.Access{PlainHTTP: spec.Insecure},
	}
	if selected.SemVer == "" {
		request.Tag = cmp.Or(selected.Tag, "latest")
	}
	err := r.access(&request.Access, ref.Namespace, spec.Provider, spec.SecretRef, spec.CertSecretRef)
	if verify := spec.Verify; err == nil && verify != nil {
		request.CosignKeys, err = r.cosignKeys(ref.Namespace, verify.Provider, verify.SecretRef)
	}
	if selected.SemverFilter != "" || spec.ProxySecretRef != nil || spec.ServiceAccountName != "" {
		err = errors.New("the builtin engine does not support spec.ref.semverFilter, spec.proxySecretRef or spec.serviceAccountName")
	}
	if err != nil {
		return assignment.Chart{}, fmt.Errorf("%s: %w", ref, err)
	}
	return r.repositoryArchive(id, request)
}

func (r *resolver) warnSuspended(ref assignment.Ref, suspended bool) {
	if suspended {
		r.outcome.warn(ref.String() + ": the builtin engine disregards spec.suspend; pin the chart's version instead")
	}
}

func (r *resolver) artifactChart(id string, ref assignment.Ref, path string) (assignment.Chart, error) {
	if r.addressed != management() {
		return assignment.Chart{}, fmt.Errorf("the builtin engine reads a %s only in the management cluster, where the hub can reach its artifact", ref.Kind)
	}
	return r.artifactArchive(id, ref, path)
}

func (r *resolver) secret(namespace string, reference *meta.LocalObjectReference) (*Data, error) {
	defer r.readingCredentials()()
	ref := assignment.Ref{Kind: libv1.SecretKind, Namespace: namespace, Name: reference.Name}
	data, err := r.data(ref)
	if err == nil && data == nil {
		return nil, r.absent(ref)
	}
	return data, err
}

func (r *resolver) access(access *source.Access, namespace, provider string, credentials, certificates *meta.LocalObjectReference) error {
	if provider != "" && provider != sourcev1.GenericOCIProvider {
		return fmt.Errorf("the builtin engine does not support spec.provider %s", provider)
	}
	if credentials != nil {
		secret, err := r.secret(namespace, credentials)
		if err != nil {
			return err
		}
		signIn(access, secret)
	}
	if certificates != nil {
		secret, err := r.secret(namespace, certificates)
		if err != nil {
			return err
		}
		access.CA, access.ClientCert, access.ClientKey = secret.value("ca.crt"), secret.value(corev1.TLSCertKey), secret.value(corev1.TLSPrivateKeyKey)
	}
	return nil
}

func (r *resolver) cosignKeys(namespace, provider string, reference *meta.LocalObjectReference) ([][]byte, error) {
	if cmp.Or(provider, "cosign") != "cosign" || reference == nil {
		return nil, errors.New("verify: the builtin engine supports only cosign with a secretRef")
	}
	secret, err := r.secret(namespace, reference)
	if err != nil {
		return nil, err
	}
	var keys [][]byte
	for _, file := range secret.files {
		if strings.HasSuffix(file.Path, ".pub") {
			keys = append(keys, file.Data)
		}
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("verify: Secret %s/%s has no key that ends in .pub", namespace, reference.Name)
	}
	return keys, nil
}
