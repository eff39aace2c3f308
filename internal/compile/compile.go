// Package compile turns profiles, triggers and their sources into bundles.
//
// Compile is a function of its Request and of what it reads through Inputs, so
// the same code serves the hub's cache and files on disk. It never takes an
// absence or an error for an instruction: what it cannot decide stays as it was.
package compile

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/kustomize"
	"github.com/pennant-fleet/pennant/internal/manifest"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/netguard"
	"github.com/pennant-fleet/pennant/internal/script"
	"github.com/pennant-fleet/pennant/template"
)

// Options are the settings that affect output.
type Options struct {
	// LuaMethods names a ConfigMap in namespace projectsveltos whose values precede every Lua source.
	LuaMethods string
	// ManualPrerequisites stops a profile from gaining the clusters of those that depend on it.
	ManualPrerequisites bool
	// Converged takes prerequisites and Local parts for done. It is for compiling without agents.
	Converged bool
	// InternalHosts may be reached by Profiles and tenants although they are not public.
	// ArtifactHosts serve Flux's artifacts to them, each source's own and no others.
	InternalHosts, ArtifactHosts netguard.Hosts
}

// Compiler holds the sandboxes and caches that compilations share. It is safe for concurrent use.
type Compiler struct {
	options   Options
	scripts   *script.Sandbox
	templates *template.Engine
	renders   *manifest.Renders
	kustomize *kustomize.Builder
}

// New returns a Compiler, which must be closed.
func New(scripts *script.Sandbox, options Options) *Compiler {
	return &Compiler{options: options, scripts: scripts, templates: template.New(scripts), renders: manifest.NewRenders(), kustomize: kustomize.NewBuilder()}
}

// Close stops the Compiler's child processes.
func (c *Compiler) Close() { c.kustomize.Close() }

// Request asks for all bundles that originate in one cluster.
type Request struct {
	Origin  assignment.Cluster
	Catalog *Catalog
	// Previous is the last result for this origin, whichever cluster executes it.
	Previous []*assignment.Bundle
	// Visitors are the bundles that other origins have this cluster execute.
	// Their prerequisites are deployed to it.
	Visitors []*assignment.Bundle
	// Restless are the matches that have changed so often that they are to be left as they are.
	Restless map[Scope]bool
	// Settled may be that of the last result, if no input but the origin's observation has changed since.
	Settled Settled
}

// Result is the outcome of a Request.
type Result struct {
	// Bundles replaces Request.Previous. An unchanged bundle keeps its pointer.
	Bundles []*assignment.Bundle
	// Watches are the EventSources that the origin has to evaluate.
	Watches assignment.Watches
	// Spent are the CloudEvents of those that no trigger needs any more.
	Spent assignment.Spent
	// Outcomes has an entry for each owner that selects the origin.
	Outcomes map[assignment.Ref]*Outcome
	// Recheck is true if the result can change although no input does.
	Recheck bool
	// SelfFed are the matches that are, or include, their trigger's own output.
	SelfFed map[Scope]bool
	Settled Settled
}

// Outcome is what there is to say about an owner on one origin, beside its bundles.
type Outcome struct {
	// State is Ready if the bundles are all there is to it.
	State    pennantv1.State
	Message  string
	Warnings []string
	// Matches counts the matches of a trigger that renders them all together.
	Matches int
	// Layers holds a digest of each ConfigMap or Secret that a profile took values or patches from.
	Layers map[string]string
	// Skipped holds the IDs of the units whose optional source is absent.
	Skipped map[string]bool
	// Presumed is true if a URL is taken to hold what it held before, because its download has not ended.
	Presumed bool
}

const maxWarnings = 10

func (o *Outcome) fail(state pennantv1.State, message string) {
	if assignment.Worse(state, o.State) {
		o.State, o.Message = state, assignment.Brief(message)
	}
}

func (o *Outcome) warn(message string) {
	message = assignment.Brief(message)
	if message != "" && len(o.Warnings) < maxWarnings && !slices.Contains(o.Warnings, message) {
		o.Warnings = append(o.Warnings, message)
	}
}

func (o *Outcome) noteSkipped(unit string) {
	if o.Skipped == nil {
		o.Skipped = map[string]bool{}
	}
	o.Skipped[unit] = true
}

func (o *Outcome) noteLayer(layer *Data) {
	if o.Layers == nil {
		o.Layers = map[string]string{}
	}
	o.Layers[layer.ref.String()] = layer.digest[:8]
}

