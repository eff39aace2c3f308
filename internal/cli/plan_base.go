package cli

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/spf13/cobra"

	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/gitrev"
	"github.com/pennant-fleet/pennant/internal/offline"
)

// readBase gives the change its base, and the base's fleet its folders.
func (o *planOptions) readBase(cmd *cobra.Command, g *globals, change *offline.Change, base *offline.Fleet) (err error) {
	switch {
	case o.baseLive:
		if change.Hub, err = loadHub(cmd, g); err == nil {
			err = o.readFetchedSources(cmd, change, base)
		}
	case o.baseRevision != "":
		err = o.readRevision(cmd, g, change, base)
	default:
		err = o.readBasePath(cmd, g, change, base)
	}
	own := &offline.Fleet{}
	if err == nil {
		err = readFolders(own, o.baseSources, nil, localFolder)
	}
	if err == nil {
		maps.Copy(base.Sources, own.Sources)
	}
	return err
}

// mirror maps the paths within one tree to those within another.
type mirror struct{ from, to string }

// of returns a path outside the tree as it is. It follows links only until it
// is within the tree, since a link there may lead elsewhere in the other one.
func (m mirror) of(path string) string {
	mirrored := path
	for start, rest := absolutePath(path), ""; ; start, rest = filepath.Dir(start), filepath.Join(filepath.Base(start), rest) {
		if inner, err := filepath.Rel(m.from, realPath(start)); err == nil && filepath.IsLocal(inner) {
			mirrored = filepath.Join(m.to, inner, rest)
		}
		if start == filepath.Dir(start) {
			return mirrored
		}
	}
}

// absolutePath takes .. for the working folder's real parent, as the system does, even if a link led there.
func absolutePath(path string) string {
	if working, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		return filepath.Join(realPath(working), path)
	}
	return filepath.Clean(path)
}

func realPath(path string) string {
	path = absolutePath(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// folder takes one that the other tree lacks for empty, since the change is what creates it.
func (m mirror) folder(path string) (fs.FS, error) {
	folder, err := localFolder(m.of(path))
	if errors.Is(err, fs.ErrNotExist) {
		return embed.FS{}, nil
	}
	return folder, err
}

func (o *planOptions) excluded(m mirror) (paths []string) {
	for _, path := range slices.Concat(o.claimedPaths(), o.paths) {
		paths = append(paths, m.of(path))
	}
	return paths
}

// readBasePath takes base and head for the same place in two copies of one tree.
func (o *planOptions) readBasePath(cmd *cobra.Command, g *globals, change *offline.Change, base *offline.Fleet) error {
	m := mirror{from: realPath(o.head), to: realPath(o.basePath)}
	for m.from != m.to && filepath.Base(m.from) == filepath.Base(m.to) {
		m.from, m.to = filepath.Dir(m.from), filepath.Dir(m.to)
	}
	set, err := readFiles(cmd, g, []string{o.basePath}, o.excluded(m)...)
	if change.Base = set.Objects; err != nil {
		return err
	}
	if slices.ContainsFunc(set.Objects, offline.InSnapshot) {
		return o.readFetchedSources(cmd, change, base)
	}
	return readFolders(base, o.sources, o.charts, m.folder)
}

func (o *planOptions) readRevision(cmd *cobra.Command, g *globals, change *offline.Change, base *offline.Fleet) error {
	checkout, err := gitrev.Open(cmd.Context(), o.head, o.baseRevision)
	if err != nil {
		return err
	}
	defer checkout.Close()
	m := mirror{from: checkout.Repository, to: checkout.Folder}
	for _, path := range append(o.claimedPaths(), o.head) {
		if err := checkout.Covers(m.of(path)); err != nil {
			return err
		}
	}
	if _, err := os.Stat(m.of(o.head)); errors.Is(err, fs.ErrNotExist) {
		o.Warnings = append(o.Warnings, fmt.Sprintf("%s is not in revision %s, so all in it counts as new; if it was moved, check the base out, and name it with --base", o.head, o.baseRevision))
	} else {
		set, err := fileset.Read(cmd.Context(), []string{m.of(o.head)}, fileset.Options{Namespace: g.namespaceFlag, Exclude: o.excluded(m)})
		if err != nil {
			return errors.New(strings.ReplaceAll(err.Error(), checkout.Folder+string(filepath.Separator), o.baseRevision+":"))
		}
		change.Base = set.Objects
	}
	return readFolders(base, o.sources, o.charts, m.folder)
}

// readFetchedSources gives a live or exported base each GitRepository's folder as it is at the commit that Flux
// fetched. The content of any other source, and of one whose commit is not at hand, stays unknown.
func (o *planOptions) readFetchedSources(cmd *cobra.Command, change *offline.Change, base *offline.Fleet) error {
	if err := readFolders(base, nil, o.charts, localFolder); err != nil {
		return err
	}
	for _, argument := range o.sources {
		ref, path, _ := parseSourceFlag(argument)
		revision, err := change.FetchedRevision(cmd.Context(), offline.ID{Group: sourcev1.GroupVersion.Group, Kind: sourcev1.GitRepositoryKind, Namespace: ref.Namespace, Name: ref.Name})
		if err != nil {
			return err
		}
		_, commit, _ := strings.Cut(revision, ":")
		checkout, err := gitrev.Open(cmd.Context(), path, commit)
		if err != nil {
			continue
		}
		folder, err := mirror{from: checkout.Repository, to: checkout.Folder}.folder(path)
		if err == nil {
			base.Sources[ref], err = offline.ReadSource(folder)
		}
		if checkout.Close(); err != nil {
			return err
		}
	}
	return nil
}
