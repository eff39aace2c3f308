package compile

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/release"
	"github.com/pennant-fleet/pennant/internal/source"
)

func (i *instance) chartUnits() ([]placed, error) {
	finish, err := i.finishing()
	if err != nil {
		return nil, err
	}
	engine, err := i.engine("", i.target, builtinEngine)
	if err != nil {
		return nil, err
	}
	list := i.newUnitList(libv1.FeatureHelm, len(i.owner.addons.HelmCharts))
	for n, entry := range i.owner.addons.HelmCharts {
		u := list.start(assignment.Ref{Kind: "chart", Name: entry.ReleaseName}, libv1.DeploymentTypeRemote, entry.ReleaseNamespace)
		chart, err := i.renderChart(&u, entry, finish)
		i.traceEntry(n, &u, chart, engine, err)
		if err == nil {
			u.Source.Name = chart.Entry.ReleaseName
			err = i.releaseChart(&u, chart, engine)
		}
		if err != nil {
			err = fmt.Errorf("spec.helmCharts[%d] (%s): %w", n, u.Source.Name, err)
		}
		list.add(u, err)
	}
	return list.units, list.err()
}

func (i *instance) renderChart(u *placed, entry libv1.HelmChart, finish *finishing) (*renderedChart, error) {
	plain, templated, err := i.layers(entry.ValuesFrom, false)
	if err != nil {
		return nil, err
	}
	layers := slices.Concat(plain, templated)
	entry.ValuesFrom = nil
	spec, err := json.Marshal(entry)
	if err != nil {
		return nil, err
	}
	reads := finish.reads
	if isTemplate(string(spec)) || i.anyRendered(layers) {
		reads = everything
	}

	// The chart's version is no input of the values, so that an upgrade does not rotate what they generate.
	pinned := entry
	if !isTemplate(entry.ChartVersion) {
		pinned.ChartVersion = ""
	}
	asked, traced := digest.Of(pinned, finish.digest), traceOf(i.ctx) != nil
	if traced {
		asked += " traced"
	}
	memo, err := i.memoized(recipe{
		id: u.ID, spec: asked, source: digest.Of(digestsOf(layers)), reads: reads,
		prepare: func() (renderFunc, error) {
			return func(r *renderer) (any, error) { return r.chart(pinned, layers, finish, traced) }, nil
		},
	})
	if err != nil {
		return nil, err
	}
	u.takeRender(memo)

	data, err := i.read(u.Content)
	if err != nil {
		return nil, err
	}
	chart := &renderedChart{}
	if err := json.Unmarshal(data, chart); err != nil {
		return nil, fmt.Errorf("decoding the rendered entry: %w", err)
	}
	if pinned.ChartVersion == "" {
		chart.Entry.ChartVersion = entry.ChartVersion
	}
	return chart, nil
}

// releaseChart gives the unit the items by which engine runs the chart.
func (i *instance) releaseChart(u *placed, chart *renderedChart, engine engine) error {
	addons := i.owner.addons
	r, err := release.FromChart(chart.Entry, nil, chart.Patches, addons.DriftExclusions)
	if err != nil {
		return err
	}
	// The values are encoded already, and this runs in every pass.
	if string(chart.Values) != "{}" {
		r.Spec.Values = &apiextensionsv1.JSON{Raw: chart.Values}
	}
	r.AddMetadata(addons.ExtraLabels, addons.ExtraAnnotations)
	r.Options.RemoveCRDs = removesCRDs(i.owner)
	id := assignment.ReleaseID(r.Namespace, r.Name)
	if r.Options.Uninstall && engine == builtinEngine {
		return i.setItems(u, []assignment.Item{{Release: r}})
	}

	request, err := i.chartAccess(chart.Entry)
	if err != nil {
		return err
	}
	if engine == fluxEngine {
		if addons.GetSyncMode() == libv1.SyncModeContinuousWithDriftDetection {
			r.Spec.DriftDetection = &helmv2.DriftDetection{Mode: helmv2.DriftDetectionEnabled}
		}
		items, err := fluxItems(r, chart.Entry, request)
		if err != nil {
			return err
		}
		if slices.Contains(i.formerExecutors(id), u.executor) {
			u.HandedOver = []string{id}
		}
		return i.setItems(u, items)
	}

	archive, err := i.entryArchive(id, chart.Entry, request)
	if err != nil {
		return err
	}
	u.HandedOver = []string{id}
	return i.setItems(u, []assignment.Item{u.carry(r, archive)})
}

