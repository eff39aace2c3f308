package manual_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/offline"
	"github.com/pennant-fleet/pennant/internal/scheme"
	"github.com/pennant-fleet/pennant/internal/validate"
)

// The marks of a YAML block, beside KIND or KIND.PATH for a fragment. Without one, it holds whole manifests.
const (
	chartValues = "chart-values"
	foreign     = "foreign"
)

// manifestChecker is `pennant validate`, and strict decoding for the kinds that it only parses.
type manifestChecker struct {
	engine *offline.Engine
	types  *runtime.Scheme
	// apiVersions are those of the kinds of which a fragment can be shown.
	apiVersions map[string]string
}

func newManifestChecker(t *testing.T) *manifestChecker {
	t.Helper()
	c := &manifestChecker{
		engine: offline.NewEngine(t.Context(), offline.Options{}), types: scheme.New(), apiVersions: map[string]string{"ConfigMap": "v1"},
	}
	t.Cleanup(c.engine.Close)
	definitions, err := crd.Objects()
	if err := errors.Join(err, clientgoscheme.AddToScheme(c.types), helmv2.AddToScheme(c.types), sourcev1.AddToScheme(c.types)); err != nil {
		t.Fatal(err)
	}
	for _, d := range definitions {
		c.apiVersions[d.Spec.Names.Kind] = d.Spec.Group + "/" + d.Spec.Versions[0].Name
	}
	return c
}

func (c *manifestChecker) check(ctx context.Context, b block) error {
	switch {
	case b.language == "sh":
		return c.checkHereDocuments(ctx, b.text)
	case b.language == "json" && !json.Valid([]byte(b.text)):
		return errors.New("this is not JSON")
	case b.language != "yaml" && (b.language == "yml" || regexp.MustCompile(`(?m)^\W*apiVersion"?:`).MatchString(b.text)):
		return errors.New("only a block of the language yaml is checked")
	case b.language != "yaml":
		return nil
	case b.mark == "":
		return c.checkManifests(ctx, b.text)
	}
	var fields map[string]any
	if err := yaml.UnmarshalStrict([]byte(b.text), &fields); err != nil {
		return err
	}
	switch b.mark {
	case foreign:
		return c.checkForeign(fields)
	case chartValues:
		return checkChartValues(fields)
	}
	return c.checkFragment(ctx, b.mark, fields)
}

func (c *manifestChecker) checkHereDocuments(ctx context.Context, script string) error {
	documents := regexp.MustCompile(`(?s)<<'?EOF'?\n(.*?\n)EOF\n`).FindAllStringSubmatch(script, -1)
	if len(documents) != strings.Count(script, "<<") {
		return errors.New("only a here-document that ends with EOF is checked")
	}
	for _, document := range documents {
		if err := c.checkManifests(ctx, strings.ReplaceAll(document[1], "$CHARTS", "https://charts.example.com")); err != nil {
			return err
		}
	}
	return nil
}

