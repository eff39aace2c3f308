package compile_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/digest"
)

var hubAndAgent = sync.OnceValue(func() *codebase {
	return loadCodebase("agent", "controllers", "eventframework", "internal/compile", "internal/rollout")
})

// A field works if another value changes what the compiler does, and if code
// reads it: being copied into a bundle is not enough. The compiler sees little
// of a SveltosCluster, so for its fields either will do.
func TestEverySpecFieldWorksOrIsDocumented(t *testing.T) {
	code := hubAndAgent()
	for id, specType := range map[string]reflect.Type{
		"ClusterProfile app":        reflect.TypeFor[configv1.ProfileSpec](),
		"Profile fleet/app":         reflect.TypeFor[configv1.ProfileSpec](),
		"EventTrigger react":        reflect.TypeFor[libv1.EventTriggerSpec](),
		"EventSource services":      reflect.TypeFor[libv1.EventSourceSpec](),
		"SveltosCluster fleet/edge": reflect.TypeFor[libv1.SveltosClusterSpec](),
	} {
		kind := refOf(id).Kind
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			leaves := leavesOf(specType, leaf{})
			unsupported, idle := documented(t, "Not supported", kind, leaves), documented(t, "Accepted without effect", kind, leaves)
			p := newProbe(t, id, specType)
			for _, l := range leaves {
				changes, reported := p.vary(l)
				read := code.reads("", l.owner, l.name)
				works := changes && read
				if kind == libv1.SveltosClusterKind {
					top, _, _ := strings.Cut(l.path, ".")
					works, reported = changes || read, slices.Contains(code.literals["controllers/internal/registration"], `"spec.`+top+`"`) && unsupported[l.path]
				}
				switch {
				case reported != unsupported[l.path]:
					t.Errorf("spec.%s: reported as unsupported: %t; documented as such: %t", l.path, reported, unsupported[l.path])
				case idle[l.path] && changes:
					t.Errorf("spec.%s has an effect, and is documented to have none", l.path)
				case !works && !reported && !idle[l.path]:
					t.Errorf("spec.%s is silently ignored (changes the result: %t; read by code: %t)", l.path, changes, read)
				}
			}
		})
	}
}

// These kinds never reach the compiler.
func TestTheHubReadsEveryFieldOfItsOtherKinds(t *testing.T) {
	for kind, specType := range map[string]reflect.Type{
		"Classifier": reflect.TypeFor[libv1.ClassifierSpec](), "ClusterSet": reflect.TypeFor[libv1.SetSpec](),
		"HealthCheck": reflect.TypeFor[libv1.HealthCheckSpec](), "ClusterHealthCheck": reflect.TypeFor[libv1.ClusterHealthCheckSpec](),
	} {
		leaves := leavesOf(specType, leaf{})
		unsupported := documented(t, "Not supported", kind, leaves)
		for _, l := range leaves {
			if !hubAndAgent().reads("", l.owner, l.name) && !unsupported[l.path] {
				t.Errorf("%s: spec.%s is silently ignored", kind, l.path)
			}
		}
	}
}

// Spec fields reach the agent under these names. One that it never reads is ignored all the same.
func TestTheAgentReadsEverySettingThatItIsSent(t *testing.T) {
	for _, settings := range []reflect.Type{
		reflect.TypeFor[assignment.Policy](), reflect.TypeFor[assignment.UnitOptions](), reflect.TypeFor[assignment.Checks](),
	} {
		for field := range settings.Fields() {
			if !hubAndAgent().reads("agent", settings, field.Name) {
				t.Errorf("the agent does not read %s.%s", settings.Name(), field.Name)
			}
		}
	}
}

// leaf is a field that holds no further fields.
type leaf struct {
	path  string
	steps []int
	// owner and name are the last field on the way that the project declares.
	owner reflect.Type
	name  string
}

func leavesOf(t reflect.Type, at leaf) (leaves []leaf) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return []leaf{at}
	}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		next := at
		next.path, next.steps = strings.Trim(at.path+"."+name, "."), slices.Concat(at.steps, field.Index)
		if strings.HasPrefix(t.PkgPath(), module) {
			next.owner, next.name = t, field.Name
		}
		leaves = append(leaves, leavesOf(field.Type, next)...)
	}
	return leaves
}

var (
	inBackticks = regexp.MustCompile("`([^`]+)`")
	listIndex   = regexp.MustCompile(`\[\d*\]`)
)

func covers(field, path string) bool {
	field = listIndex.ReplaceAllString(field, "")
	if suffix, anywhere := strings.CutPrefix(field, "*"); anywhere {
		return strings.HasSuffix(path, suffix)
	}
	return strings.HasPrefix(path+".", field+".")
}

