package source

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"helm.sh/helm/v4/pkg/chart/loader/archive"

	"github.com/pennant-fleet/pennant/internal/digest"
)

func TestUnderListsAFileOrFolder(t *testing.T) {
	files := must(Unpack(gzipped(tarOf(
		map[string]string{"./app/b": "", "app/a/c": "", "app.txt": "", "app0": "", "app/._b": "\x00\x05\x16\x07"},
		&tar.Header{Name: "empty/", Typeflag: tar.TypeDir},
	))))
	const all = "app.txt app/a/c app/b app0"
	for name, want := range map[string]string{
		"": all, "./": all, "/": all, "app": "app/a/c app/b", "/app/a/": "app/a/c", "app.txt": "app.txt", "empty": "",
	} {
		if got := paths(must(files.Under(name))); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
	for name, want := range map[string]string{"ap": "does not exist", "app/../..": "outside the source"} {
		_, err := files.Under(name)
		expectError(t, err, want)
	}
}

func TestDigestFollowsContentOnly(t *testing.T) {
	digest := func(data []byte) string { return must(Unpack(data)).Digest() }
	original := digest(tarOf(map[string]string{"a": "1"}))
	if original != digest(gzipped(tarOf(map[string]string{"./a": "1"}))) {
		t.Error("packaging changed the digest")
	}
	if original == digest(tarOf(map[string]string{"a": "2"})) || original == digest(tarOf(map[string]string{"b": "1"})) {
		t.Error("other content kept the digest")
	}
}

func TestUnsafeAndBrokenArchivesAreRefused(t *testing.T) {
	whole := gzipped(tarOf(map[string]string{"a": "1"}))
	for _, tc := range []struct {
		data []byte
		want string
	}{
		{tarOf(map[string]string{"a/../../b": ""}), "outside the source"},
		{tarOf(map[string]string{"/a": ""}), "outside the source"},
		{tarOf(nil, &tar.Header{Name: "a", Typeflag: tar.TypeSymlink, Linkname: "b"}), `"a" in the archive is a link`},
		{tarOf(nil, &tar.Header{Name: "a", Typeflag: tar.TypeLink, Linkname: "b"}), "is a link"},
		{tarOf(nil, &tar.Header{Name: "a", Size: maxUnpackedBytes + 1}), "size limit"},
		{whole[:len(whole)-4], "not a valid tar archive"},
		{[]byte("kind: A"), "not a valid tar archive"},
		{nil, "it is empty"},
	} {
		_, err := Unpack(tc.data)
		expectError(t, err, tc.want)
	}
}

func TestLimitsCoverWhatIsUnpacked(t *testing.T) {
	small := newTree()
	small.bytesLeft = 1000
	expectError(t, small.add("a.gz", gzipped(make([]byte, 1001)), true), "size limit")
	crowded := newTree()
	crowded.entries = maxEntries
	expectError(t, crowded.add("a.tar", tarOf(map[string]string{"a": ""}), true), "entries")
	_, err := readAtMost(strings.NewReader("123"), 2)
	expectError(t, err, "size limit")
}

func TestChartsInsideASource(t *testing.T) {
	packed := must(web("2.0.0").Archive())
	content := map[string]string{
		"charts/web/Chart.yaml":       "apiVersion: v2\nname: web\nversion: 1.0.0",
		"charts/web/.helmignore":      "ci/\n*.bak",
		"charts/web/ci/deep/a.yaml":   "",
		"charts/web/templates/a.bak":  "",
		"charts/web/templates/.a.swp": "",
		"charts/web/templates/a.yaml": "",
		"web-2.0.0.tgz":               string(packed),
	}
	files := must(Unpack(tarOf(content)))
	chart := must(files.Chart("./charts/web/"))
	var names []string
	for _, file := range must(archive.LoadArchiveFiles(bytes.NewReader(chart.Archive))) {
		names = append(names, file.Name)
	}
	if got := strings.Join(names, " "); got != ".helmignore Chart.yaml templates/a.yaml" || chart.Version != "1.0.0" {
		t.Errorf("packed version %s with %s", chart.Version, got)
	}
	if must(files.Chart("charts/web")) != chart {
		t.Error("the folder was packed twice")
	}
	content["README.md"] = "an unrelated commit"
	if must(must(Unpack(tarOf(content))).Chart("charts/web")).Digest != chart.Digest {
		t.Error("the same folder gave another archive")
	}
	if !bytes.Equal(must(files.Chart("web-2.0.0.tgz")).Archive, packed) {
		t.Error("the packed chart was altered")
	}
	if got := must(must(Unpack(packed)).Chart("")).Version; got != "2.0.0" {
		t.Errorf("a source that is a chart gave version %s", got)
	}
	_, err := files.Chart("charts")
	expectError(t, err, `path "charts": the folder has no Chart.yaml`)
}

func TestArtifactsAreCheckedAgainstTheirDigest(t *testing.T) {
	t.Parallel()
	packed := gzipped(tarOf(map[string]string{"a.yaml": "1"}))
	server, cache := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(packed)
	}), newCache(t)
	for digest, want := range map[string]string{
		fmt.Sprintf("sha256:%x", sha256.Sum256(packed)): "",
		fmt.Sprintf("sha384:%x", sha512.Sum384(packed)): "",
		fmt.Sprintf("sha512:%x", sha512.Sum512(packed)): "",
		"sha256:" + digest.Bytes(nil):                   "does not have the digest",
		"blake3:00":                                     `"blake3" is not supported`,
		"":                                              "no digest",
	} {
		files, err := settled(cache, cache.Artifact, ArtifactRequest{URL: server.URL + "/a.tar.gz?key=" + password, Digest: digest})
		expectError(t, err, want)
		if err == nil && paths(files.All()) != "a.yaml" {
			t.Errorf("got %s", paths(files.All()))
		}
	}
}

