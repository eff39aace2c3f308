package compile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/template"
)

// renderer runs the two stages of templating and remembers what they read.
type renderer struct {
	*Compiler
	ctx   context.Context
	event *event
	data  template.ProfileData
	memo  assignment.Memo

	// unit and firstRenders say where in the owner a text of the first stage stands.
	unit         string
	firstRenders int
}

func isTemplate(text string) bool { return strings.Contains(text, "{{") }

// first renders text with the event, if there is one.
func (r *renderer) first(text string) (string, error) {
	if r.event == nil || !isTemplate(text) {
		return text, nil
	}
	r.firstRenders++
	output, err := r.event.render(r.ctx, r.templates, occurrence{r.unit, text, r.firstRenders})
	r.memo.EventReads = append(r.memo.EventReads, output.Reads...)
	r.memo.UsesClock = r.memo.UsesClock || output.UsesClock
	return output.Text, err
}

// second renders text for the target cluster.
func (r *renderer) second(text string) (string, error) {
	if !isTemplate(text) {
		return text, nil
	}
	output, err := r.templates.Render(r.ctx, text, r.data)
	r.memo.Reads = append(r.memo.Reads, output.Reads...)
	r.memo.UsesClock = r.memo.UsesClock || output.UsesClock
	if err != nil && authorsWords.MatchString(err.Error()) {
		err = r.withoutSecrets(err)
	}
	return output.Text, err
}

// both renders a field that needs no annotation.
func (r *renderer) both(text string) (string, error) {
	return r.stages(text, switches{Instantiate: true, Template: true})
}

// stages renders text through the stages that its source asks for.
func (r *renderer) stages(text string, on switches) (rendered string, err error) {
	rendered = text
	if on.Instantiate {
		if rendered, err = r.first(rendered); err != nil {
			return "", err
		}
	}
	if on.Template {
		return r.second(rendered)
	}
	return rendered, nil
}

func renderAll(render func(string) (string, error), fields ...*string) error {
	for _, field := range fields {
		rendered, err := render(*field)
		if err != nil {
			return err
		}
		*field = rendered
	}
	return nil
}

// renderName renders text in the Name context.
func (p *pass) renderName(text string, c *cluster) (string, error) {
	if !isTemplate(text) {
		return text, nil
	}
	output, err := p.templates.Render(p.ctx, text, c.nameData())
	return output.Text, err
}

// renderer returns one for fields that are cheap enough to render in every pass.
func (i *instance) renderer(ctx context.Context) *renderer {
	r := &renderer{Compiler: i.Compiler, ctx: ctx, event: i.event}
	if i.stage != nil {
		r.data = i.stage.data
	}
	return r
}

// Render is the output of a Job.
type Render struct {
	memo assignment.Memo
}

// Perishable reports whether running the job again later may give something else on purpose.
func (r *Render) Perishable() bool { return r.memo.UsesClock }

// recipe says how to render a unit, and when an earlier render will do.
type recipe struct {
	id string
	// spec is a digest of what is asked for, and source of the content that it names.
	spec, source string
	// reads says which data the render may read.
	reads reach
	// prepare gets the content. It is called only if there has to be a render.
	prepare func() (renderFunc, error)
}

// renderFunc returns a value to store as JSON. It may run in the background, so it must not use Inputs.
type renderFunc func(r *renderer) (any, error)

// reach is the template data that a render may depend on.
type reach int

const (
	nothing reach = iota
	resourcesOnly
	everything
)

// resourcesPath is the read of all templateResourceRefs.
const resourcesPath = "/MgmtResources"

// memoized returns the memo of a render whose inputs are the current ones, with its output.
func (i *instance) memoized(r recipe) (assignment.Memo, error) {
	previous := i.previousUnit(r.id)
	memo := previous.Memo
	if memo.Output.Digest == "" {
		memo.Output = previous.Content
	}
	if memo.Spec == r.spec && memo.Source == r.source && !memo.UsesClock &&
		memo.Values == i.valuesRead(memo.EventReads, memo.Reads) && i.inputs.Stored(memo.Output) {
		return memo, nil
	}

	render, err := r.prepare()
	if err != nil {
		return assignment.Memo{}, err
	}
	rendered, err := i.inputs.Run(i.job(r, render))
	if errors.Is(err, ErrPending) {
		return assignment.Memo{}, pendingError("rendering")
	} else if err != nil {
		return assignment.Memo{}, err
	}

	fresh := rendered.memo
	fresh.Spec, fresh.Source, fresh.Values = r.spec, r.source, i.valuesRead(fresh.EventReads, fresh.Reads)
	fresh.Output = i.preferStored(fresh.Output, memo.Output)
	i.result.Recheck = i.result.Recheck || fresh.UsesClock
	return fresh, nil
}

func (i *instance) job(r recipe, render renderFunc) Job {
	var data string
	switch r.reads {
	case resourcesOnly:
		data = i.valuesRead(nil, []string{resourcesPath})
	case everything:
		if i.allValues == "" {
			i.allValues = i.valuesRead([]string{""}, []string{""})
		}
		data = i.allValues
	case nothing:
	}
	shared, prototype := r.reads != everything, i.renderer(i.ctx)
	prototype.unit = r.id
	return Job{
		Owner: i.owner.Ref, Key: digest.Of(r.id, r.spec, r.source, data), Shared: shared,
		Do: func(ctx context.Context) (*Render, error) {
			renderer := *prototype
			renderer.ctx = ctx
			value, err := render(&renderer)
			if err != nil {
				return nil, err
			}
			memo := renderer.memo
			memo.EventReads, memo.Reads = sortedSet(memo.EventReads), sortedSet(memo.Reads)
			memo.Output, err = assignment.Encode(value, len(memo.EventReads)+len(memo.Reads) == 0 || shared)
			return &Render{memo: memo}, err
		},
	}
}

// valuesRead is a digest of what the given paths hold now.
func (i *instance) valuesRead(eventReads, reads []string) string {
	var first, second string
	if len(eventReads) > 0 && i.event != nil {
		first = template.Fingerprint(i.event.data, eventReads)
	}
	if len(reads) > 0 && i.stage != nil {
		second = i.stage.fingerprint(reads)
	}
	return first + second
}

// previousUnit finds a unit of the last compilation, whichever cluster executed it. It is empty if there was none.
func (i *instance) previousUnit(id string) assignment.Unit {
	for _, b := range i.previous[i.key] {
		for _, feature := range b.Features {
			if at := slices.IndexFunc(feature.Units, func(u assignment.Unit) bool { return u.ID == id }); at >= 0 {
				return feature.Units[at]
			}
		}
	}
	return assignment.Unit{}
}

// preferStored returns stored if it is the same content as fresh, which then need not be stored again.
func (i *instance) preferStored(fresh, stored assignment.Content) assignment.Content {
	if fresh.Digest == stored.Digest && i.inputs.Stored(stored) {
		return stored
	}
	return fresh
}

func (i *instance) read(content assignment.Content) ([]byte, error) {
	if data, held := content.Held(); held {
		return data, nil
	}
	data, err := i.inputs.Read(content)
	if err != nil {
		i.result.Recheck = true
		return nil, pendingError(fmt.Sprintf("reading an earlier render: %v", err))
	}
	return data, nil
}

func (i *instance) readItems(content assignment.Content) ([]assignment.Item, error) {
	data, err := i.read(content)
	if err != nil {
		return nil, err
	}
	return assignment.DecodeItems(data)
}

func sortedSet(values []string) []string {
	slices.Sort(values)
	return slices.Compact(values)
}
