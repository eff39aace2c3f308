package validate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/offline"
	"github.com/pennant-fleet/pennant/internal/promotion"
)

// The compiler reports in words, as a status does. These are the words that matter here.
var (
	absent    = regexp.MustCompile(`(\w+) (?:(\S+)/)?(\S+) (?:does not exist|has no artifact yet|is neither in this bundle nor in cluster \S+|is not a ready cluster)$`)
	sourceKey = regexp.MustCompile(`(ConfigMap|Secret) (\S+)/([^\s,]+), key ([-.\w]+)(?:: line (\d+)(?:, column (\d+))?: |, line (\d+) )?`)
	specField = regexp.MustCompile(`^(?:not supported: )?(spec(?:\.\w+(?:\[\d+\])?)+)(?: \([^)]*\): (\w+): (?:line (\d+): )?)?`)
	subject   = regexp.MustCompile(`^(\w+) \S+/([^\s,:]+)`)
	patchAt   = regexp.MustCompile(`(spec\.patches\[\d+\]): line (\d+): `)
)

// compile reports what the hub would, and returns the number of clusters.
func (v *validator) compile(ctx context.Context, fleet *offline.Fleet, written []*fileset.Object) (int, error) {
	evaluation, err := v.engine.Evaluate(ctx, fleet)
	if err != nil {
		if ctx.Err() == nil {
			v.add(asError, fileset.Problem{Message: err.Error()}, "")
		}
		return 0, ctx.Err()
	}
	for _, o := range evaluation.Objects() {
		v.noteDeployed(refOf(o))
	}
	for _, owner := range evaluation.Owners() {
		v.noteDeployed(owner.Ref)
	}
	v.checkReferences(written)
	for _, id := range slices.Sorted(maps.Keys(fleet.ClusterObjects)) {
		if evaluation.Cluster(id) == nil {
			v.add(asWarning, fileset.Problem{Message: "--objects names cluster " + string(id) + ", which is not in the files"}, "")
		}
	}
	for _, o := range written {
		var p configv1.ClusterPromotion
		if o.GetKind() == configv1.ClusterPromotionKind && (field{value: o.Object}).decode(&p) {
			for _, doubt := range promotion.Doubts(&p) {
				v.take(evaluation, offline.Problem{Severity: offline.Warning, Owner: refOf(o), Message: doubt})
			}
		}
	}
	for _, problem := range evaluation.FleetProblems() {
		// checkReferences has judged these.
		if !strings.Contains(problem.Message, " does not exist") {
			v.take(evaluation, problem)
		}
	}
	clusters := 0
	for _, id := range evaluation.Clusters() {
		for _, problem := range problemsOn(evaluation, id) {
			v.take(evaluation, problem)
		}
		if id != offline.Management() || v.objects[assignment.Ref{Kind: libv1.SveltosClusterKind, Namespace: id.Key().Namespace, Name: id.Key().Name}] != nil {
			clusters++
		}
	}
	return clusters, v.probe(ctx, fleet, evaluation)
}

func (v *validator) noteDeployed(ref assignment.Ref) {
	if !v.isDeployed(ref) {
		v.deployed[ref] = fileset.Place{}
	}
}

func problemsOn(e *offline.Evaluation, id assignment.Cluster) []offline.Problem {
	return slices.Concat(e.Problems(id), e.Delivery(id).Conflicts)
}

func (v *validator) take(e *offline.Evaluation, p offline.Problem) {
	if s, problem, fresh := v.judge(e, p); fresh {
		v.add(s, problem, p.Origin)
	}
}

