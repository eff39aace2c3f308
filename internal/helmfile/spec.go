package helmfile

import (
	"reflect"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"github.com/pennant-fleet/pennant/internal/suggest"
)

// entry is a path, or a mapping that is given in place.
type entry = located[any]

// stateSpec is the top level of a helmfile.
type stateSpec struct {
	Values             []entry                    `yaml:"values"`
	Environments       map[string]environmentSpec `yaml:"environments"`
	Bases              []located[string]          `yaml:"bases"`
	Helmfiles          []located[nestedSpec]      `yaml:"helmfiles"`
	HelmDefaults       located[defaultsSpec]      `yaml:"helmDefaults"`
	Repositories       []located[repositorySpec]  `yaml:"repositories"`
	Releases           []located[any]             `yaml:"releases"`
	Templates          map[string]located[any]    `yaml:"templates"`
	DefaultInherit     nameList                   `yaml:"defaultInherit"`
	CommonLabels       map[string]string          `yaml:"commonLabels"`
	Namespace          string                     `yaml:"namespace"`
	KubeContext        string                     `yaml:"kubeContext"`
	MissingFileHandler string                     `yaml:"missingFileHandler"`
	LockFilePath       string                     `yaml:"lockFilePath"`
	// Only the output of 'helmfile build' has these.
	FilePath       string         `yaml:"filepath"`
	RenderedValues map[string]any `yaml:"renderedvalues"`
}

// nameList is one name or a list of them.
type nameList []string

// UnmarshalYAML takes either form.
func (n *nameList) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*n = nameList{node.Value}
		return nil
	}
	return node.Decode((*[]string)(n))
}

type environmentSpec struct {
	Values             []entry           `yaml:"values"`
	Secrets            []located[string] `yaml:"secrets"`
	KubeContext        string            `yaml:"kubeContext"`
	MissingFileHandler string            `yaml:"missingFileHandler"`
	MergeStrategy      string            `yaml:"mergeStrategy"`
}

type nestedSpec struct {
	Path               string   `yaml:"path"`
	Selectors          []string `yaml:"selectors"`
	SelectorsInherited bool     `yaml:"selectorsInherited"`
	Inherits           []string `yaml:"inherits"`
	Values             []entry  `yaml:"values"`
}

// UnmarshalYAML also takes a bare path.
func (n *nestedSpec) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		n.Path = node.Value
		return nil
	}
	type fields nestedSpec
	return node.Decode((*fields)(n))
}

type repositorySpec struct {
	Name            string `yaml:"name"`
	URL             string `yaml:"url"`
	OCI             bool   `yaml:"oci"`
	Username        string `yaml:"username"`
	Password        string `yaml:"password"`
	RegistryConfig  string `yaml:"registryConfig"`
	CAFile          string `yaml:"caFile"`
	PassCredentials bool   `yaml:"passCredentials"`
	SkipTLSVerify   bool   `yaml:"skipTLSVerify"`
	PlainHTTP       bool   `yaml:"plainHttp"`
}

// defaultsSpec holds what both helmDefaults and a release can set.
type defaultsSpec struct {
	KubeContext           string  `yaml:"kubeContext"`
	Wait                  bool    `yaml:"wait"`
	WaitForJobs           bool    `yaml:"waitForJobs"`
	Timeout               int     `yaml:"timeout"`
	Atomic                bool    `yaml:"atomic"`
	RollbackOnFailure     bool    `yaml:"rollbackOnFailure"`
	CleanupOnFail         bool    `yaml:"cleanupOnFail"`
	Force                 bool    `yaml:"force"`
	HistoryMax            *int32  `yaml:"historyMax"`
	CreateNamespace       *bool   `yaml:"createNamespace"`
	ReuseValues           bool    `yaml:"reuseValues"`
	SkipCRDs              bool    `yaml:"skipCRDs"`
	SkipSchemaValidation  bool    `yaml:"skipSchemaValidation"`
	TakeOwnership         bool    `yaml:"takeOwnership"`
	Devel                 bool    `yaml:"devel"`
	Cascade               string  `yaml:"cascade"`
	InsecureSkipTLSVerify bool    `yaml:"insecureSkipTLSVerify"`
	PlainHTTP             bool    `yaml:"plainHttp"`
	PostRenderer          entry   `yaml:"postRenderer"`
	Args                  []entry `yaml:"args"`
	SyncArgs              []entry `yaml:"syncArgs"`
}

