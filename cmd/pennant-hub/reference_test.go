package main

import (
	"testing"

	"github.com/pennant-fleet/pennant/internal/reference"
)

func TestReferenceIsCurrent(t *testing.T) {
	p := program()
	pages := reference.Pages{"hub.md": reference.Program(p.Name, p.Summary, p.AllFlags())}
	if err := pages.Sync("../../docs/reference"); err != nil {
		t.Error(err)
	}
}