// judge places a problem of the compiler's. It is not fresh if it follows from one that is reported.
func (v *validator) judge(e *offline.Evaluation, p offline.Problem) (s severity, problem fileset.Problem, fresh bool) {
	owner := v.written(e, p.Owner)
	problem = fileset.Problem{Place: v.locate(owner, p), Message: p.Message}
	if p.Owner.Kind != "" {
		problem.Object = p.Owner.String()
	}
	switch {
	case p.Severity == offline.Warning:
		s = asWarning
	case p.Severity == offline.Unknown, strings.Contains(p.Message, "no RoleRequest gives"):
		s = asUnchecked
	case absent.MatchString(p.Message):
		s, problem.Message = asUnchecked, strings.Replace(p.Message, "does not exist", "is not in the files", 1)
	}
	repeated := s == asError && (len(v.malformed[owner]) > 0 || len(v.malformed[v.objects[p.Source]]) > 0 && p.Item == nil ||
		slices.ContainsFunc(v.causes, func(cause string) bool { return strings.Contains(p.Message, cause) }))
	if p.Origin != "" && p.Item == nil && problem.File != "" {
		repeated = repeated || v.taken[lineKey(asError, problem.Place)] || s != asError && (v.taken[lineKey(asWarning, problem.Place)] || v.taken[lineKey(s, problem.Place)])
	}
	return s, problem, !repeated
}

// written returns an owner's object in the files, which for a stage's profile is the promotion, or nil.
func (v *validator) written(e *offline.Evaluation, ref assignment.Ref) *fileset.Object {
	if owner := e.Catalog().Owner(ref); owner != nil && owner.GetLabels()[promotion.NameLabel] != "" {
		return v.objects[assignment.Ref{Kind: configv1.ClusterPromotionKind, Name: owner.GetLabels()[promotion.NameLabel]}]
	}
	return v.objects[ref]
}

// locate finds the line that a message is about: in a source if it names one, or else in the owner.
func (v *validator) locate(owner *fileset.Object, p offline.Problem) fileset.Place {
	if match := sourceKey.FindStringSubmatch(p.Message); match != nil {
		if source := v.objects[assignment.Ref{Kind: match[1], Namespace: match[2], Name: match[3]}]; source != nil {
			return source.Within("data["+match[4]+"]", number(match[5]+match[7]), number(match[6]))
		}
	}
	if owner == nil {
		if source := v.objects[p.Source]; source != nil {
			return source.Place()
		}
		return v.deployed[p.Owner]
	}
	about := p.Source
	if match := subject.FindStringSubmatch(p.Message); match != nil {
		about = assignment.Ref{Kind: match[1], Name: match[2]}
	}
	if match := absent.FindStringSubmatch(p.Message); match != nil {
		about = assignment.Ref{Kind: match[1], Name: match[3]}
	}
	if path := v.referenceTo(owner, about); path != "" {
		return owner.At(path)
	}
	path, line := fieldOf(owner, p)
	if rest, found := strings.CutPrefix(path, "spec."); found && owner.GetKind() != p.Owner.Kind {
		path = "spec.profileSpec." + rest
	}
	return owner.Within(path, line, 0)
}

// fieldOf returns the owner's field that a problem is about, and the line within it.
func fieldOf(owner *fileset.Object, p offline.Problem) (path string, line int) {
	if match := patchAt.FindStringSubmatch(p.Message); match != nil {
		return match[1] + ".patch", number(match[2])
	}
	if match := specField.FindStringSubmatch(p.Message); match != nil {
		return strings.TrimSuffix(match[1]+"."+match[2], "."), number(match[3])
	}
	walk(field{path: "spec", shape: "spec", value: owner.Object["spec"]}, func(f field) {
		if f.is("helmCharts[]") && p.Source.Name != "" && f.child("releaseName").text() == p.Source.Name {
			_, within, _ := strings.Cut(f.path, "helmCharts")
			path = cmp.Or(path, "spec.helmCharts"+within)
		}
	})
	for key := range owner.GetAnnotations() {
		if path == "" && slices.Contains(strings.Fields(strings.ReplaceAll(p.Message, ":", " ")), key) {
			return fmt.Sprintf("metadata.annotations[%s]", key), 0
		}
	}
	lists := map[libv1.FeatureID]string{libv1.FeatureResources: "spec.policyRefs", libv1.FeatureHelm: "spec.helmCharts", libv1.FeatureKustomize: "spec.kustomizationRefs"}
	return cmp.Or(path, lists[p.Feature]), 0
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // No digits are no number.
	return n
}
