package helm_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common/util"

	"github.com/pennant-fleet/pennant/agent/internal/helm"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

func TestSchemaCannotReadFilesOrURLs(t *testing.T) {
	f := newFixture(t)
	var fetched atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fetched.Add(1)
		_, _ = w.Write([]byte("{}"))
	}))
	defer server.Close()

	var chart []byte
	for _, schema := range []string{
		fmt.Sprintf(`{"$ref": %q}`, server.URL),
		fmt.Sprintf(`{"$schema": %q}`, server.URL),
		fmt.Sprintf(`{"properties": {"a": {"$ref": "file://%s"}}}`, f.file("schema.json", []byte("{}"))),
	} {
		for _, folder := range []string{"", "charts/sub/"} {
			chart = f.chartWith("1.0.0", map[string]string{
				"charts/sub/Chart.yaml":       "{apiVersion: v2, name: sub, version: 1.0.0}",
				folder + "values.schema.json": schema,
			}, echo)
			f.equal("terminal", helm.Terminal(f.fails(f.entry("", ""), chart, folder+"values.schema.json", "may not read")), true)
		}
	}
	f.ensure(f.entry("", "skipSchemaValidation: true"), chart)
	f.equal("requests", fetched.Load(), int32(0))
}

func TestTemplateCannotResolveNames(t *testing.T) {
	f := newFixture(t)
	f.ensure(f.entry("", ""), f.chart("1.0.0", strings.Replace(echo, "toJson .Values", `getHostByName "localhost"`, 1)))
	f.equal("address", f.echoed(), "")
}

func TestErrorsNameThePlaceButNoValue(t *testing.T) {
	const schema = `{"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"broken": {"pattern": "^[0-9]+$"}}}`
	tests := map[string]struct {
		files map[string]string
		want  string
	}{
		"syntax":     {map[string]string{"templates/a.yaml": "\n\n{{ nope }}"}, "demo/templates/a.yaml:3"},
		"fail":       {map[string]string{"templates/a.yaml": "\n{{ fail (print .Values.broken (b64enc .Values.broken)) }}"}, "demo/templates/a.yaml:2"},
		"YAML":       {map[string]string{"templates/a.yaml": "a: b\nc: {{ .Values.broken }}: d"}, "demo/templates/a.yaml"},
		"no kind":    {map[string]string{"templates/a.yaml": "password: {{ .Values.broken }}"}, "demo/templates/a.yaml"},
		"schema":     {map[string]string{"values.schema.json": schema}, "/broken"},
		"API server": {map[string]string{"templates/a.yaml": rejectedIfBroken}, "spec.type"},
		"dependency": {map[string]string{"Chart.yaml": "dependencies: [{name: absent, version: 1.0.0}]"}, "dependency absent"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			message := f.fails(f.entry("broken: hunter2", ""), f.chartWith("1.0.0", test.files), "demo", test.want).Error()
			if strings.Contains(message, "hunter2") || strings.Contains(message, "aHVudGVyMg") {
				t.Errorf("the error shows a value: %s", message)
			}
		})
	}
}

func TestServiceAccountLimitsTheRelease(t *testing.T) {
	f := newFixture(t)
	f.createNamespace()
	r, chart := f.helmRelease("serviceAccountName: deployer"), f.chart("1.0.0", echo)
	_ = f.fails(r, chart, "forbidden", "deployer")

	f.apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: deployer, namespace: NAMESPACE},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin},
  subjects: [{kind: ServiceAccount, name: deployer, namespace: NAMESPACE}]}`)
	sandboxtest.Eventually(t, "the binding takes effect", func() error {
		_, err := f.engine.Ensure(t.Context(), r, chart, nil)
		return err
	})

	f.config.Impersonate.UserName = "tenant"
	f.restart()
	f.equal("terminal", helm.Terminal(f.fails(r, chart, "must run as tenant")), true)
}

// warnVariable makes the test binary print one warning of Helm's and one of its own.
const warnVariable = "PENNANT_TEST_HELM_WARNING"

func printWarnings() {
	util.CoalesceTables(map[string]any{"a": 1}, map[string]any{"a": map[string]any{"b": 2}})
	log.SetFlags(0)
	log.Print("ours")
}

func TestHelmPrintsNothing(t *testing.T) {
	f := newFixture(t)
	command := exec.CommandContext(t.Context(), os.Args[0])
	command.Env = append(os.Environ(), warnVariable+"=1")
	output, err := command.CombinedOutput()
	f.check(err)
	f.equal("output", string(output), "ours\n")
}
