package e2e_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/internal/apischema"
	"github.com/pennant-fleet/pennant/internal/cli"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

func TestAnImportedHelmfileTakesOverItsReleaseInPlace(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Pull)
	publishMirror(w, "app", "1.0.0")
	folder := t.TempDir()
	w.Must(os.WriteFile(filepath.Join(folder, "values.yaml"), []byte("value: from the file\nlarge: 10000000\nenabled: yes\n"), 0o600))
	w.Must(os.WriteFile(filepath.Join(folder, "helmfile.yaml"), []byte(w.Expand(`
environments: {$NS: {}}
repositories: [{name: sandbox, url: $CHARTS}]
releases:
- {name: app, namespace: $NS, chart: sandbox/$NS-app, version: 1.0.0, values: [values.yaml], set: [{name: replicas, value: 2}]}
`)), 0o600))

	// This is the command that helmfile runs for it.
	helm, err := servers.Tool(t.Context(), "helm")
	w.Must(err)
	install := exec.CommandContext(t.Context(), helm, strings.Fields(w.Expand("upgrade --install app $NS-app --repo $CHARTS --version 1.0.0 "+
		"--create-namespace --namespace $NS --values values.yaml --set replicas=2 --kubeconfig "+c.Server.Kubeconfig))...)
	install.Dir, install.Env, install.Stderr = folder, []string{"HOME=" + t.TempDir()}, t.Output()
	w.Must(install.Run())
	before := c.Snapshot("ConfigMap/app")

	var profiles bytes.Buffer
	if status := cli.Run(t.Context(), []string{"import", "helmfile", "-f", folder, "-e", w.Name}, &profiles, t.Output()); status != 0 {
		t.Fatalf("exit status %d", status)
	}
	w.Hub.Apply(profiles.String())
	w.Hub.Label(c.Ref, "helmfile-environment", w.Name)
	w.WaitProgress("ClusterProfile/app-$NS", "1/1")
	before.ExpectUntouched()
	if revisions := c.Revisions("app"); len(revisions) != 1 {
		t.Errorf("the release was deployed again: %v", revisions)
	}

	w.Hub.Delete("ClusterProfile/app-$NS")
	c.WaitUninstalled("app")
}

// specMaker makes values for a schema, now and then a wrong one.
type specMaker struct{ *rand.Rand }

func (m specMaker) oneOf(values ...any) any { return values[m.IntN(len(values))] }

func (m specMaker) value(schema *apiextensionsv1.JSONSchemaProps) any {
	if m.IntN(40) == 0 {
		return m.oneOf(nil, "", "a b", int64(-1), int64(1)<<40, 1.5, true, []any{}, map[string]any{"unknown": "a"})
	}
	switch {
	case len(schema.Enum) > 0:
		return strings.Trim(string(schema.Enum[m.IntN(len(schema.Enum))].Raw), `"`)
	case schema.XIntOrString:
		return m.oneOf("25%", int64(2))
	case schema.Type == "object":
		return m.mapping(schema)
	case schema.Type == "array":
		items := make([]any, 1+m.IntN(2))
		for i := range items {
			items[i] = m.value(schema.Items.Schema)
		}
		return items
	case schema.Type == "integer":
		return int64(1 + m.IntN(9))
	case schema.Type == "boolean":
		return m.oneOf(true, false)
	case schema.Pattern != "":
		return "90s"
	}
	return m.oneOf("a", "b", "c", "https://example.com")
}

func (m specMaker) mapping(schema *apiextensionsv1.JSONSchemaProps) map[string]any {
	fields := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if slices.Contains(schema.Required, name) && m.IntN(50) > 0 || m.IntN(len(schema.Properties)+1) < 2 {
			fields[name] = m.value(new(schema.Properties[name]))
		}
	}
	if schema.AdditionalProperties != nil {
		fields["key"] = m.value(schema.AdditionalProperties.Schema)
	}
	return fields
}

func TestFilesAreJudgedAndDefaultedAsByTheAPIServer(t *testing.T) {
	w := harness.New(t)
	definitions, err := crd.Objects()
	w.Must(err)
	maker, accepted, refused := specMaker{rand.New(rand.NewPCG(1, 2))}, 0, 0
	for _, definition := range definitions {
		version := definition.Spec.Versions[0]
		spec, hasSpec := version.Schema.OpenAPIV3Schema.Properties["spec"]
		for i := 0; hasSpec && i < 30; i++ {
			local := &unstructured.Unstructured{Object: map[string]any{"spec": maker.mapping(&spec)}}
			local.SetAPIVersion(definition.Spec.Group + "/" + version.Name)
			local.SetKind(definition.Spec.Names.Kind)
			local.SetName(fmt.Sprintf("%s-%d", w.Name, i))
			written, err := json.Marshal(local)
			w.Must(err)

			stored := local.DeepCopy()
			fileset.Normalize(local, w.Name)
			stored.SetNamespace(local.GetNamespace())
			faults := apischema.Embedded().Check(local)
			refusal := w.Hub.Client.Create(t.Context(), stored, client.DryRunAll, client.FieldValidation("Strict"))
			if (refusal == nil) != (len(faults) == 0) {
				t.Errorf("%s\nthe server says: %v\nthe check says: %v", written, refusal, faults)
			} else if refusal != nil {
				refused++
			} else if accepted++; !cmp.Equal(stored.Object["spec"], local.Object["spec"]) {
				t.Errorf("%s (-server +files):\n%s", written, cmp.Diff(stored.Object["spec"], local.Object["spec"]))
			}
		}
	}
	if accepted < 50 || refused < 50 {
		t.Errorf("%d accepted and %d refused objects compare too little", accepted, refused)
	}
}
