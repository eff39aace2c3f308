package validate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/suggest"
)

// role is what the content of a ConfigMap or Secret is taken for.
type role int

const (
	noRole role = iota
	manifestsRole
	valuesRole
	generatorRole
	// otherRole is a source whose content only the compiler checks.
	otherRole
)

// reference is a field that names another object. An empty namespace is the cluster's, or none.
type reference struct {
	field
	to       assignment.Ref
	role     role
	optional bool
}

func (r reference) templated() bool { return isTemplate(r.to.Namespace + r.to.Name) }

func (v *validator) noteReference(f field) {
	r := referenceIn(f)
	if r.to.Kind == "" || r.to.Name == "" {
		return
	}
	v.references[f.owner] = append(v.references[f.owner], r)
	for _, target := range v.targets(r) {
		v.uses[target] = append(v.uses[target], r)
	}
}

func referenceIn(f field) reference {
	own := f.owner.GetNamespace()
	r := reference{
		field: f, optional: f.child("optional").value == true,
		to: assignment.Ref{Kind: f.child("kind").text(), Namespace: cmp.Or(own, f.child("namespace").text()), Name: f.child("name").text()},
	}
	named := func(kind, namespacedKind string) assignment.Ref {
		if own != "" {
			kind = namespacedKind
		}
		return assignment.Ref{Kind: kind, Namespace: own, Name: f.text()}
	}
	switch {
	case f.is("policyRefs[]", "preHealthCheckDeployment[]", "roleRefs[]"):
		r.role = manifestsRole
	case f.is("helmCharts[].valuesFrom[]"):
		r.role = valuesRole
	case f.is("kustomizationRefs[]", "valuesFrom[]", "patchesFrom[]", "jobRef"):
		r.role = otherRole
	case f.is("configMapGenerator[]"):
		r.to.Kind, r.role = libv1.ConfigMapKind, generatorRole
	case f.is("secretGenerator[]"):
		r.to.Kind, r.role = libv1.SecretKind, generatorRole
	case f.is("credentials", "ca", "secretRef", "keyringSecretRef", "notificationRef"):
		r.to.Kind = libv1.SecretKind
	case f.is("templateResourceRefs[]"):
		resource := f.child("resource")
		r.to = assignment.Ref{Kind: resource.child("kind").text(), Namespace: resource.child("namespace").text(), Name: resource.child("name").text()}
	case f.is("livenessSourceRef"):
		r.to.Kind, r.to.Namespace = libv1.HealthCheckKind, ""
	case f.is("eventSourceName"):
		r.to = named(libv1.EventSourceKind, "")
	case f.is("dependsOn[]"):
		r.to = named(configv1.ClusterProfileKind, configv1.ProfileKind)
	case f.is("setRefs[]", "clusterSetRefs[]"):
		r.to = named(libv1.ClusterSetKind, libv1.SetKind)
	default:
		return reference{}
	}
	return r
}

// targets returns the objects that a reference can mean on some cluster.
func (v *validator) targets(r reference) []*fileset.Object {
	return slices.DeleteFunc(slices.Clone(v.byName[assignment.Ref{Kind: r.to.Kind, Name: r.to.Name}]), func(o *fileset.Object) bool {
		return r.to.Namespace != "" && o.GetNamespace() != "" && o.GetNamespace() != r.to.Namespace
	})
}

// checkReferences lists what is named and not in the files. That is a mistake
// only if the files hold a likely candidate that nothing names.
func (v *validator) checkReferences(written []*fileset.Object) {
	unused := map[string]map[string]*fileset.Object{}
	for _, o := range written {
		if unused[o.GetKind()] == nil {
			unused[o.GetKind()] = map[string]*fileset.Object{}
		}
		if len(v.uses[o]) == 0 {
			unused[o.GetKind()][o.GetName()] = o
		}
	}
	for _, o := range written {
		for _, r := range v.references[o] {
			if r.templated() || len(v.targets(r)) > 0 || v.isDeployed(r.to) || v.hasFolder(r.to) {
				continue
			}
			message := fmt.Sprintf("%s: %s is not in the files", r.path, r.to)
			candidates := unused[r.to.Kind]
			if meant := candidates[suggest.Nearest(r.to.Name, slices.Collect(maps.Keys(candidates)))]; meant != nil && meant != o && !r.optional {
				v.remark(asWarning, o, r.path, fmt.Sprintf("%s; did you mean %s, at %s?", message, meant.Title(), meant.Place()))
			} else if !r.optional {
				v.remark(asUnchecked, o, r.path, message)
			}
		}
	}
}

func (v *validator) hasFolder(to assignment.Ref) bool {
	isFlux := slices.Contains([]string{libv1.GitRepositoryKind, libv1.OCIRepositoryKind, libv1.BucketKind}, to.Kind)
	return slices.ContainsFunc(v.folders, func(folder assignment.Ref) bool {
		return (folder.Kind == to.Kind || folder.Kind == "" && isFlux) && folder.Name == to.Name && cmp.Or(to.Namespace, folder.Namespace) == folder.Namespace
	})
}

func (v *validator) isDeployed(ref assignment.Ref) bool {
	_, found := v.deployed[ref]
	return found
}

// referenceTo returns the path of the field by which an object probably names another, or "".
func (v *validator) referenceTo(o *fileset.Object, to assignment.Ref) (path string) {
	for _, r := range v.references[o] {
		switch {
		case r.to.Kind != to.Kind:
		case r.to.Name == to.Name:
			return r.path
		case r.templated() && !r.optional:
			path = cmp.Or(path, r.path)
		}
	}
	return path
}
