package compile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/release"
)

// engine is who runs a HelmRelease.
type engine string

const (
	fluxEngine    engine = "flux"
	builtinEngine engine = "builtin"
)

// engine returns the most specific choice: the release's own, its owner's, or that of the cluster it is addressed to.
func (i *instance) engine(own string, addressed *cluster, fallback engine) (engine, error) {
	const key = names.HelmEngineAnnotation
	chosen := engine(cmp.Or(own, i.owner.GetAnnotations()[key], addressed.Annotations[key], string(fallback)))
	if chosen != fluxEngine && chosen != builtinEngine {
		return "", fmt.Errorf("the annotation %s is %q, and must be %s or %s", key, chosen, fluxEngine, builtinEngine)
	}
	return chosen, nil
}

func isHelmRelease(item assignment.Item) bool {
	return item.Kind == helmv2.HelmReleaseKind && strings.HasPrefix(item.APIVersion, helmv2.GroupVersion.Group+"/")
}

// router hands the HelmReleases in one feature's manifests to their engines.
type router struct {
	*instance
	units []placed
	// items holds each unit's render.
	items [][]assignment.Item
	// consumed marks the Flux sources that the hub reads in Flux's stead, unless Flux needs them too.
	consumed map[*assignment.Item]bool
	usesFlux bool
}

// routed is a unit while its HelmReleases are being replaced.
type routed struct {
	placed
	// replaced maps a HelmRelease to the item that takes its place. That is nil if none does.
	replaced map[*assignment.Item]*assignment.Item
	// after are the units that the HelmReleases gave rise to.
	after []placed
}

func (i *instance) routeHelmReleases(units []placed) ([]placed, error) {
	if !slices.ContainsFunc(units, func(u placed) bool { return u.Memo.HelmReleases }) {
		return units, nil
	}
	r := &router{instance: i, units: units, items: make([][]assignment.Item, len(units)), consumed: map[*assignment.Item]bool{}}
	for n, u := range units {
		if u.Missing != "" {
			continue
		}
		var err error
		if r.items[n], err = i.readItems(u.Content); err != nil {
			return nil, err
		}
	}
	if err := r.keepConsumed(); err != nil {
		return nil, err
	}

	all := make([]routed, len(units))
	var failed, pending error
	for n := range units {
		all[n] = routed{placed: units[n], replaced: map[*assignment.Item]*assignment.Item{}}
		for at := range r.items[n] {
			if err := r.route(&all[n], &r.items[n][at]); errors.Is(err, ErrPending) {
				pending = cmp.Or(pending, err)
			} else {
				failed = cmp.Or(failed, err)
			}
		}
	}
	if err := cmp.Or(failed, pending); err != nil {
		return nil, err
	}
	return r.assemble(all)
}

// keepConsumed leaves out the Flux sources that were left out before, for as
// long as the releases that may have consumed them are in a placeholder.
func (r *router) keepConsumed() error {
	if !slices.ContainsFunc(r.units, func(u placed) bool { return u.Memo.HelmReleases && u.Missing != "" }) {
		return nil
	}
	for n, u := range r.units {
		previous := r.previousUnit(u.ID)
		if u.Missing != "" || previous.Memo.Output.Digest == "" {
			continue
		}
		deployed, err := r.readItems(previous.Content)
		if err != nil {
			return err
		}
		for at, item := range r.items[n] {
			same := func(old assignment.Item) bool {
				return old.Kind == item.Kind && old.Namespace == item.Namespace && old.Name == item.Name
			}
			if strings.HasPrefix(item.APIVersion, sourcev1.GroupVersion.Group+"/") && !slices.ContainsFunc(deployed, same) {
				r.consumed[&r.items[n][at]] = true
			}
		}
	}
	return nil
}

func (r *router) assemble(all []routed) ([]placed, error) {
	var units []placed
	for n, u := range all {
		var items []assignment.Item
		for at := range r.items[n] {
			item := &r.items[n][at]
			if replacement, replaced := u.replaced[item]; replaced {
				item = replacement
			}
			if item != nil && (r.usesFlux || !r.consumed[item]) {
				items = append(items, *item)
			}
		}
		if len(u.replaced) > 0 || len(items) != len(r.items[n]) {
			if err := r.setItems(&u.placed, items); err != nil {
				return nil, err
			}
		}
		units = append(append(units, u.placed), u.after...)
	}
	return units, nil
}

func (r *router) route(u *routed, item *assignment.Item) error {
	if !isHelmRelease(*item) {
		return nil
	}
	id := assignment.ReleaseID(cmp.Or(item.Namespace, metav1.NamespaceDefault), item.Name)
	var head metav1.PartialObjectMetadata
	err := json.Unmarshal(item.Object, &head)
	var chosen engine
	if err == nil {
		chosen, err = r.engine(head.Annotations[names.HelmEngineAnnotation], r.cluster(u.executor), fluxEngine)
	}
	if err == nil {
		r.traceHelmRelease(u, item, chosen)
	}
	if err == nil && chosen == fluxEngine {
		r.leaveToFlux(u, id)
		return nil
	}
	if err == nil {
		u.replaced[item], u.HandedOver = nil, append(u.HandedOver, id)
		err = r.runBuiltin(u, item, id)
	}
	if err == nil {
		return nil
	}

	err = fmt.Errorf("%s: HelmRelease %s: %w", place(u.Source, item.File), id, err)
	if !isMissing(err) {
		return err
	}
	// The rest of the unit still applies: it may be what the release is waiting for.
	placeholder := u.offshoot(id, u.executor)
	placeholder.Missing = assignment.Brief(err.Error())
	u.after = append(u.after, placeholder)
	return nil
}