func (c *manifestChecker) checkManifests(ctx context.Context, text string) error {
	set, err := fileset.Read(ctx, []string{"-"}, fileset.Options{Stdin: strings.NewReader(text)})
	if err != nil || len(set.Objects) == 0 {
		return errors.Join(errors.New("complete the manifest, or mark the block as docs/testing.md says"), err)
	}
	report, err := validate.Run(ctx, c.engine, &offline.Fleet{Objects: set.Objects}, set.Warnings)
	if err != nil {
		return err
	}
	if findings := slices.Concat(report.Errors, report.Warnings); len(findings) > 0 {
		return fmt.Errorf("%s", findings)
	}
	strict := serializer.NewCodecFactory(c.types, serializer.EnableStrict).UniversalDeserializer()
	for _, object := range set.Objects {
		encoded, err := object.MarshalJSON()
		if err == nil {
			_, _, err = strict.Decode(encoded, nil, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkFragment puts fields at the mark's path in the least object of its kind. A step of the path that ends in [] is a list.
func (c *manifestChecker) checkFragment(ctx context.Context, mark string, fields map[string]any) error {
	steps := strings.Split(mark, ".")
	kind := steps[0]
	if c.apiVersions[kind] == "" {
		return fmt.Errorf("the mark %q is neither %s nor %s, and names no kind", mark, chartValues, foreign)
	}
	for _, step := range slices.Backward(steps[1:]) {
		if name, isList := strings.CutSuffix(step, "[]"); isList {
			fields = map[string]any{name: []any{fields}}
		} else {
			fields = map[string]any{name: fields}
		}
	}
	var skeleton map[string]any
	text := fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: fragment}, %s}", c.apiVersions[kind], kind, leastSpec(kind))
	if err := yaml.Unmarshal([]byte(text), &skeleton); err != nil {
		return err
	}
	object, err := yaml.Marshal(util.CoalesceTables(fields, skeleton))
	if err != nil {
		return err
	}
	return c.checkManifests(ctx, string(object))
}

// leastSpec returns what an object needs to be valid without a warning.
func leastSpec(kind string) string {
	const selector = "clusterSelector: {matchLabels: {env: prod}}"
	switch kind {
	case "ClusterProfile", "Profile":
		return "spec: {" + selector + "}"
	case "ClusterPromotion":
		return "spec: {profileSpec: {}, stages: [{name: staging, trigger: {manual: {}}, " + selector + "}, {name: last, " + selector + "}]}"
	}
	return ""
}

// checkForeign refuses the mark on whatever could be checked.
func (c *manifestChecker) checkForeign(fields map[string]any) error {
	for kind := range c.types.AllKnownTypes() {
		if fields["apiVersion"] == kind.GroupVersion().String() {
			return fmt.Errorf("%s is not foreign", kind.GroupVersion())
		}
	}
	for _, field := range []string{"metadata", "spec"} {
		if fields[field] != nil && fields["apiVersion"] == nil {
			return fmt.Errorf("a fragment with %s is not foreign", field)
		}
	}
	return nil
}

func checkChartValues(fields map[string]any) error {
	chart, err := loader.LoadDir(repository + "/config/chart")
	if err != nil {
		return err
	}
	values, err := util.CoalesceValues(chart, fields)
	if err != nil {
		return err
	}
	return util.ValidateAgainstSchema(chart, values)
}

func TestManifestsAreValid(t *testing.T) {
	c := newManifestChecker(t)
	for _, p := range allPages(t) {
		for _, b := range p.blocks {
			if err := c.check(t.Context(), b); err != nil {
				t.Errorf("%s: %v", b, err)
			}
		}
	}
}

func TestNoFaultyManifestGetsPastTheCheck(t *testing.T) {
	const profile = "apiVersion: config.projectsveltos.io/v1beta1\nkind: ClusterProfile\nmetadata: {name: a}\n"
	c := newManifestChecker(t)
	for text, want := range map[string]string{
		"yaml\n" + profile + "spec: {setRefs: [a]}":                    "",
		"yaml\n" + profile + "spec: {teir: 1}":                         "teir",
		"sh\ncat <<EOF\n" + profile + "spec: {teir: 1}\nEOF":           "teir",
		"sh\ncat <<END\n" + profile + "END":                            "ends with EOF",
		"text\n" + profile:                                             "language yaml",
		"yaml foreign\n" + profile:                                     "not foreign",
		"yaml foreign\nspec: {tier: 1}":                                "not foreign",
		"yaml\ntier: 1":                                                "mark the block",
		"yaml ClusterProfile.spec\ntier: high":                         "whole number",
		"yaml Profil.spec\ntier: 1":                                    "names no kind",
		"yaml chart-values\nreplicsa: 3":                               "replicsa",
		"yaml\napiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspc: 1": "spc",
	} {
		p, err := parsePage("page", "```"+text+"\n```")
		if err != nil {
			t.Fatal(err)
		}
		expectFault(t, text, c.check(t.Context(), p.blocks[0]), want)
	}
}