// documented returns the leaves of a kind that one table of docs/unsupported.md covers.
func documented(t *testing.T, heading, kind string, leaves []leaf) map[string]bool {
	_, section, _ := strings.Cut(string(must(os.ReadFile("../../docs/unsupported.md"))), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	covered := map[string]bool{}
	for line := range strings.Lines(section) {
		cells := strings.Split(line, "|")
		if len(cells) != 5 || !slices.Contains(strings.Split(strings.TrimSpace(cells[1]), ", "), kind) {
			continue
		}
		for _, field := range inBackticks.FindAllStringSubmatch(cells[2], -1) {
			before := len(covered)
			for _, l := range leaves {
				if covers(field[1], l.path) {
					covered[l.path] = true
				}
			}
			if len(covered) == before || strings.TrimSpace(cells[3]) == "" {
				t.Errorf("docs/unsupported.md: %s is no field, is listed twice or has no explanation", field[1])
			}
		}
	}
	return covered
}

// probe compiles variants of one object's spec.
type probe struct {
	start    *world
	id       string
	specType reflect.Type
	known    map[string]effect
}

type effect struct {
	digest      string
	unsupported []string
}

func newProbe(t *testing.T, id string, specType reflect.Type) *probe {
	w := newWorld(t, repository, services, string(must(os.ReadFile("testdata/sources.yaml"))))
	tree := "{kustomization.yaml: 'resources: [a.yaml]', a.yaml: " + configMap("a", "value", "'{{ toJson . }}'") + "}"
	w.apply(kustomizeSource("tree", tree)).serve("https://files.test/tree", tree)
	w.serve("http://flux.test/1", "apps/a.yaml: "+configMap("git", "a", "b")).serve("https://files.test/a", "a.yaml: "+configMap("url", "at", "'{{ 1 }}'"))

	specs := parse(string(must(os.ReadFile("testdata/specs.yaml"))))
	owner, own := id, specs["profile"]
	switch refOf(id).Kind {
	case libv1.SveltosClusterKind:
		owner = "ClusterProfile app"
	case libv1.EventTriggerKind, "EventSource":
		owner, own = "EventTrigger react", specs["trigger"]
	}
	w.apply(set(owner, "spec: "+string(must(json.Marshal(merged(specs["addons"], own))))))
	w.observe("services", service("a")).compile().silent()
	return &probe{start: w, id: id, specType: specType, known: map[string]effect{}}
}

// vary gives a leaf another value, in each entry of the lists on its way until one makes a difference.
func (p *probe) vary(l leaf) (changes, reported bool) {
	for entry := 0; !changes; entry++ {
		spec := reflect.New(p.specType)
		must(0, json.Unmarshal(must(json.Marshal(p.start.objects[p.id]["spec"])), spec.Interface()))
		fields := fieldsAt(spec, l.steps)
		if entry == len(fields) {
			break
		}
		before := p.effectOf(spec.Interface())
		alter(fields[entry])
		after := p.effectOf(spec.Interface())
		changes = before.digest != after.digest
		reported = reported || slices.ContainsFunc(after.unsupported, func(message string) bool {
			field, _, _ := strings.Cut(strings.TrimPrefix(message, "spec."), ":")
			return covers(field, l.path)
		})
	}
	return changes, reported
}

// fieldsAt creates what is absent on the way, so that the field itself is all that varies.
func fieldsAt(v reflect.Value, steps []int) (fields []reflect.Value) {
	switch {
	case len(steps) == 0:
		return []reflect.Value{v}
	case v.Kind() == reflect.Struct:
		return fieldsAt(v.Field(steps[0]), steps[1:])
	case v.Kind() == reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return fieldsAt(v.Elem(), steps)
	case v.Len() == 0:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
	}
	for _, entry := range v.Seq2() {
		fields = append(fields, fieldsAt(entry, steps)...)
	}
	return fields
}

func alter(v reflect.Value) {
	for _, other := range []any{
		libv1.SyncModeDryRun, libv1.LeavePolicies, libv1.DeploymentTypeLocal, libv1.HelmChartActionUninstall, libv1.SignatureProviderKeyless,
		libv1.FeatureHelm, metav1.Duration{Duration: time.Hour}, new(metav1.Duration{Duration: time.Hour}), new(intstr.FromInt32(2)),
		new(false), new(int32(7)), map[string]string{"other": "value"}, []string{"other"},
	} {
		if v.Type() == reflect.TypeOf(other) {
			v.Set(reflect.ValueOf(other))
			return
		}
	}
	if v.Kind() == reflect.Bool {
		v.SetBool(!v.Bool())
	} else {
		v.SetString(v.String() + "x")
	}
}

// effectOf follows a spec through a deployment, a change of an object that it reads, and a withdrawal.
func (p *probe) effectOf(spec any) effect {
	text := string(must(json.Marshal(spec)))
	if known, found := p.known[text]; found {
		return known
	}
	w := p.start.fork()
	w.objects[p.id], w.catalog = maps.Clone(w.objects[p.id]), nil
	w.objects[p.id]["spec"] = must(runtime.DefaultUnstructuredConverter.ToUnstructured(spec))
	var e effect
	if owner := w.index().Owner(refOf(p.id)); owner != nil {
		e.unsupported, e.digest = owner.Unsupported, fmt.Sprint(owner.Undecided, owner.Rollout.MaxUpdate)
	}
	// A profile names the origin, and selects this cluster.
	second := w.fork().fail("Run", compile.ErrPending)
	second.origin = other
	e.digest += fmt.Sprint(len(second.compileFrom(nil).Bundles))
	if refOf(p.id).Kind == libv1.EventTriggerKind {
		heard := w.fork()
		heard.observations = maps.Clone(w.observations)
		heard.apply(set(p.id, "spec: {oneForEvent: true}")).hear("services", nil, "Create a 1")
		e.digest += fmt.Sprint(len(heard.compileFrom(nil).Bundles))
	}

	for _, change := range []string{"{}", set("Widget fleet/w", "status: {phase: up}"), set(p.id, deleting)} {
		w.result = w.apply(change).compileFrom(w.result.Bundles)
		e.digest = digest.Of(e.digest, w.result.Watches, w.fetches)
		for _, b := range w.result.Bundles {
			e.digest = digest.Of(e.digest, fmt.Sprint(b.Key, b.Executor, b.Revision))
		}
	}
	p.known[text] = e
	return e
}
