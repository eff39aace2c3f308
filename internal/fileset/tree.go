package fileset

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// maxLinks is how many symbolic links one path may pass through, as on Linux.
const maxLinks = 40

var (
	errLinkLoop = errors.New("too many levels of symbolic links")
	errOutside  = errors.New("the path leads outside the repository")
)

// tree is where files come from. Its methods but resolve take real paths.
type tree interface {
	// resolve returns a file's real path: its one name, without links and with slashes.
	resolve(name string) (string, error)
	Open(name string) (fs.File, error)
	Stat(name string) (fs.FileInfo, error)
	ReadDir(name string) ([]fs.DirEntry, error)
}

// machine is the tree of this machine.
type machine struct{}

func (machine) Open(name string) (fs.File, error)          { return os.Open(name) }
func (machine) Stat(name string) (fs.FileInfo, error)      { return os.Stat(name) }
func (machine) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }

func (machine) resolve(name string) (string, error) {
	if _, err := os.Stat(name); err != nil {
		return "", err
	}
	// A pipe such as the shell's <(...) exists, but its link leads nowhere.
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	if !filepath.IsAbs(name) {
		folder, err := os.Getwd()
		if err == nil {
			folder, err = filepath.EvalSymlinks(folder)
		}
		if err != nil {
			return "", err
		}
		name = filepath.Join(folder, name)
	}
	return filepath.ToSlash(name), nil
}

// virtual is the tree of an fs.FS.
type virtual struct{ fs.FS }

func (v virtual) Stat(name string) (fs.FileInfo, error)      { return fs.Stat(v.FS, name) }
func (v virtual) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(v.FS, name) }

func (v virtual) resolve(name string) (string, error) {
	resolved, links := ".", 0
	for rest := filepath.ToSlash(name); rest != ""; {
		if path.IsAbs(rest) {
			return "", errOutside
		}
		var element string
		element, rest, _ = strings.Cut(rest, "/")
		rest = strings.TrimLeft(rest, "/")
		next := path.Join(resolved, element)
		if !fs.ValidPath(next) {
			return "", errOutside
		}
		info, err := fs.Lstat(v.FS, next)
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		if links++; links > maxLinks {
			return "", errLinkLoop
		}
		target, err := fs.ReadLink(v.FS, next)
		if err != nil {
			return "", err
		}
		rest = target + "/" + rest
	}
	return resolved, nil
}

// cause is an error without the path that a Problem already shows.
func cause(err error) string {
	if errors.Is(err, fs.ErrNotExist) {
		return "no such file or folder"
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err.Error()
	}
	return err.Error()
}
