// Package gitrev reads a Git repository as it is at a revision, and changes nothing in it.
package gitrev

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Checkout is a temporary copy of a revision's files.
type Checkout struct {
	// Repository is the top of the work tree, and Folder its copy.
	Repository, Folder string

	scratch    string
	submodules []string
}

// Open checks out a revision of the repository that holds path. The Checkout must be closed.
func Open(ctx context.Context, path, revision string) (*Checkout, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		path = filepath.Dir(path)
	}
	top, err := git(ctx, path, "", "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	commit, err := git(ctx, path, "", "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	// Git answers for ^REVISION too, which excludes a commit and names none.
	if err != nil || strings.HasPrefix(commit, "^") {
		return nil, fmt.Errorf("the repository has no revision %q; in a shallow clone, fetch it first", revision)
	}
	c := &Checkout{Repository: filepath.FromSlash(top)}
	if c.scratch, err = os.MkdirTemp("", "pennant-base-"); err != nil {
		return nil, err
	}
	c.Folder = filepath.Join(c.scratch, "tree")
	if err := c.fill(ctx, commit); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// fill uses an index of its own. Unlike an archive, a checkout has the files as the work tree has them, filters and all.
func (c *Checkout) fill(ctx context.Context, commit string) error {
	index := filepath.Join(c.scratch, "index")
	if _, err := git(ctx, c.Repository, index, "read-tree", commit); err != nil {
		return err
	}
	if _, err := git(ctx, c.Repository, index, "checkout-index", "--all", "--prefix="+filepath.ToSlash(c.Folder)+"/"); err != nil {
		return err
	}
	listing, err := git(ctx, c.Repository, index, "ls-files", "--stage", "-z")
	for entry := range strings.SplitSeq(listing, "\x00") {
		if mode, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(mode, "160000 ") {
			c.submodules = append(c.submodules, name)
		} else if strings.HasPrefix(mode, "120000 ") {
			err = cmp.Or(err, c.relink(name))
		}
	}
	return err
}

// relink makes a link of the copy lead to the copy of what is in the repository, and to anything else where it is.
func (c *Checkout) relink(name string) error {
	link := filepath.Join(c.Folder, name)
	target, _ := os.Readlink(link) // Where Git makes no links, it is a plain file.
	place := filepath.Join(filepath.Dir(name), target)
	switch {
	case filepath.IsAbs(target):
	case target == "" || filepath.IsLocal(place):
		return nil
	default:
		target = filepath.Join(c.Repository, place)
	}
	if inner, err := filepath.Rel(c.Repository, target); err == nil && filepath.IsLocal(inner) {
		target = filepath.Join(c.Folder, inner)
	}
	if err := os.Remove(link); err != nil {
		return err
	}
	return os.Symlink(target, link)
}

// Covers fails for a path of the copy that holds a submodule, whose files would look as if they were all new.
func (c *Checkout) Covers(path string) error {
	for _, name := range c.submodules {
		if inner, err := filepath.Rel(path, filepath.Join(c.Folder, name)); err == nil && filepath.IsLocal(inner) && hasFiles(filepath.Join(c.Repository, name)) {
			return fmt.Errorf("%s is a submodule, which is not read at a revision; check the base out, and name it with --base", name)
		}
	}
	return nil
}

func hasFiles(folder string) bool {
	entries, _ := os.ReadDir(folder)
	return len(entries) > 0
}

// Close removes the copy.
func (c *Checkout) Close() { _ = os.RemoveAll(c.scratch) }

func git(ctx context.Context, folder, index string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", folder, "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"}, args...)...)
	// Git sets these for a hook. With them, it would take any folder for the top of the work tree.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_DIR=") || strings.HasPrefix(variable, "GIT_WORK_TREE=")
	})
	if index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+index)
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("reading a revision needs git, which is not installed")
	} else if err != nil {
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}
