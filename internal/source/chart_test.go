package source

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/sandbox/chartrepo"
)

func bothKinds(t *testing.T, versions []string, test func(t *testing.T, repo *chartrepo.Repository, url string)) {
	t.Parallel()
	for name, url := range map[string]func(*chartrepo.Repository) string{
		"http": (*chartrepo.Repository).URL, "oci": (*chartrepo.Repository).OCIURL,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := newRepository(t, versions...)
			test(t, repo, url(repo))
		})
	}
}

func TestVersionsAndRangesResolve(t *testing.T) {
	versions := []string{"1.2.0", "1.10.0", "v2.0.0", "2.1.0+a", "2.1.0+b", "3.9.0", "4.0.0-rc.1"}
	bothKinds(t, versions, func(t *testing.T, _ *chartrepo.Repository, url string) {
		cache := newCache(t)
		for wanted, want := range map[string]string{
			"1.2.0": "1.2.0", "v3.9.0": "3.9.0", "2.0.0": "v2.0.0", "2.1.0+a": "2.1.0+a", "v2.1.0+a": "2.1.0+a", "2.1.0": "2.1.0+b",
			"": "3.9.0", "~1": "1.10.0", "1.2": "1.2.0", ">=1.0.0 <1.5.0": "1.2.0", ">=0.0.0-0": "4.0.0-rc.1",
		} {
			chart := cache.chart(ChartRequest{RepositoryURL: url + "/", Name: "web", Version: wanted})
			if chart.Name != "web" || chart.Version != want || chart.Digest != digest.Bytes(must(web(want).Archive())) {
				t.Errorf("%q gave %s %s, want %s", wanted, chart.Name, chart.Version, want)
			}
		}
		cache.expect(ChartRequest{RepositoryURL: url, Name: "web", Version: "9.0.0"}, "the highest is 4.0.0-rc.1")
		cache.expect(ChartRequest{RepositoryURL: url, Name: "web", Version: "latest"}, "neither a version nor a range")
		cache.expect(ChartRequest{RepositoryURL: url, Name: "absent"}, "repository "+url)
	})
}

func TestVersionsPublishedLaterAreFound(t *testing.T) {
	bothKinds(t, []string{"1.0.0"}, func(t *testing.T, repo *chartrepo.Repository, url string) {
		cache := newCache(t)
		ranged := ChartRequest{RepositoryURL: url, Name: "web", Version: "~1", Interval: time.Second}
		cache.untilVersion(ranged, "1.0.0")

		check(t, repo.Publish(web("1.1.0")))
		cache.chart(ChartRequest{RepositoryURL: url, Name: "web", Version: "1.1.0"})
		cache.untilVersion(ranged, "1.1.0")

		early := ChartRequest{RepositoryURL: url, Name: "web", Version: "2.0.0"}
		cache.expect(early, "no version matches")
		check(t, repo.Publish(web("2.0.0")))
		cache.untilVersion(early, "2.0.0")
	})
}

func TestIndexAndArchiveAreFetchedAndHeldOnce(t *testing.T) {
	t.Parallel()
	repo, cache := newRepository(t, "1.0.0"), newCache(t)
	requests := []ChartRequest{{RepositoryURL: repo.OCIURL(), Name: "web"}}
	for _, version := range []string{"1.0.0", "v1.0.0", "~1", ""} {
		requests = append(requests, ChartRequest{RepositoryURL: repo.URL(), Name: "web", Version: version})
	}
	for _, request := range requests[:4] {
		_, _ = cache.Chart(request)
	}
	for _, request := range requests {
		if cache.chart(request) != cache.chart(requests[0]) {
			t.Errorf("version %q holds its own copy", request.Version)
		}
	}
	if indexes, archives := repo.Requests("index.yaml"), repo.Requests("web-1.0.0.tgz"); indexes != 1 || archives != 1 {
		t.Errorf("the index was fetched %d times and the archive %d times", indexes, archives)
	}
}

func TestOnlyMovingSelectorsAreRefreshed(t *testing.T) {
	cache := newCache(t)
	for want, requests := range map[time.Duration][]ChartRequest{
		0:               {{Version: "v1.0.0"}, {Version: "1.0.0-rc.1+a", Interval: time.Hour}, {Digest: "sha256:0", Tag: "a"}},
		defaultInterval: {{}, {Version: "1.0"}, {Tag: "1.0.0"}},
		minInterval:     {{Interval: 1}},
	} {
		for _, request := range requests {
			if got := cache.chartJob(request).interval; got != want {
				t.Errorf("%+v is refreshed every %s", request, got)
			}
		}
	}
}

func TestTagAndDigestSelectAManifest(t *testing.T) {
	t.Parallel()
	repo, cache := newRepository(t, "1.0.0+a", "2.0.0"), newCache(t)
	digest := must(openRegistry(t, repo, "web").Resolve(t.Context(), "1.0.0_a")).Digest.String()
	for _, request := range []ChartRequest{{Tag: "1.0.0_a"}, {Digest: digest, Tag: "2.0.0"}} {
		request.RepositoryURL, request.Name = repo.OCIURL(), "web"
		if got := cache.chart(request).Version; got != "1.0.0+a" {
			t.Errorf("got %s", got)
		}
		request.RepositoryURL = repo.URL()
		cache.expect(request, "only in an OCI registry")
	}
}

