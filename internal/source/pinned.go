package source

import (
	"archive/tar"
	"bytes"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
)

// Tar returns the files as an archive, and the name of the one that is a
// manifest only because it was served alone. Untar makes equal Files of the two.
func (f *Files) Tar() (archive []byte, single string, err error) {
	var packed bytes.Buffer
	packer := tar.NewWriter(&packed)
	for _, folder := range slices.Sorted(maps.Keys(f.folders)) {
		err = errors.Join(err, packer.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: folder + "/"}))
	}
	for _, file := range f.files {
		headerErr := packer.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: file.Path, Size: int64(len(file.Data))})
		_, dataErr := packer.Write(file.Data)
		err = errors.Join(err, headerErr, dataErr)
	}
	for _, file := range f.manifests {
		if !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file.Path))) {
			single = file.Path
		}
	}
	err = errors.Join(err, packer.Close())
	return packed.Bytes(), single, err
}

// Untar reads what Tar returned.
func Untar(archive []byte, single string) (*Files, error) {
	t := newTree()
	t.single = single
	content, err := t.open(archive)
	if err == nil {
		err = t.addArchive(content)
	}
	if err != nil {
		return nil, err
	}
	return newFiles(t), nil
}
