package apischema

import (
	"cmp"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
)

// rules runs the CEL rules of a schema, but for those that compare with a stored object.
func (c *checker) rules(field string, value any, p *props) {
	for _, rule := range p.XValidations {
		if strings.Contains(rule.Rule, "oldSelf") {
			continue
		}
		// A rule that needs the server's own functions is left to the server.
		program, err := c.program(rule.Rule)
		if err != nil {
			continue
		}
		if result, _, _ := program.Eval(map[string]any{"self": value}); result == types.False {
			c.faults = append(c.faults, Fault{Field: field, Message: field + ": " + cmp.Or(rule.Message, "breaks the rule "+rule.Rule)})
		}
	}
}

func (s *Schemas) program(rule string) (cel.Program, error) {
	if program, found := s.programs.Load(rule); found {
		return program.(cel.Program), nil
	}
	environment, err := cel.NewEnv(cel.Variable("self", cel.DynType), cel.OptionalTypes())
	if err != nil {
		return nil, err
	}
	checked, issues := environment.Compile(rule)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	program, err := environment.Program(checked)
	if err == nil {
		s.programs.Store(rule, program)
	}
	return program, err
}