func indexFor(url, digest string) []byte {
	return fmt.Appendf(nil, "apiVersion: v1\nentries:\n  web:\n  - version: 1.0.0\n    digest: %q\n    urls: [%q]\n", digest, url)
}

func TestIndexEntriesAreFollowedAndChecked(t *testing.T) {
	t.Parallel()
	repo, cache := newRepository(t, "1.0.0"), newCache(t)
	packed := must(web("1.0.0").Archive())
	absolute := repo.Serve("files/web.tgz", packed)
	repo.Serve("files/page.tgz", []byte("<html>"))
	for name, tc := range map[string]struct {
		index []byte
		want  string
	}{
		"relative":     {indexFor("../files/web.tgz", digest.Bytes(packed)), ""},
		"absolute":     {indexFor(absolute, "sha256:"+digest.Bytes(packed)), ""},
		"gzipped":      {gzipped(indexFor(absolute, "")), ""},
		"in-registry":  {indexFor(repo.OCIURL()+"/web:1.0.0", ""), ""},
		"wrong-digest": {indexFor(absolute, digest.Bytes(nil)), "does not have the digest"},
		"gone":         {indexFor("gone.tgz?token="+password, ""), "gone.tgz: the server answered 404"},
		"not-a-chart":  {indexFor("../files/page.tgz", ""), "not a gzipped archive"},
		"login-page":   {[]byte("<html>" + password), "not a Helm repository index"},
		"no-url":       {[]byte("entries: {web: [{version: 1.0.0}]}"), "no URL"},
	} {
		url := strings.TrimSuffix(repo.Serve(name+"/index.yaml", tc.index), "/index.yaml")
		cache.expect(ChartRequest{RepositoryURL: url, Name: "web"}, tc.want)
	}
}

func TestUnchangedIndexIsNotDownloadedAgain(t *testing.T) {
	t.Parallel()
	url := newRepository(t).Serve("web.tgz", must(web("1.0.0").Archive()))
	var downloads, revalidations atomic.Int32
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("If-None-Match") == "" {
			downloads.Add(1)
		} else {
			revalidations.Add(1)
		}
		w.Header().Set("ETag", `"1"`)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(indexFor(url, "")))
	})
	cache := newCache(t)
	cache.chart(ChartRequest{RepositoryURL: server.URL, Name: "web"})
	cache.expect(ChartRequest{RepositoryURL: server.URL, Name: "web", Version: "2.0.0"}, "the highest is 1.0.0")
	if downloads.Load() != 1 || revalidations.Load() == 0 {
		t.Errorf("%d downloads and %d revalidations", downloads.Load(), revalidations.Load())
	}
}

func TestIndexLayoutsGiveTheSameEntries(t *testing.T) {
	want := index{"a": {{Version: "1.10", URLs: []string{"u"}}}, "b": {{Version: "2", URLs: []string{"u"}}}}
	const helm = "apiVersion: v1\nentries:\n  a:\n  - notes: |\n      x:\n\n    version: 1.10\n    urls:\n    - u\n# c\n  b:\n  - {version: 2, urls: [u]}\ngenerated: now\n"
	if _, ok := parseIndexByChart([]byte(helm)); !ok {
		t.Error("Helm's own layout is not read chart by chart")
	}
	for _, text := range []string{
		helm,
		strings.ReplaceAll(helm, "\n", "\r\n"),
		"apiVersion: v1\nentries:\n  a:\n    - {version: 1.10, urls: &u [u]}\n  b:\n    - {version: 2, urls: *u}\n",
		`{"entries": {"a": [{"version": "1.10", "urls": ["u"]}], "b": [{"version": "2", "urls": ["u"]}]}}`,
	} {
		got, err := parseIndex([]byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Error(text, err, diff)
		}
	}
}

func TestBrokenChartsNameTheFile(t *testing.T) {
	const metadata = "apiVersion: v2\nname: web\nversion: 1.0.0\n"
	for want, files := range map[string]map[string]string{
		"Chart.yaml file is missing":  {"web/values.yaml": ""},
		"cannot load Chart.yaml":      {"web/Chart.yaml": "name: [web"},
		"file Chart.yaml: validation": {"web/Chart.yaml": "name: web"},
		"values.yaml":                 {"web/Chart.yaml": metadata, "web/values.yaml": "a: b: c"},
		"values.schema.json":          {"web/Chart.yaml": metadata, "web/values.schema.json": "{"},
		`depends on "db"`:             {"web/Chart.yaml": metadata + "dependencies: [{name: db}]"},
		"subchart db":                 {"web/Chart.yaml": metadata, "web/charts/db/values.yaml": ""},
	} {
		_, err := newChart(gzipped(tarOf(files)))
		expectError(t, err, want)
	}
}

func TestPackedSubchartsShareOneSizeLimit(t *testing.T) {
	subchart := string(gzipped(tarOf(map[string]string{"db/big": strings.Repeat("0", 6000)})))
	bytesLeft := 10_000
	_, err := chartFiles(gzipped(tarOf(map[string]string{"web/charts/a.tgz": subchart, "web/charts/b.tgz": subchart})), &bytesLeft, 0)
	expectError(t, err, "charts/b.tgz: the chart exceeds the size limit")
}
