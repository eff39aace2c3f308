package template

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/pennant-fleet/pennant/internal/suggest"
)

// Check finds, without running text, what would fail on any data of that type:
// bad syntax, an unknown function or an unknown top-level name. The error is an *Error.
func (e *Engine) Check(text string, data Data) error {
	if !strings.Contains(text, "{{") {
		return nil
	}
	p, err := e.program(programKey{data.context(), text})
	if err != nil || p.trees[rootName] == nil {
		return err
	}
	c := nameCheck{text: text, data: data}
	c.list(p.trees[rootName].Root, true)
	return c.err
}

// nameCheck keeps the first use of a name that the data cannot have.
type nameCheck struct {
	text string
	data Data
	err  error
}

// list checks a block, in which the dot may still be the data.
func (c *nameCheck) list(block *parse.ListNode, dotIsData bool) {
	for i := 0; block != nil && i < len(block.Nodes); i++ {
		branch := branchOf(block.Nodes[i])
		if branch == nil {
			c.names(block.Nodes[i], dotIsData)
			continue
		}
		c.names(branch.Pipe, dotIsData)
		c.list(branch.List, dotIsData && branch.NodeType == parse.NodeIf)
		c.list(branch.ElseList, dotIsData)
	}
}

func (c *nameCheck) names(root parse.Node, dotIsData bool) {
	inspect(root, func(node parse.Node) {
		var path []string
		if field, ok := node.(*parse.FieldNode); ok && dotIsData {
			path = field.Ident
		} else if variable, ok := node.(*parse.VariableNode); ok && variable.Ident[0] == "$" {
			path = variable.Ident[1:]
		}
		if len(path) == 0 || c.err != nil {
			return
		}
		if err := c.unknown(path); err != nil {
			c.err = &Error{Line: 1 + strings.Count(c.text[:min(int(node.Position()), len(c.text))], "\n"), Err: err}
		}
	})
}

func (c *nameCheck) unknown(path []string) error {
	kind, name := c.data.context(), path[0]
	if kind.hasField(name) {
		fields := slices.Sorted(maps.Keys(Reference{}.fields()))
		if kind == eventContext && name == "MatchingResource" && len(path) > 1 && !slices.Contains(fields, path[1]) {
			return fmt.Errorf(".%s has only .%s", name, strings.Join(fields, ", ."))
		}
		return nil
	}
	known := slices.Sorted(maps.Keys(c.data.fields()))
	switch {
	case kind == eventContext && eventsContext.hasField(name):
		return fmt.Errorf(".%s needs oneForEvent: false", name)
	case kind == eventsContext && eventContext.hasField(name):
		return fmt.Errorf(".%s needs oneForEvent: true", name)
	case kind == profileContext && (eventContext.hasField(name) || eventsContext.hasField(name)):
		return fmt.Errorf(".%s needs a trigger, and the annotation projectsveltos.io/instantiate on the source", name)
	}
	return fmt.Errorf("there is no .%s here, only .%s%s", name, strings.Join(known, ", ."), suggest.Hint(name, known))
}
