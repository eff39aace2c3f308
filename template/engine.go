// Package template renders the Go templates in profiles, triggers and their
// sources. Templates cannot reach the environment, files or the network, and
// their time, memory, depth and output are limited.
//
// Besides text, a render says which parts of the data the template can read.
// While their Fingerprint stays the same, the text can be reused.
package template

import (
	"context"
	"strings"
	"sync"

	"k8s.io/utils/lru"

	"github.com/pennant-fleet/pennant/internal/script"
)

const (
	cachedPrograms    = 4096
	cachedText        = 64 << 20
	cachedExpressions = 512
)

// Engine renders templates, parsing each text once. It is safe for concurrent use.
type Engine struct {
	sandbox     *script.Sandbox
	functions   [contextKinds]functionTable
	expressions *lru.Cache

	mu       sync.Mutex
	programs *lru.Cache
	textSize int
}

type programKey struct {
	kind contextKind
	text string
}

// New returns an engine that runs Lua in sandbox.
func New(sandbox *script.Sandbox) *Engine {
	e := &Engine{sandbox: sandbox, expressions: lru.New(cachedExpressions)}
	e.programs = lru.NewWithEvictionFunc(cachedPrograms, func(key lru.Key, _ any) { e.textSize -= len(key.(programKey).text) })
	for kind := range contextKinds {
		e.functions[kind] = newFunctionTable(kind)
	}
	return e
}

// Output is the result of a render.
type Output struct {
	Text string
	// Reads are the JSON pointers into the data that the template can read,
	// sorted and minimal; "" is all of it. They depend on the text and the type
	// of the data alone. The slice is shared: do not change it.
	Reads []string
	// UsesClock says that a lua expression read the time. Functions such as now
	// do not set it: like generated passwords, their results are meant to stay.
	UsesClock bool
}

// Render executes text on data. Any error is an *Error or the cause of an
// Unreadable object, and comes with Reads.
func (e *Engine) Render(ctx context.Context, text string, data Data) (Output, error) {
	if !strings.Contains(text, "{{") {
		return Output{Text: text}, nil
	}
	p, err := e.program(programKey{data.context(), text})
	if err != nil {
		return Output{}, err
	}
	if err := data.fault(p.reads); err != nil {
		return Output{Reads: p.reads}, err
	}
	return p.render(ctx, data)
}

// program parses outside the lock, so that a large text delays no other.
func (e *Engine) program(key programKey) (*program, error) {
	e.mu.Lock()
	entry, ok := e.programs.Get(key)
	if !ok {
		entry = sync.OnceValues(func() (*program, error) { return e.compile(key.kind, key.text) })
		e.programs.Add(key, entry)
		for e.textSize += len(key.text); e.textSize > cachedText && e.programs.Len() > 1; {
			e.programs.RemoveOldest()
		}
	}
	e.mu.Unlock()
	return entry.(func() (*program, error))()
}
