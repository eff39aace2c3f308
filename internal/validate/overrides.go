package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/manifest"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/offline"
)

// checkOverrides parses the sources that are named like one cluster's values. The compiler reads
// them only if that cluster is in the files. A name may fit by chance, so a fault is a warning.
func (v *validator) checkOverrides(written []*fileset.Object) {
	var layers []reference
	for _, o := range written {
		for _, r := range v.references[o] {
			// A name that is a template from end to end fits everything.
			anyName := strings.HasPrefix(r.to.Name, "{{") && strings.HasSuffix(r.to.Name, "}}")
			if r.role == valuesRole && r.templated() && !anyName {
				layers = append(layers, r)
			}
		}
	}
	for _, o := range written {
		if !isSource(o) || len(v.uses[o]) > 0 || annotated(o, names.TemplateAnnotation) || annotated(o, names.InstantiateAnnotation) {
			continue
		}
		if at := slices.IndexFunc(layers, func(r reference) bool { return offline.Reference{Ref: r.to}.MayBe(refOf(o)) }); at >= 0 {
			v.checkOverride(o, layers[at])
		}
	}
}

func (v *validator) checkOverride(o *fileset.Object, layer reference) {
	for _, f := range keysOf(o) {
		_, err := manifest.ParseValues([]byte(f.text()))
		if err == nil {
			continue
		}
		line, column, cause := cutPosition(compile.Discreet(o.GetKind(), err).Error())
		place := o.Within(f.path, line, column)
		reported := func(found *Finding) bool { return found.File == place.File && found.Line == place.Line }
		if !slices.ContainsFunc(v.lists[asError], reported) {
			message := fmt.Sprintf("%s: %s (if %s of %s reads it)", f.path, cause, layer.path, layer.owner.Title())
			v.add(asWarning, fileset.Problem{Place: place, Object: o.Title(), Message: message}, "")
		}
	}
}
