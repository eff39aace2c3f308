package fileset

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Place is a position in a file. A Line or Column of 0 is unknown.
type Place struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

func (p Place) String() string {
	text := p.File
	if p.Line > 0 {
		text += ":" + strconv.Itoa(p.Line)
	}
	if p.Column > 0 {
		text += ":" + strconv.Itoa(p.Column)
	}
	return text
}

// Compare orders places as they are read.
func (p Place) Compare(other Place) int {
	return cmp.Or(cmp.Compare(p.File, other.File), cmp.Compare(p.Line, other.Line), cmp.Compare(p.Column, other.Column))
}

// Problem is an error or a warning about a place.
type Problem struct {
	Place
	// Object is the title of the object concerned, if there is one.
	Object  string `json:"object,omitempty"`
	Message string `json:"message"`
	Warning bool   `json:"-"`
}

func (p Problem) String() string {
	parts := []string{p.Place.String(), p.Object, p.Message}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// Problems is an error of one line for each problem.
type Problems []Problem

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		// A file's name may hold a line break, and must not pass for another problem.
		lines[i] = strings.ReplaceAll(problem.String(), "\n", `\n`)
	}
	return strings.Join(lines, "\n")
}

// Errors returns the problems that are not warnings.
func (p Problems) Errors() Problems {
	return slices.DeleteFunc(slices.Clone(p), func(problem Problem) bool { return problem.Warning })
}
