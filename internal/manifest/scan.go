package manifest

import "errors"

// Located is an object that can tell where its fields are.
type Located struct {
	Document
	Locator
}

// Fault is a document that is not, or not wholly, made of objects.
type Fault struct {
	Error
	// Value is the document, or nil if it does not parse.
	Value any
}

// Scan is Parse for people's files: it goes on after a faulty document.
func Scan(text []byte) (objects []Located, faults []Fault) {
	note := func(err error, value any) {
		if fault, ok := errors.AsType[*Error](err); ok {
			faults = append(faults, Fault{Error: *fault, Value: value})
		}
	}
	text, err := ToUTF8(text)
	note(err, nil)
	convert := converter{budget: MaxBytes}
	for _, s := range split(text) {
		note(s.eachValue(&convert, func(value any, at position) error {
			note(visitObjects(value, at, func(d Document, at position) {
				objects = append(objects, Located{Document: d, Locator: Locator{at: at}})
			}), value)
			return nil
		}), nil)
		if convert.budget < 0 {
			break
		}
	}
	return objects, faults
}