// offshoot returns an empty unit that stands for one of u's releases.
func (u *routed) offshoot(id string, executor assignment.Cluster) placed {
	return placed{Unit: assignment.Unit{ID: u.ID + "#" + id, Source: u.Source, Options: assignment.UnitOptions{Tier: u.Options.Tier}}, executor: executor}
}

// leaveToFlux passes a HelmRelease through, and tells the agents that used to run it to let go.
func (r *router) leaveToFlux(u *routed, id string) {
	r.usesFlux = true
	for _, executor := range r.formerExecutors(id) {
		if executor == u.executor {
			u.HandedOver = append(u.HandedOver, id)
		} else if r.cluster(executor).registered() {
			notice := u.offshoot(id, executor)
			notice.HandedOver = []string{id}
			u.after = append(u.after, notice)
		}
	}
}

// formerExecutors lists the clusters in which the builtin engine may have run release id.
func (i *instance) formerExecutors(id string) []assignment.Cluster {
	var executors []assignment.Cluster
	for _, b := range i.previous[i.key] {
		for _, feature := range b.Features {
			if slices.ContainsFunc(feature.Units, func(u assignment.Unit) bool { return slices.Contains(u.HandedOver, id) }) {
				executors = append(executors, b.Executor)
			}
		}
	}
	slices.Sort(executors)
	return slices.Compact(executors)
}

func (r *router) runBuiltin(u *routed, item *assignment.Item, id string) error {
	hr, err := release.DecodeHelmRelease(item.Object)
	if err != nil {
		return err
	}
	hr.Namespace = cmp.Or(hr.Namespace, metav1.NamespaceDefault)
	resolver := &resolver{router: r, addressed: u.executor}
	// Both are resolved before either is judged, so that all lookups start at once.
	archive, chartErr := resolver.chart(id, hr)
	built, valuesErr := release.FromHelmRelease(hr, resolver.valuesIn(hr.Namespace))
	if errors.As(valuesErr, new(*release.MissingError)) {
		valuesErr = missingError{valuesErr}
	}
	executor, routeErr := r.executorOf(u, hr)
	if err := cmp.Or(routeErr, chartErr, valuesErr); err != nil {
		return err
	}
	built.Options.RemoveCRDs = removesCRDs(r.owner)
	built.Options.DriftExclusions = r.owner.addons.DriftExclusions

	if executor == u.executor {
		replacement := u.carry(built, archive)
		replacement.File = item.File
		u.replaced[item] = &replacement
		return nil
	}
	redirected := u.offshoot(id, executor)
	redirected.HandedOver = []string{id}
	replacement := redirected.carry(built, archive)
	replacement.File = item.File
	content, err := assignment.Encode([]assignment.Item{replacement}, false)
	previous := r.previousUnit(redirected.ID)
	redirected.Content = r.preferStored(content, previous.Content)
	u.after = append(u.after, redirected)
	return err
}

// executorOf sends a release that names a registered cluster's kubeconfig to that cluster's agent.
func (r *router) executorOf(u *routed, hr *helmv2.HelmRelease) (assignment.Cluster, error) {
	kubeConfig := hr.Spec.KubeConfig
	switch {
	case kubeConfig == nil && u.Options.Confine != "":
		return "", errors.New("a Profile cannot run a chart on the management cluster, where it is confined to its namespace")
	case kubeConfig == nil:
		return u.executor, nil
	case kubeConfig.SecretRef == nil || u.executor != management():
		return "", errors.New("spec.kubeConfig: the builtin engine accepts only a secretRef, in a release addressed to the management cluster")
	}
	secret := assignment.Ref{Kind: "Secret", Namespace: hr.Namespace, Name: kubeConfig.SecretRef.Name}
	if err := r.confineRedirect(secret); err != nil {
		return "", fmt.Errorf("spec.kubeConfig: %w", err)
	}
	if spoke := r.clusterWithKubeconfig(secret); spoke.usable() {
		return spoke.id, nil
	}
	return "", missing("spec.kubeConfig: %s is not the kubeconfig of a ready cluster", secret)
}

func (p *pass) clusterWithKubeconfig(secret assignment.Ref) *cluster {
	named := func(name string) *cluster {
		return p.cluster(assignment.ClusterOf(types.NamespacedName{Namespace: secret.Namespace, Name: name}))
	}
	if c := named(strings.TrimSuffix(secret.Name, names.Kubeconfig(""))); c != nil && c.GetKubeconfigName() == secret.Name {
		return c
	}
	var found []string
	for _, c := range p.inputs.Clusters(secret.Namespace, labels.Everything()) {
		if c.GetKubeconfigName() == secret.Name {
			found = append(found, c.Name)
		}
	}
	if len(found) == 0 {
		return nil
	}
	return named(slices.Min(found))
}