func TestRemoteURLsGiveTheirManifests(t *testing.T) {
	t.Parallel()
	repo, cache := newRepository(t), newCache(t)
	text := []byte("kind: A")
	bundle := tarOf(map[string]string{"README.md": "", "a.yaml": string(text), "b/c.YML": "", "d.json": ""})
	titled := func(name string) layer {
		return layer{"text/plain", text, map[string]string{ocispec.AnnotationTitle: name}}
	}
	registry := openRegistry(t, repo, "addons")
	push(t, registry, "latest", nil, layer{mediaType: "application/vnd.cncf.flux.content.v1.tar+gzip", data: gzipped(bundle)})
	push(t, registry, "one", nil, titled("install"))
	push(t, registry, "many", nil, titled("a.yaml"), titled("notes.txt"))

	const bundled, all = "a.yaml b/c.YML d.json", "README.md a.yaml b/c.YML d.json"
	for url, want := range map[string][2]string{
		repo.Serve("install", text):              {"install", "install"},
		repo.Serve("all.yaml.gz", gzipped(text)): {"all.yaml", "all.yaml"},
		repo.Serve("plain", bundle):              {bundled, all},
		repo.Serve("zipped", gzipped(bundle)):    {bundled, all},
		repo.OCIURL() + "/addons":                {bundled, all},
		repo.OCIURL() + "/addons:one":            {"install", "install"},
		repo.OCIURL() + "/addons:many":           {"a.yaml", "a.yaml notes.txt"},
	} {
		files, err := settled(cache, cache.Remote, RemoteRequest{URL: url})
		check(t, err)
		if got := [2]string{paths(files.Manifests()), paths(files.All())}; got != want || !bytes.Equal(files.Manifests()[0].Data, text) {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}

func TestRemoteURLIsReadAgain(t *testing.T) {
	t.Parallel()
	repo, cache := newRepository(t), newCache(t)
	request := RemoteRequest{URL: repo.Serve("a.yaml", []byte("old")), Interval: time.Second}
	must(settled(cache, cache.Remote, request))
	repo.Serve("a.yaml", []byte("new"))
	cache.until(request.Key(), func() bool { return string(must(cache.Remote(request)).All()[0].Data) == "new" })
}

func TestIncompleteOrOversizedDownloadsFail(t *testing.T) {
	t.Parallel()
	cache := newCache(t)
	for length, want := range map[int]string{100: "unexpected EOF", maxDownloadBytes + 1: "size limit of 128 MiB"} {
		server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(length))
			_, _ = w.Write([]byte("kind: A"))
		})
		_, err := settled(cache, cache.Remote, RemoteRequest{URL: server.URL})
		expectError(t, err, want)
	}
}
