package helmfile

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	sigsyaml "sigs.k8s.io/yaml"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/fileset"
)

// helmHistory is how many records Helm keeps unless it is told otherwise.
const helmHistory = 10

// chartEntry translates all of a release but its values and patches.
func (r *release) chartEntry() (libv1.HelmChart, error) {
	chart := libv1.HelmChart{ReleaseName: r.Name, ReleaseNamespace: r.targetNamespace()}
	for _, field := range r.identityFields() {
		switch {
		case isUnknown(*field.text):
			return chart, faultf(r.at(field.name), "%s %s", field.name, dependsOnUnknown)
		case strings.Contains(*field.text, "{{"):
			return chart, faultf(r.at(field.name), "%s %s", field.name, stillTemplate)
		case *field.text == "" && (field.name == "name" || field.name == "chart"):
			return chart, faultf(r.at(field.name), "%s is missing", field.name)
		}
	}
	if len(validation.IsDNS1123Label(chart.ReleaseNamespace)) > 0 {
		return chart, faultf(r.at("namespace"), "namespace must be at most 63 lower-case letters, digits and -")
	}
	if len(validation.IsDNS1123Subdomain(r.Name)) > 0 {
		return chart, faultf(r.at("name"), "name must be lower-case letters, digits, - and ., with a letter or digit at each end")
	}
	if !r.installed() {
		chart.HelmChartAction = libv1.HelmChartActionUninstall
	} else if err := r.refuseChanges(); err != nil {
		return chart, err
	}
	chart.Options = r.options()
	return chart, r.locateChart(&chart)
}

func (r *release) targetNamespace() string { return cmp.Or(r.Namespace, metav1.NamespaceDefault) }

// refuseChanges fails a release whose objects would differ, since taking it over would change them.
func (r *release) refuseChanges() error {
	for _, field := range []struct {
		name    string
		written entry
		advice  string
	}{
		{"postRenderer", r.PostRenderer, "write it as the profile's patches"},
		{"transformers", r.Transformers, "write them as the profile's patches"},
		{"dependencies", r.Dependencies, "add them to the chart, or make them releases of their own"},
		{"forceNamespace", r.ForceNamespace, "write it as the profile's patches"},
	} {
		if field.written.node != nil && !isEmpty(field.written.node) {
			return faultf(r.files.place(field.written.node), "%s is not translated, and without it other objects would be deployed; %s", field.name, field.advice)
		}
	}
	for _, argument := range slices.Concat(r.Args, r.SyncArgs) {
		// Only the flag is named, since its value may be secret.
		flag, _, _ := strings.Cut(strings.ReplaceAll(argument.node.Value, " ", "="), "=")
		if strings.HasPrefix(flag, "--set") || slices.Contains([]string{"-f", "--values", "--post-renderer"}, flag) {
			return faultf(r.files.place(argument.node), "the argument %s is not translated, and without it other objects would be deployed; move it to the release", flag)
		} else if strings.HasPrefix(flag, "-") {
			r.note(r.files.place(argument.node), "", "the argument %s is not translated; look for it among a chart's options", flag)
		}
	}
	return nil
}

func (r *release) options() *libv1.HelmOptions {
	options := &libv1.HelmOptions{
		Wait: r.Wait, Atomic: r.Atomic || r.RollbackOnFailure,
		SkipCRDs: r.SkipCRDs, SkipSchemaValidation: r.SkipSchemaValidation, Description: r.Description,
		InstallOptions: libv1.HelmInstallOptions{CreateNamespace: r.CreateNamespace, TakeOwnership: r.TakeOwnership},
		UpgradeOptions: libv1.HelmUpgradeOptions{
			Force: r.Force, CleanupOnFail: r.CleanupOnFail, ReuseValues: r.ReuseValues, TakeOwnership: r.TakeOwnership,
			MaxHistory: cmp.Or(r.HistoryMax, new(int32(helmHistory))),
		},
		UninstallOptions: libv1.HelmUninstallOptions{DeletionPropagation: r.Cascade},
	}
	// Helm waits for Jobs only while it waits at all.
	options.WaitForJobs = r.WaitForJobs && (options.Wait || options.Atomic)
	if r.Timeout > 0 {
		options.Timeout = &metav1.Duration{Duration: time.Duration(r.Timeout) * time.Second}
	}
	return options
}

