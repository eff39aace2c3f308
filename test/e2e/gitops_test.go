package e2e_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	lua "github.com/yuin/gopher-lua"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

// argoScripts are the entries of argocd-cm that docs/gitops.md gives.
type argoScripts map[string]string

func documentedArgoScripts(t *testing.T) argoScripts {
	t.Helper()
	page, err := os.ReadFile("../../docs/gitops.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## Argo CD")
	_, block, _ := strings.Cut(section, "```yaml ConfigMap")
	block, _, _ = strings.Cut(block, "```")
	var patch struct {
		Data argoScripts `json:"data"`
	}
	if err := yaml.UnmarshalStrict([]byte(block), &patch); err != nil {
		t.Fatal(err)
	}
	return patch.Data
}

// health runs an object's script with only the base library, since Argo CD withholds most others.
func (s argoScripts) health(object *unstructured.Unstructured) (status, message string, err error) {
	kind := object.GroupVersionKind()
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	state.SetTop(0)
	state.SetGlobal("obj", argoValue(state, object.Object))
	if err := state.DoString(s["resource.customizations.health."+kind.Group+"_"+kind.Kind]); err != nil {
		return "", "", err
	}
	result, ok := state.Get(-1).(*lua.LTable)
	if !ok {
		return "", "", fmt.Errorf("no script returns a table for %s", kind.Kind)
	}
	return result.RawGetString("status").String(), result.RawGetString("message").String(), nil
}

func argoValue(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case string:
		return lua.LString(value)
	case bool:
		return lua.LBool(value)
	case int64:
		return lua.LNumber(value)
	case []any:
		for _, item := range value {
			table.Append(argoValue(state, item))
		}
	case map[string]any:
		for key, item := range value {
			table.RawSetString(key, argoValue(state, item))
		}
	default:
		return lua.LNil
	}
	return table
}

func TestGitOpsToolsJudgeStatus(t *testing.T) {
	w := harness.New(t)
	scripts := documentedArgoScripts(t)
	// Flux waits with kstatus, which has to agree on what is done.
	judge := func(object *unstructured.Unstructured, want string, texts ...string) error {
		status, message, err := scripts.health(object)
		w.Must(err)
		flux, err := kstatus.Compute(object)
		w.Must(err)
		if status != want || (flux.Status == kstatus.CurrentStatus) != (want == "Healthy") {
			return fmt.Errorf("it is not %s: Argo CD says %s (%s) and Flux %s", want, status, message, flux.Status)
		}
		return w.Contains(message, texts...)
	}
	waitHealth := func(ref, want string, texts ...string) {
		t.Helper()
		w.Hub.Wait(ref, func(object *unstructured.Unstructured) error { return judge(object, want, texts...) })
	}

	c := w.Cluster("one", harness.Push)
	w.Source("app", harness.ConfigMap("settings", "blue"))
	history := w.Hub.Record("ClusterProfile/$NS-app")
	profile := w.ClusterProfile("app", harness.PolicyRefs("app"))
	source := w.EventSource("none", `resourceSelectors: [{group: "", version: v1, kind: ConfigMap, namespace: $NS, name: absent}]`)
	for _, ref := range []string{c.Ref, profile, source, w.Profile("empty", ""), w.EventTrigger("idle", "eventSourceName: $NS-none")} {
		waitHealth(ref, "Healthy")
	}

	w.Source("more", harness.ConfigMap("more", "blue"))
	w.ClusterProfile("app", harness.PolicyRefs("app", "more")+"dependsOn: [$NS-later]")
	waitHealth(profile, "Progressing", "$NS-later")
	// The first state of a generation is from before the hub saw it: without a status, or with the old success.
	var generation int64
	for _, state := range history.States() {
		if state != nil && state.GetGeneration() > generation {
			generation = state.GetGeneration()
			w.Must(judge(state, "Progressing"))
		}
	}

	w.ClusterProfile("app", harness.PolicyRefs("app"))
	w.Source("app", harness.ConfigMap("Not A Name", "blue"))
	waitHealth(profile, "Degraded", "Not A Name")
	w.Source("app", "kind: [")
	waitHealth(profile, "Degraded", harness.SourceKey)

	w.Source("app", harness.ConfigMap("settings", "blue"))
	waitHealth(profile, "Healthy")
	w.Hub.Annotate(profile, names.PausedAnnotation, "true")
	w.Source("app", harness.ConfigMap("settings", "green"))
	waitHealth(profile, "Suspended")
	w.Hub.Annotate(profile, names.PausedAnnotation, "")
	waitHealth(profile, "Healthy")
}
