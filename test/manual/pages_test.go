// Package manual_test holds the README and the manual to the product.
package manual_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const repository = "../.."

// page is a Markdown file, parted into prose and fenced blocks.
type page struct {
	path   string
	prose  []passage
	blocks []block
}

// passage is a text that starts at a line of a page.
type passage struct {
	path string
	line int
	text string
}

func (p passage) String() string { return fmt.Sprintf("%s:%d", p.path, p.line) }

type block struct {
	passage
	// language is the first word after the fence, and mark the rest, which GitHub ignores.
	language, mark string
}

func readPage(t *testing.T, path string) *page {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(repository, path))
	if err != nil {
		t.Fatal(err)
	}
	p, err := parsePage(path, string(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func parsePage(path, text string) (*page, error) {
	p := &page{path: path}
	fence := regexp.MustCompile("^( *)(?:```|~~~)(\\S*) *(.*)")
	var open *block
	var indent string
	for i, line := range strings.Split(text, "\n") {
		switch match := fence.FindStringSubmatch(line); {
		case open == nil && match == nil:
			p.prose = append(p.prose, passage{path, i + 1, line})
		case open == nil:
			open, indent = &block{passage{path, i + 1, ""}, match[2], match[3]}, match[1]
		case match == nil:
			open.text += strings.TrimPrefix(line, indent) + "\n"
		default:
			p.blocks, open = append(p.blocks, *open), nil
		}
	}
	if open != nil {
		return nil, fmt.Errorf("%s: the block is never closed", open)
	}
	return p, nil
}

// allPages returns every Markdown file of the repository.
func allPages(t *testing.T) (pages []*page) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(repository), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == "bin" || path == "dist" || path == ".git" || entry.Name() == "testdata":
			if entry.IsDir() {
				return fs.SkipDir
			}
		case strings.HasSuffix(path, ".md"):
			pages = append(pages, readPage(t, path))
		}
		return nil
	})
	if err != nil || len(pages) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	return pages
}

// expectFault makes sure that a check can fail. An empty want is for what must pass.
func expectFault(t *testing.T, input string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
		t.Errorf("%q: got %v, want %q", input, err, want)
	}
}
