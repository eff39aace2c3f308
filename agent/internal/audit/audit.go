// Package audit compares a cluster with what its agent deployed, once.
//
// It makes only reads and dry runs, holds one Helm record at a time, and keeps
// nothing afterwards. Its findings name objects and fields, never values.
package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-fleet/pennant/agent/internal/apply"
	"github.com/pennant-fleet/pennant/agent/internal/drift"
	"github.com/pennant-fleet/pennant/agent/internal/helm"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/release"
)

const (
	concurrentComparisons = 4
	shownFields           = 5
)

// Access is the identity with which something is examined.
type Access struct {
	Client *kube.Client
	Helm   *helm.Engine
}

// Audit is one examination of a cluster.
type Audit struct {
	agent   Access
	started time.Time
	found   findings
	// releases is nil if they could not be listed.
	releases map[release.Ref]helm.Latest
	// ofFlux holds the releases of the HelmReleases that bundles deployed.
	ofFlux map[release.Ref]bool
}

// Begin lists the cluster's Helm releases.
func Begin(ctx context.Context, agent Access) *Audit {
	a := &Audit{agent: agent, started: time.Now(), ofFlux: map[release.Ref]bool{}}
	var err error
	if a.releases, err = helm.List(ctx, agent.Client); err != nil {
		a.Skip("", "Helm's releases cannot be listed: "+cause(err))
	}
	return a
}

// Skip records why a bundle, or a part of it, is not examined.
func (a *Audit) Skip(bundle, reason string) {
	a.found.add(finding{Type: pennantv1.FindingUnexamined, Bundle: bundle, Message: reason})
}

// Orphan records a bundle that is deployed but not assigned.
func (a *Audit) Orphan(bundle string) {
	a.found.add(finding{Type: pennantv1.FindingOrphan, Bundle: bundle, Message: "deployed, but unknown to the hub"})
}

// Part examines some of a bundle. Its findings count once they are given to Keep.
type Part struct {
	audit  *Audit
	bundle string
	access Access
	found  findings
}

// Part starts on a bundle. access is what deployed it, so that no tenant learns more than it may read.
func (a *Audit) Part(bundle string, access Access) *Part {
	return &Part{audit: a, bundle: bundle, access: access}
}

// Keep adds the findings of a part that is finished.
func (a *Audit) Keep(p *Part) { a.found.absorb(&p.found) }

func (p *Part) add(about finding, t pennantv1.AuditFindingType, message string) {
	about.Type, about.Bundle, about.Message = t, p.bundle, message
	p.found.add(about)
}

// Objects compares objects with what was applied, and examines the releases of the HelmReleases among them.
func (p *Part) Objects(ctx context.Context, targets []drift.Target) {
	p.compareAll(ctx, p.access.Client, targets, "")
	for _, target := range targets {
		if o := target.Object; isHelmRelease(o) {
			p.fluxRelease(ctx, o.GetNamespace(), o.GetName())
		}
	}
}

func (p *Part) compareAll(ctx context.Context, client *kube.Client, targets []drift.Target, note string) {
	var group errgroup.Group
	group.SetLimit(concurrentComparisons)
	for _, target := range targets {
		group.Go(func() error {
			o := target.Object
			if t, message := p.compare(ctx, client, target); t != "" {
				p.add(finding{Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()}, t, message+note)
			}
			return nil
		})
	}
	_ = group.Wait()
}

func (p *Part) compare(ctx context.Context, client *kube.Client, target drift.Target) (pennantv1.AuditFindingType, string) {
	live, corrected, err := drift.Compare(ctx, client, target)
	if err != nil && !errors.Is(err, drift.ErrGone) && !apierrors.IsInvalid(err) {
		return pennantv1.FindingUnexamined, cause(err)
	}
	p.found.countObject()
	switch {
	case errors.Is(err, drift.ErrGone):
		return pennantv1.FindingDrift, "deleted"
	case err != nil:
		return pennantv1.FindingDrift, "it no longer accepts its manifest, as when an immutable field differs"
	case live == nil:
		return "", ""
	}
	fields := apply.Differences(live, corrected)
	switch hidden := len(fields) - shownFields; {
	case len(fields) == 0:
		return "", ""
	case hidden > 0:
		return pennantv1.FindingDrift, fmt.Sprintf("edited: %s and %d more", strings.Join(fields[:shownFields], ", "), hidden)
	}
	return pennantv1.FindingDrift, "edited: " + strings.Join(fields, ", ")
}

// Finish adds the releases that neither held nor a HelmRelease accounts for, and returns the result.
func (a *Audit) Finish(ctx context.Context, held func(release.Ref) bool) *pennantv1.Audit {
	result := &pennantv1.Audit{StartedAt: metav1.NewTime(a.started.Truncate(time.Second))}
	unowned := 0
	for _, ref := range slices.SortedFunc(maps.Keys(a.releases), func(a, b release.Ref) int {
		return compareFindings(finding{Namespace: a.Namespace, Name: a.Name}, finding{Namespace: b.Namespace, Name: b.Name})
	}) {
		latest := a.releases[ref]
		if !latest.Exists() {
			continue
		}
		if result.Releases++; held(ref) || a.ofFlux[ref] {
			continue
		}
		found := about(ref, latest)
		found.Type, found.Message = pennantv1.FindingUnownedRelease, fmt.Sprintf("revision %d, %s", latest.Revision, latest.Status)
		// The chart's name costs reading a whole record, and only helps to recognise the release.
		if unowned++; unowned <= pennantv1.MaxAuditFindings {
			if revision, err := a.agent.Helm.Inspect(ctx, ref, latest.Revision, ""); err == nil {
				found.Message = "chart " + revision.Chart() + ", " + found.Message
				revision.Close()
			}
		}
		a.found.add(found)
	}
	result.Findings, result.Objects = a.found.first(), int32(a.found.objects)
	result.Omitted = int32(a.found.total - len(result.Findings))
	return result
}
