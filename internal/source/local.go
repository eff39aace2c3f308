package source

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// ReadFolder returns the files of a folder, within the limits of an archive. skip
// is asked of each file. Links are left out, as from Flux's artifacts.
func ReadFolder(folder fs.FS, skip func(name string) bool) (*Files, error) {
	t := newTree()
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && path.Base(name) == ".git":
			return fs.SkipDir
		case !entry.Type().IsRegular() || skip(name):
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if t.bytesLeft -= info.Size(); t.bytesLeft < 0 {
			return errUnpackedTooLarge
		}
		if t.entries++; t.entries > maxEntries {
			return fmt.Errorf("the folder exceeds the limit of %d files", maxEntries)
		}
		t.files[name], err = fs.ReadFile(folder, name)
		return err
	})
	if err != nil {
		return nil, err
	}
	return newFiles(t), nil
}

// Charts returns the charts among the files: folders with a Chart.yaml, and
// .tgz archives. Those within another chart are its dependencies, and are left out.
func (f *Files) Charts() ([]*Chart, error) {
	var places []string
	for _, file := range f.files {
		if path.Base(file.Path) == "Chart.yaml" {
			places = append(places, path.Dir(file.Path))
		} else if strings.HasSuffix(file.Path, ".tgz") {
			places = append(places, file.Path)
		}
	}
	var charts []*Chart
	for _, place := range places {
		if slices.ContainsFunc(places, func(outer string) bool {
			return outer != place && (outer == "." || strings.HasPrefix(place, outer+"/"))
		}) {
			continue
		}
		chart, err := f.Chart(place)
		if err != nil {
			return nil, err
		}
		charts = append(charts, chart)
	}
	return charts, nil
}

// PickChart returns the version that a repository holding just these charts would serve, or nil if none has that name.
func PickChart(charts []*Chart, name, version string) (*Chart, error) {
	named := slices.DeleteFunc(slices.Clone(charts), func(c *Chart) bool { return c.Name != name })
	if len(named) == 0 {
		return nil, nil
	}
	versions := make([]string, len(named))
	for i, chart := range named {
		versions[i] = chart.Version
	}
	picked, err := pickVersion(version, versions)
	if err != nil {
		return nil, err
	}
	return named[picked], nil
}