func fluxItems(r *release.Release, entry libv1.HelmChart, request source.ChartRequest) ([]assignment.Item, error) {
	access := request.Access
	auth := release.FluxAuth{Username: access.Username, Password: access.Password, DockerConfig: access.DockerConfig, CA: access.CA}
	if len(request.CosignKeys) > 0 {
		auth.CosignKey = request.CosignKeys[0]
	}
	objects, err := release.FluxObjects(r, entry, auth)
	if err != nil {
		return nil, err
	}
	return itemsOfObjects(objects)
}

func (i *instance) entryArchive(id string, entry libv1.HelmChart, request source.ChartRequest) (assignment.Chart, error) {
	location, err := release.ChartLocation(entry)
	if err != nil {
		return assignment.Chart{}, err
	}
	if location.FluxKind == "" {
		request.RepositoryURL, request.Name, request.Version = location.RepositoryURL, location.Name, location.Version
		return i.repositoryArchive(id, request)
	}
	if request.Keyring != nil || request.CosignKeys != nil {
		return assignment.Chart{}, errors.New("a chart in a Flux artifact cannot be verified here: set spec.verify on the Flux source")
	}
	return i.artifactArchive(id, assignment.Ref{Kind: location.FluxKind, Namespace: location.FluxNamespace, Name: location.FluxName}, location.Path)
}

// chartAccess returns a request that holds an entry's credentials and verification keys.
func (i *instance) chartAccess(entry libv1.HelmChart) (request source.ChartRequest, err error) {
	request.Access.PassCredentialsAll = entry.GetOptions().PassCredentialsAll
	if config := entry.RegistryCredentialsConfig; config != nil {
		if err := i.registryAccess(&request.Access, config); err != nil {
			return request, fmt.Errorf("registryCredentialsConfig: %w", err)
		}
	}
	if verification := entry.ProvenanceVerification; verification != nil {
		if request.Keyring, err = i.secretKey(&verification.KeyringSecretRef, "keyring.gpg"); err != nil {
			return request, fmt.Errorf("provenanceVerification: %w", err)
		}
	}
	if verification := entry.SignatureVerification; verification != nil {
		if verification.Provider != libv1.SignatureProviderPublicKey || verification.SecretRef == nil {
			return request, errors.New("signatureVerification: only provider PublicKey with a secretRef is supported")
		}
		key, err := i.secretKey(verification.SecretRef, "cosign.pub")
		if err != nil {
			return request, fmt.Errorf("signatureVerification: %w", err)
		}
		request.CosignKeys = [][]byte{key}
	}
	return request, nil
}

func (i *instance) registryAccess(access *source.Access, config *libv1.RegistryCredentialsConfig) (err error) {
	access.InsecureSkipTLSVerify, access.PlainHTTP = config.InsecureSkipTLSVerify, config.PlainHTTP
	if config.CA != nil {
		if access.CA, err = i.secretKey(config.CA, "ca.crt"); err != nil {
			return err
		}
	}
	if config.Credentials == nil {
		return nil
	}
	secret, err := i.secret(config.Credentials)
	if err != nil {
		return err
	}
	signIn(access, secret)
	switch {
	case access.Username != "":
	case config.Key != "":
		access.DockerConfig = secret.value(config.Key)
	case access.DockerConfig == nil && len(secret.files) == 1:
		access.DockerConfig = secret.files[0].Data
	}
	if access.Username == "" && access.DockerConfig == nil {
		return fmt.Errorf("%s holds neither username and password nor a Docker configuration", secret.ref)
	}
	return nil
}

// secret returns a Secret of any type that a chart entry names.
func (i *instance) secret(reference *corev1.SecretReference) (*Data, error) {
	defer i.readingCredentials()()
	ref, err := i.locateOwn(libv1.SecretKind, reference.Namespace, reference.Name, i.target.Namespace)
	if err != nil {
		return nil, err
	}
	return i.data(ref)
}

func (i *instance) secretKey(reference *corev1.SecretReference, key string) ([]byte, error) {
	secret, err := i.secret(reference)
	if err != nil {
		return nil, err
	}
	if len(secret.value(key)) == 0 {
		return nil, fmt.Errorf("%s has no key %s", secret.ref, key)
	}
	return secret.value(key), nil
}
