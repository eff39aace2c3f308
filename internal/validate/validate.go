// Package validate finds what is wrong with a fleet's files.
//
// Each object is first checked by itself, which finds all its mistakes at once
// and needs no cluster. Then the hub's compiler runs for every cluster in the
// files, and for a made-up one wherever a profile selects none of them.
package validate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/offline"
	"github.com/pennant-fleet/pennant/template"
)

// validator is one run.
type validator struct {
	findings
	engine    *offline.Engine
	templates *template.Engine

	// objects are those of the files, and byName the same without regard to namespace.
	objects map[assignment.Ref]*fileset.Object
	byName  map[assignment.Ref][]*fileset.Object
	// malformed holds what an API server would refuse in each object.
	malformed map[*fileset.Object]fileset.Problems
	// references holds what each object names, and uses the reverse.
	references map[*fileset.Object][]reference
	uses       map[*fileset.Object][]reference
	// deployed holds what reaches the management cluster by way of a profile, with its place if that is known.
	deployed map[assignment.Ref]fileset.Place
	// folders are the Flux sources whose content is given, which need no manifest. One without a kind is of any.
	folders []assignment.Ref
	// causes are those found in single objects, which the compiler will meet again.
	causes []string
}

// Run checks a fleet. problems are those that were met while reading its files.
func Run(ctx context.Context, engine *offline.Engine, fleet *offline.Fleet, problems fileset.Problems) (*Report, error) {
	v := &validator{
		engine: engine, templates: template.New(engine.Scripts),
		objects: map[assignment.Ref]*fileset.Object{}, byName: map[assignment.Ref][]*fileset.Object{},
		malformed: map[*fileset.Object]fileset.Problems{}, deployed: map[assignment.Ref]fileset.Place{},
		references: map[*fileset.Object][]reference{}, uses: map[*fileset.Object][]reference{},
		folders: slices.Collect(maps.Keys(fleet.Sources)),
	}
	v.addProblems(problems)
	for _, o := range fleet.Objects {
		ref := refOf(o)
		if v.objects[ref] == nil || !offline.InSnapshot(o) {
			v.objects[ref] = o
		}
		ref.Namespace = ""
		v.byName[ref] = append(v.byName[ref], o)
	}
	// What an export found on a hub is context, and not the user's to mend here.
	written := slices.DeleteFunc(slices.Clone(fleet.Objects), offline.InSnapshot)
	for _, o := range written {
		v.checkObject(o)
	}
	for _, o := range written {
		v.checkContent(o)
	}
	clusters, err := v.compile(ctx, fleet, written)
	if err != nil {
		return nil, err
	}
	v.checkOverrides(written)
	return v.report(len(fleet.Objects), clusters), nil
}

func refOf(o *fileset.Object) assignment.Ref {
	return assignment.Ref{Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()}
}

func isOwn(o *fileset.Object) bool {
	return strings.HasSuffix(o.GroupVersionKind().Group, ".projectsveltos.io")
}

func (v *validator) checkObject(o *fileset.Object) {
	problems := o.Check()
	v.addProblems(problems)
	v.malformed[o] = problems.Errors()
	v.checkAnnotations(o)
	if isOwn(o) {
		walk(field{owner: o, path: "spec", shape: "spec", value: o.Object["spec"]}, func(f field) {
			v.checkField(f)
			v.noteReference(f)
		})
	}
}
