package manual_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/internal/reference"
)

// links returns the targets in the repository, each as a path from its root and any #anchor.
func (p *page) links() (targets []passage) {
	span, link := regexp.MustCompile("`[^`]*`"), regexp.MustCompile(`(?:^|[^\\])\[[^\]]*\]\(([^)\s]+)\)`)
	for _, line := range p.prose {
		for _, match := range link.FindAllStringSubmatch(span.ReplaceAllString(line.text, "code"), -1) {
			switch target := match[1]; {
			case strings.Contains(target, "://"):
			case strings.HasPrefix(target, "#"):
				targets = append(targets, passage{p.path, line.line, p.path + target})
			default:
				targets = append(targets, passage{p.path, line.line, path.Join(path.Dir(p.path), target)})
			}
		}
	}
	return targets
}

func (p *page) anchors() (anchors []string) {
	for _, line := range p.prose {
		if marks, heading, _ := strings.Cut(line.text, " "); marks != "" && strings.Trim(marks, "#") == "" {
			anchors = append(anchors, reference.Anchor(heading))
		}
	}
	return anchors
}

func checkLink(pages []*page, target string) error {
	file, anchor, _ := strings.Cut(target, "#")
	if _, err := os.Stat(filepath.Join(repository, file)); err != nil {
		return fmt.Errorf("there is no file %s", file)
	}
	if anchor != "" && !slices.ContainsFunc(pages, func(p *page) bool { return p.path == file && slices.Contains(p.anchors(), anchor) }) {
		return fmt.Errorf("%s has no heading #%s", file, anchor)
	}
	return nil
}

func TestLinksResolve(t *testing.T) {
	pages := allPages(t)
	for _, p := range pages {
		for _, link := range p.links() {
			if err := checkLink(pages, link.text); err != nil {
				t.Errorf("%s: %v", link, err)
			}
		}
	}
	for target, want := range map[string]string{"docs/absent.md": "no file", "README.md#absent": "no heading"} {
		expectFault(t, target, checkLink(pages, target), want)
	}
}

func TestEveryPageIsInAnIndex(t *testing.T) {
	var listed []string
	for _, link := range slices.Concat(readPage(t, "README.md").links(), readPage(t, "docs/reference/api.md").links()) {
		file, _, _ := strings.Cut(link.text, "#")
		listed = append(listed, file)
	}
	for _, p := range allPages(t) {
		if strings.HasPrefix(p.path, "docs/") && !slices.Contains(listed, p.path) {
			t.Errorf("neither README.md nor the API's index links to %s", p.path)
		}
	}
}
