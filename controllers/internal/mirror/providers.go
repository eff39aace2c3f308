package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/pennant-fleet/pennant/internal/clusterapi"
	"github.com/pennant-fleet/pennant/internal/kube"
)

// providers knows the version in which Cluster API reads each provider's kind.
// From v1beta2 on, a reference gives none, and labels of the kind's CRD do.
type providers struct {
	watcher    *kube.Watcher
	connection *kube.Client
	changed    func()

	subscribing sync.Once
	crds        *kube.Subscription
	// groups holds those that were asked for.
	groups sync.Map
}

// versions serves one reconcile. err is set if it is worth trying again.
type versions struct {
	*providers
	ctx context.Context
	err error
}

func (p *providers) lookUp(ctx context.Context) *versions { return &versions{providers: p, ctx: ctx} }

// of is a clusterapi.VersionFunc.
func (v *versions) of(kind schema.GroupKind) string {
	found, err := v.version(v.ctx, kind)
	if err != nil {
		v.err = errors.Join(v.err, fmt.Errorf("finding the version of %s: %w", kind, err))
	}
	return found
}

func (p *providers) version(ctx context.Context, kind schema.GroupKind) (string, error) {
	p.groups.Store(kind.Group, true)
	p.subscribing.Do(func() { p.crds = p.watcher.Subscribe(kube.Query{GVK: crdKind(), MetadataOnly: true}, p.note) })
	if err := p.crds.Wait(ctx); err != nil {
		return "", err
	}
	resource, err := p.connection.AnyVersion(ctx, kind)
	if err != nil {
		return "", err
	}
	crd, err := p.crds.Get("", resource.GroupResource().String())
	if crd == nil {
		return "", err
	}
	for _, contract := range clusterapi.Versions() {
		if served := crd.GetLabels()[clusterapi.Group+"/"+contract]; served != "" {
			return slices.MaxFunc(strings.Split(served, "_"), version.CompareKubeAwareVersionStrings), nil
		}
	}
	return resource.Version, nil
}

func (p *providers) note(_, name string) {
	_, group, _ := strings.Cut(name, ".")
	if _, asked := p.groups.Load(group); asked || name == "" {
		p.changed()
	}
}
