package fileset

import (
	"fmt"

	"github.com/pennant-fleet/pennant/internal/apischema"
)

// Check returns what an API server would refuse in the objects, and what it would quietly drop.
func (s *Set) Check() Problems {
	var problems Problems
	for _, o := range s.Objects {
		problems = append(problems, o.Check()...)
	}
	return problems
}

// Check is Set.Check for one object.
func (o *Object) Check() Problems {
	var problems Problems
	for _, fault := range apischema.Embedded().Check(o.Unstructured) {
		problems = append(problems, Problem{Place: o.At(fault.Field), Object: o.Title(), Message: fault.Message, Warning: fault.Warning})
	}
	if o.locator == nil {
		return problems
	}
	for _, repeat := range o.locator.Repeats() {
		problems = append(problems, Problem{
			Place: Place{File: o.File, Line: repeat.Line}, Object: o.Title(), Warning: true,
			Message: fmt.Sprintf("%s is given twice, so the one at line %d is ignored", repeat.Field, repeat.First),
		})
	}
	return problems
}
