// Package stories runs the folders under examples/ as their READMEs describe,
// with stand-in charts. Flux is a parameter, so that the same steps serve with
// a test in Flux's part and with the real controllers.
package stories

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/sandbox/chartrepo"
)

// Root is the folder of the examples, as seen from a package under test/.
const Root = "../../examples"

// Flux is Flux in the management cluster. Its objects are in flux-system.
type Flux interface {
	// Install makes sure that it runs, and that its CRDs are served.
	Install(w *harness.World)
	// GitURL is the server that holds <name>.git for each GitRepository.
	GitURL() string
	// Push makes files the content of a GitRepository, once that exists.
	Push(w *harness.World, name string, files map[string]string)
	// Deploy returns when a HelmRelease has become that revision of a release in c.
	Deploy(w *harness.World, helmRelease string, c *harness.Cluster, release string, revision int)
	// Remove returns when a deleted HelmRelease and its release in c are gone.
	Remove(w *harness.World, helmRelease string, c *harness.Cluster, release string)
}

// example is one folder, with its addresses pointed at loopback.
type example struct {
	files map[string]string
	// repository holds the files that belong in Git.
	repository map[string]string
}

func load(t *testing.T, w *harness.World, name, gitURL string) example {
	t.Helper()
	addresses := strings.NewReplacer(
		"https://git.example.com", gitURL,
		"https://charts.example.com", w.Fleet.Charts.URL(),
		"oci://registry.example.com/charts", w.Fleet.Charts.OCIURL(),
	)
	host := regexp.MustCompile(`://([^/:\s]+)`)
	e := example{files: map[string]string{}, repository: map[string]string{}}
	folder := os.DirFS(Root + "/" + name)
	w.Must(fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path == "README.md" {
			return err
		}
		data, err := fs.ReadFile(folder, path)
		text := addresses.Replace(string(data))
		for _, match := range host.FindAllStringSubmatch(text, -1) {
			if match[1] != "127.0.0.1" {
				t.Fatalf("%s/%s names %s, for which there is no stand-in", name, path, match[1])
			}
		}
		if inside, found := strings.CutPrefix(path, "repository/"); found {
			e.repository[inside] = text
		} else {
			e.files[path] = text
		}
		return err
	}))
	return e
}

// edit ends the test if an example no longer holds the text to replace.
func edit(t *testing.T, text, from, to string) string {
	t.Helper()
	if !strings.Contains(text, from) {
		t.Fatalf("%q is missing from:\n%s", from, text)
	}
	return strings.ReplaceAll(text, from, to)
}

// publish offers a chart whose only template is content.
func publish(w *harness.World, name, version, content string) {
	w.Must(w.Fleet.Charts.Publish(chartrepo.Chart{Name: name, Version: version, Files: map[string]string{"templates/all.yaml": content}}))
}