func (r *release) locateChart(chart *libv1.HelmChart) error {
	alias, name, _ := strings.Cut(r.Chart, "/")
	repository, declared := r.repository(alias)
	_, localErr := os.Stat(resolve(r.state.folder, r.Chart))
	switch address, isOCI := strings.CutPrefix(r.Chart, "oci://"); {
	case isOCI:
		repository, name = r.registryOf(address)
	case isRemote(r.Chart):
		return faultf(r.at("chart"), "a chart at a URL is not translated; publish it in a repository, or put it in a Flux source")
	case declared && name != "":
	case localErr == nil:
		return r.locateLocalChart(chart)
	case strings.HasPrefix(r.Chart, ".") || name == "" || alias == "":
		return faultf(r.at("chart"), "the chart's folder %s does not exist", resolve(r.state.folder, r.Chart))
	default:
		return faultf(r.at("chart"), "the repository %s is not under repositories; add it there", alias)
	}
	if strings.Contains(name+r.Version, "@") {
		return faultf(r.at("chart"), "a digest is not translated; pin a version, or write a HelmRelease with an OCIRepository")
	}
	name, tag, _ := strings.Cut(name, ":")
	chart.RepositoryName, chart.ChartName = repository.value.Name, repository.value.Name+"/"+name
	var err error
	if chart.ChartVersion, err = r.chartVersion(name, cmp.Or(tag, r.Version), declared); err != nil {
		return err
	}
	return r.connect(chart, repository)
}

// repository finds one by name. Helm remembers them, so those of the other helmfiles count too.
func (r *release) repository(name string) (located[repositorySpec], bool) {
	for _, s := range slices.Concat([]*state{r.state}, r.states) {
		for _, repository := range slices.Backward(s.Repositories) {
			if repository.value.Name == name {
				return repository, true
			}
		}
	}
	return located[repositorySpec]{}, false
}

// registryOf returns the repository of an OCI address, with the login that the helmfile has for its host.
func (r *release) registryOf(address string) (repository located[repositorySpec], name string) {
	host, _, _ := strings.Cut(address, "/")
	repository.value.Name = objectName(host[strings.LastIndex(host, "@")+1:])
	for _, declared := range r.state.Repositories {
		if declaredHost, _, _ := strings.Cut(strings.TrimPrefix(declared.value.URL, "oci://"), "/"); declaredHost == host {
			repository = declared
		}
	}
	repository.value.URL, repository.value.OCI = path.Dir(address), true
	return repository, path.Base(address)
}

func (r *release) connect(chart *libv1.HelmChart, repository located[repositorySpec]) error {
	spec, at := repository.value, r.files.place(cmp.Or(repository.node, r.node))
	r.noteUntranslated(repository.node, spec)
	if spec.OCI {
		spec.URL = "oci://" + strings.TrimPrefix(spec.URL, "oci://")
	}
	address, err := url.Parse(spec.URL)
	switch {
	case isUnknown(spec.URL):
		return faultf(at, "the URL of the repository %s %s", spec.Name, dependsOnUnknown)
	case err != nil || !slices.Contains([]string{"http", "https", "oci"}, address.Scheme) || address.RawQuery != "":
		return faultf(at, "the repository %s is not translated: only plain https://, http:// and oci:// addresses are", spec.Name)
	}
	config := libv1.RegistryCredentialsConfig{InsecureSkipTLSVerify: spec.SkipTLSVerify || r.InsecureSkipTLSVerify, PlainHTTP: spec.PlainHTTP || r.PlainHTTP}
	// helmfile also takes a login from variables that are named after the repository.
	_, inVariable := r.Variables[strings.ToUpper(strings.ReplaceAll(spec.Name, "-", "_"))+"_PASSWORD"]
	if spec.Username+spec.Password+spec.RegistryConfig != "" || address.User != nil || inVariable {
		config.Credentials = &corev1.SecretReference{Namespace: r.HubNamespace, Name: objectName(spec.Name, "login")}
		r.note(at, "", "the login is not copied; create the Secret %s/%s with the keys username and password", r.HubNamespace, config.Credentials.Name)
	}
	if spec.CAFile != "" {
		config.CA = &corev1.SecretReference{Namespace: r.HubNamespace, Name: objectName(spec.Name, "ca")}
		r.note(at, "", "create the Secret %s/%s with %s under the key ca.crt", r.HubNamespace, config.CA.Name, spec.CAFile)
	}
	if config != (libv1.RegistryCredentialsConfig{}) {
		chart.RegistryCredentialsConfig = &config
	}
	address.User = nil
	chart.RepositoryURL, chart.Options.PassCredentialsAll = address.String(), spec.PassCredentials
	return nil
}