// pass is one compilation.
type pass struct {
	*Compiler
	ctx     context.Context
	inputs  Inputs
	request Request
	result  Result

	clusters map[assignment.Cluster]*cluster
	previous map[string][]*assignment.Bundle // by key: a part for each executor
	emitted  map[part]*assignment.Bundle
	// undecided holds what must not be withdrawn for not having been emitted.
	undecided map[scope]bool
	// nameTaken holds the owners that find the bundles of somebody else under their name.
	nameTaken map[assignment.Ref]bool
	// live holds the matches that had bundles before. It is filled when first needed.
	live map[Scope]bool
	// deletions is what Spent is made from.
	deletions deletions
}

// part identifies one executor's share of a bundle.
type part struct {
	key      string
	executor assignment.Cluster
}

// scope is all of an owner's bundles, or those of one match.
type scope struct {
	owner assignment.Ref
	match string
}

// Compile returns the bundles that originate in one cluster.
func (c *Compiler) Compile(ctx context.Context, inputs Inputs, request Request) Result {
	p := &pass{
		Compiler: c, ctx: ctx, inputs: inputs, request: request,
		result:    Result{Outcomes: make(map[assignment.Ref]*Outcome, min(len(request.Previous), len(request.Catalog.profiles)))},
		clusters:  map[assignment.Cluster]*cluster{},
		previous:  make(map[string][]*assignment.Bundle, len(request.Previous)),
		emitted:   make(map[part]*assignment.Bundle, len(request.Previous)),
		undecided: map[scope]bool{},
		nameTaken: map[assignment.Ref]bool{},
	}
	for _, b := range request.Previous {
		p.previous[b.Key] = append(p.previous[b.Key], b)
		if owner := request.Catalog.Owner(b.Owner); owner != nil && !owner.owns(b) {
			p.nameTaken[b.Owner] = true
		}
	}
	if origin := p.cluster(request.Origin); origin.usable() {
		for _, trigger := range request.Catalog.triggers {
			p.compileTrigger(trigger, origin)
		}
		p.compileProfiles(origin)
	}
	p.settleRest()
	p.holdEventsInUse()
	p.result.Recheck = p.result.Recheck || len(request.Restless) > 0
	p.result.Spent = p.deletions.spent(p.result.Bundles)
	return p.result
}

// enter records that an owner selects the origin, and reports whether it can be compiled.
func (p *pass) enter(owner *Owner) (*Outcome, bool) {
	outcome := &Outcome{State: pennantv1.StateReady}
	p.result.Outcomes[owner.Ref] = outcome
	switch {
	case owner.Invalid != nil:
		outcome.fail(pennantv1.StateStalled, owner.Invalid.Error())
	case p.nameTaken[owner.Ref]:
		p.undecided[scope{owner: owner.Ref}] = true
		outcome.fail(pennantv1.StateStalled, nameTakenMessage)
	case owner.Held:
		outcome.fail(pennantv1.StateProgressing, "waiting for its finalizer")
	}
	return outcome, outcome.State == pennantv1.StateReady
}

// emit adds a bundle to the result.
func (p *pass) emit(b assignment.Bundle) { p.emitOwn(&b) }

// emitOwn is emit for a bundle that nobody else holds.
func (p *pass) emitOwn(b *assignment.Bundle) {
	owner := p.ownerOf(b)
	if owner != nil {
		b.OwnerUID = cmp.Or(string(owner.GetUID()), b.OwnerUID)
	}
	b.Paused = p.pausedBecause(owner, b)
	final := p.previousPart(b.Key, b.Executor)
	if final != nil {
		b.Revision, b.Stamp = final.Revision, final.Stamp
	}
	if final == nil || !slices.EqualFunc(final.Features, b.Features, sameRevision) || !reflect.DeepEqual(final, b) {
		b.Seal()
		final = b
	}
	p.emitted[part{b.Key, b.Executor}] = final
	p.result.Bundles = append(p.result.Bundles, final)
}

func sameRevision(a, b assignment.Feature) bool { return a.Revision == b.Revision }

func (p *pass) previousPart(key string, executor assignment.Cluster) *assignment.Bundle {
	for _, b := range p.previous[key] {
		if b.Executor == executor {
			return b
		}
	}
	return nil
}

func (p *pass) pausedBecause(owner *Owner, b *assignment.Bundle) string {
	if owner != nil {
		if _, paused := owner.GetAnnotations()[names.PausedAnnotation]; paused {
			return b.Owner.String() + " is paused"
		}
	}
	for _, id := range []assignment.Cluster{b.Executor, cmp.Or(b.Target, b.Origin), b.Origin} {
		if c := p.cluster(id); c != nil && c.Spec.Paused && !c.deleting() {
			return "cluster " + string(id) + " is paused"
		}
	}
	return ""
}
