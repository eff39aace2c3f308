// Package dashboard_test looks at a real fleet through 'pennant dashboard'.
package dashboard_test

import (
	"bufio"
	"bytes"
	"context"
	"html"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/pennant-fleet/pennant/internal/cli"
	"github.com/pennant-fleet/pennant/internal/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// dashboard is a run of the command.
type dashboard struct {
	t    *testing.T
	w    *harness.World
	root string
	stop func()
}

func serve(t *testing.T, w *harness.World, kubeconfig string, flags ...string) *dashboard {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	stdout, printed := io.Pipe()
	var stderr bytes.Buffer
	ended := make(chan int, 1)
	go func() {
		defer printed.Close()
		ended <- cli.Run(ctx, append([]string{"dashboard", "--listen", "127.0.0.1:0", "--kubeconfig", kubeconfig}, flags...), printed, &stderr)
	}()
	d := &dashboard{t: t, w: w, stop: sync.OnceFunc(func() {
		if cancel(); <-ended != 0 {
			t.Errorf("pennant dashboard failed: %s", &stderr)
		}
	})}
	t.Cleanup(d.stop)
	address, err := bufio.NewReader(stdout).ReadString('\n')
	w.Must(err)
	d.root = strings.TrimSuffix(address, "/\n")
	return d
}

func (d *dashboard) url(path string) string { return d.root + d.w.Expand(path) }

// get returns a page's status and source.
func (d *dashboard) get(path string) (int, string) {
	d.t.Helper()
	request, err := http.NewRequestWithContext(d.t.Context(), http.MethodGet, d.url(path), nil)
	d.w.Must(err)
	response, err := http.DefaultClient.Do(request)
	d.w.Must(err)
	defer response.Body.Close()
	source, err := io.ReadAll(response.Body)
	d.w.Must(err)
	return response.StatusCode, string(source)
}

// waitFor returns a page's source once it has that status and all of texts.
func (d *dashboard) waitFor(path string, status int, texts ...string) (source string) {
	d.t.Helper()
	tags := regexp.MustCompile(`<[^>]*>`)
	d.w.Eventually("the page "+path, func() error {
		var got int
		got, source = d.get(path)
		text := strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(source, " "))), " ")
		return d.w.Contains(http.StatusText(got)+": "+text, append(texts, http.StatusText(status)+": ")...)
	})
	return source
}

// kubeconfigWith returns a changed copy of the administrator's kubeconfig.
func kubeconfigWith(t *testing.T, w *harness.World, change func(*clientcmdapi.Context, *clientcmdapi.Cluster, *clientcmdapi.AuthInfo)) string {
	t.Helper()
	config, err := clientcmd.LoadFromFile(w.Hub.Server.Kubeconfig)
	w.Must(err)
	current := config.Contexts[config.CurrentContext]
	change(current, config.Clusters[current.Cluster], config.AuthInfos[current.AuthInfo])
	path := filepath.Join(t.TempDir(), "kubeconfig")
	w.Must(clientcmd.WriteToFile(*config, path))
	return path
}
