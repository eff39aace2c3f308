package fileset

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/pennant-fleet/pennant/internal/manifest"
)

// ignoreFile lists what to pass over in its folder and below.
const ignoreFile = ".pennantignore"

// ignoreRule is a line of an ignoreFile.
type ignoreRule struct {
	folder, pattern string
}

// matches compares a pattern with a slash to the path from its folder, and any other to the name.
func (i ignoreRule) matches(name string) bool {
	subject := filepath.Base(name)
	if strings.Contains(i.pattern, "/") {
		relative, _ := filepath.Rel(i.folder, name) // The name was reached through the folder.
		subject = filepath.ToSlash(relative)
	}
	matched, _ := path.Match(strings.TrimPrefix(i.pattern, "/"), subject)
	return matched
}

func (r *reader) readIgnores(name string) (rules []ignoreRule) {
	text, err := r.loadRegular(name)
	if err == nil {
		text, err = manifest.ToUTF8(text)
	}
	if err != nil {
		r.fail(Place{File: name}, cause(err))
	}
	for i, line := range strings.Split(string(text), "\n") {
		pattern := strings.TrimSuffix(strings.TrimSpace(line), "/")
		if pattern == "" || pattern[0] == '#' {
			continue
		}
		if _, err := path.Match(pattern, ""); err != nil || pattern[0] == '!' || strings.Contains(pattern, "**") {
			r.fail(Place{File: name, Line: i + 1}, "a pattern is a name or a path with *, ? and [a-z]; ! and ** are not supported")
			continue
		}
		if strings.HasPrefix(pattern, "./") {
			pattern = pattern[1:]
		}
		rules = append(rules, ignoreRule{folder: filepath.Dir(name), pattern: pattern})
	}
	return rules
}