type releaseSpec struct {
	defaultsSpec `yaml:",inline"`

	Name               string            `yaml:"name"`
	Namespace          string            `yaml:"namespace"`
	Chart              string            `yaml:"chart"`
	Directory          string            `yaml:"directory"`
	Version            string            `yaml:"version"`
	Description        string            `yaml:"description"`
	Labels             map[string]string `yaml:"labels"`
	Needs              []located[string] `yaml:"needs"`
	Inherit            entry             `yaml:"inherit"`
	Installed          *bool             `yaml:"installed"`
	Condition          string            `yaml:"condition"`
	InstalledTemplate  string            `yaml:"installedTemplate"`
	ConditionTemplate  string            `yaml:"conditionTemplate"`
	WaitTemplate       string            `yaml:"waitTemplate"`
	MissingFileHandler string            `yaml:"missingFileHandler"`

	Values           []entry            `yaml:"values"`
	ValuesTemplate   []entry            `yaml:"valuesTemplate"`
	ValuesPathPrefix string             `yaml:"valuesPathPrefix"`
	Secrets          []entry            `yaml:"secrets"`
	Set              []located[setSpec] `yaml:"set"`
	SetTemplate      []located[setSpec] `yaml:"setTemplate"`
	SetString        []located[setSpec] `yaml:"setString"`
	Env              []located[setSpec] `yaml:"env"`

	JSONPatches           []entry `yaml:"jsonPatches"`
	StrategicMergePatches []entry `yaml:"strategicMergePatches"`
	// These change what is deployed, in ways that a profile cannot.
	Dependencies   entry `yaml:"dependencies"`
	Transformers   entry `yaml:"transformers"`
	ForceNamespace entry `yaml:"forceNamespace"`
}

type setSpec struct {
	Name   string   `yaml:"name"`
	Value  string   `yaml:"value"`
	File   string   `yaml:"file"`
	Values []string `yaml:"values"`
}

type inheritSpec struct {
	Template string   `yaml:"template"`
	Except   []string `yaml:"except"`
}

// localFields steer helmfile's own commands, such as diff, or ask for what Pennant does anyway.
const localFields = `apiVersions chartPath deleteTimeout deleteWait diffArgs disableAutoDetectedKubeVersionForDiff disableOpenAPIValidation
	disableValidation disableValidationOnInstall forceConflicts forceGoGetter helmBinary helmStuckGrace kubeVersion kubedogBurst kubedogQPS
	kustomizeBinary llm missingFileHandlerConfig postRendererArgs serverSide skipDeps skipKinds skipRefresh suppressDiff suppressOutputLineRegex
	templateArgs trackFailOnError trackFailedLogs trackKinds trackLogs trackResources trackTimeout unitTests waitRetries`

// advice says what to do about a field of helmfile that has no translation, or is "" for any other.
func advice(field string) string {
	switch field {
	case "hooks":
		return "Pennant runs no commands; a profile's preDeployChecks and validateHealths can run Jobs"
	case "verify", "verifyTemplate", "keyring":
		return "the chart is not verified until you add provenanceVerification"
	case "certFile", "keyFile":
		return "client certificates need a HelmRelease, whose HelmRepository has a certSecretRef"
	case "managed":
		return "add registryCredentialsConfig"
	case "adopt":
		return "set options.upgradeOptions.takeOwnership"
	case "recreatePods":
		return "Helm 4 no longer restarts Pods"
	case "trackMode":
		return "set options.wait"
	case "enableDNS", "updateStrategy", "syncReleaseLabels", "chart":
		return "Pennant has no such option"
	}
	return ""
}

// noteUntranslated names each field of a mapping that spec does not read.
func (im *importer) noteUntranslated(mapping *yaml.Node, spec any) {
	var known []string
	for _, field := range reflect.VisibleFields(reflect.TypeOf(spec)) {
		known = append(known, field.Tag.Get("yaml"))
	}
	known = append(known, strings.Fields(localFields)...)
	for key, value := range pairs(mapping) {
		switch {
		case slices.Contains(known, key.Value):
		case advice(key.Value) == "":
			im.note(im.files.place(key), "", "%s is unknown, and is not translated%s", key.Value, suggest.Hint(key.Value, known))
		case !isEmpty(value):
			im.note(im.files.place(key), "", "%s is not translated: %s", key.Value, advice(key.Value))
		}
	}
}