// chartVersion returns the version that the lock file pins, or else the one that is asked for.
func (r *release) chartVersion(name, wanted string, lockable bool) (string, error) {
	if r.Devel {
		wanted = cmp.Or(wanted, ">0.0.0-0")
	}
	wanted = cmp.Or(wanted, "*")
	constraint, err := semver.NewConstraint(wanted)
	if err != nil {
		return wanted, nil // An OCI tag need not be a version.
	}
	locked, err := r.state.lockedVersions(name)
	if err != nil {
		return "", err
	}
	for _, text := range locked {
		if version, err := semver.NewVersion(text); err == nil && lockable && constraint.Check(version) {
			return text, nil
		}
	}
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(wanted, "v")); err != nil && r.installed() {
		r.note(r.at("version"), r.title(), "the version is not pinned, so the hub upgrades to the newest that fits %s, at once and from then on", wanted)
	}
	return wanted, nil
}

func (s *state) lockedVersions(chart string) (versions []string, err error) {
	name := filepath.Base(s.file)
	for _, suffix := range []string{".gotmpl", ".yaml", ".yml"} {
		name = strings.TrimSuffix(name, suffix)
	}
	file := resolve(s.folder, cmp.Or(s.LockFilePath, name+".lock"))
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	text, err := readPassage(file)
	if err != nil {
		return nil, err
	}
	var lock struct {
		Dependencies []struct{ Name, Version string }
	}
	if err := sigsyaml.Unmarshal([]byte(text.text), &lock); err != nil {
		return nil, faultf(fileset.Place{File: file}, "this is not a lock file of helmfile")
	}
	for _, dependency := range lock.Dependencies {
		if path.Base(dependency.Name) == path.Base(chart) {
			versions = append(versions, dependency.Version)
		}
	}
	return versions, nil
}

// locateLocalChart points at the chart's folder within the Flux source of its Git repository.
func (r *release) locateLocalChart(chart *libv1.HelmChart) error {
	folder, err := filepath.Abs(resolve(r.state.folder, r.Chart))
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(folder, "Chart.yaml")); err != nil {
		return faultf(r.at("chart"), "%s is no chart's folder; deploy manifests with policyRefs, and Kustomize folders with kustomizationRefs", r.Chart)
	}
	if r.ChartSource == "" {
		return faultf(r.at("chart"), "%s is a local chart; name the Flux source of its repository with --chart-source", r.Chart)
	}
	for top := folder; ; top = filepath.Dir(top) {
		if _, err := os.Stat(filepath.Join(top, ".git")); err == nil {
			chart.RepositoryURL = strings.TrimSuffix(r.ChartSource, "/") + filepath.ToSlash(strings.TrimPrefix(folder, top))
			return nil
		}
		if top == filepath.Dir(top) {
			return faultf(r.at("chart"), "%s is not within a Git repository, so its path in the Flux source is unknown", r.Chart)
		}
	}
}
