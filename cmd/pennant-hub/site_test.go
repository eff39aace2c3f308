//go:build unix

package main

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

const chartFolder = "../../config/chart"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tool runs helm or kubectl, away from the user's own settings.
func tool(t *testing.T, name string, args ...string) (string, error) {
	t.Helper()
	path, err := servers.Tool(t.Context(), name)
	must(t, err)
	home := t.TempDir()
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Env = []string{"HOME=" + home, "KUBECONFIG=" + filepath.Join(home, "none")}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", name, args[0], err, &stderr)
	}
	return string(output), err
}

// site is an API server as its administrator sees it, with the test in the kubelet's part.
type site struct {
	*servers.Cluster
	t   *testing.T
	api client.Client
}

func newSite(t *testing.T, cluster *servers.Cluster) site {
	api, err := client.New(cluster.Config, client.Options{Scheme: scheme.New()})
	must(t, err)
	return site{cluster, t, api}
}

func (s site) run(name string, args ...string) string {
	s.t.Helper()
	output, err := tool(s.t, name, append(args, "--kubeconfig", s.Kubeconfig)...)
	must(s.t, err)
	return output
}

func (s site) apply(stream string) {
	s.t.Helper()
	must(s.t, s.Apply(s.t.Context(), stream))
}

// await reads an object until it exists and passes check, if there is one.
func (s site) await(namespace, name string, object client.Object, check func() error) {
	s.t.Helper()
	sandboxtest.Eventually(s.t, fmt.Sprintf("%T %s/%s in %s", object, namespace, name, s.Name), func() error {
		if err := s.api.Get(s.t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, object); err != nil || check == nil {
			return err
		}
		return check()
	})
}

// pod is what a kubelet would give the container of a Deployment.
type pod struct {
	args, env []string
	// config has a token of the ServiceAccount.
	config *rest.Config
}

// admit ends the test unless the namespace enforces the restricted standard and takes the Deployment's Pod.
func (s site) admit(namespace, name string) pod {
	s.t.Helper()
	ctx := s.t.Context()
	var deployment appsv1.Deployment
	s.await(namespace, name, &deployment, nil)
	spec := deployment.Spec.Template.Spec
	meta := metav1.ObjectMeta{Namespace: namespace, Name: name}
	must(s.t, s.api.Create(ctx, &corev1.Pod{ObjectMeta: meta, Spec: *spec.DeepCopy()}, client.DryRunAll))
	lax := &corev1.Pod{ObjectMeta: meta, Spec: *spec.DeepCopy()}
	lax.Spec.SecurityContext = nil
	if err := s.api.Create(ctx, lax, client.DryRunAll); err == nil || !strings.Contains(err.Error(), `"restricted:`) {
		s.t.Fatalf("namespace %s does not enforce the restricted standard: %v", namespace, err)
	}

	token := &authenticationv1.TokenRequest{}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: spec.ServiceAccountName}}
	must(s.t, s.api.SubResource("token").Create(ctx, account, token))
	p := pod{config: rest.AnonymousClientConfig(s.Config)}
	p.config.BearerToken = token.Status.Token
	mounts := s.mountSecrets(namespace, spec)
	for _, arg := range spec.Containers[0].Args {
		p.args = append(p.args, mounts.Replace(arg))
	}
	for _, variable := range spec.Containers[0].Env {
		p.env = append(p.env, variable.Name+"="+variable.Value)
	}
	return p
}

// mountSecrets writes each Secret volume to a folder, and returns what turns the container's paths into those.
func (s site) mountSecrets(namespace string, spec corev1.PodSpec) *strings.Replacer {
	var paths []string
	for _, mount := range spec.Containers[0].VolumeMounts {
		volume := spec.Volumes[slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]
		if volume.Secret == nil {
			continue
		}
		var secret corev1.Secret
		s.await(namespace, volume.Secret.SecretName, &secret, nil)
		folder := s.t.TempDir()
		for name, data := range secret.Data {
			must(s.t, os.WriteFile(filepath.Join(folder, name), data, 0o600))
		}
		paths = append(paths, mount.MountPath, folder)
	}
	return strings.NewReplacer(paths...)
}

// replica is a hub process whose requests to the API server are recorded.
type replica struct {
	*harness.Program
	mu       sync.Mutex
	requests []string
}

// start runs the hub with the Pod's arguments, and returns when it is ready. Later flags win.
func (p pod) start(t *testing.T, flags ...string) *replica {
	t.Helper()
	r := &replica{}
	server, err := url.Parse(p.config.Host)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(server)
	proxy.Transport, err = rest.TransportFor(p.config)
	must(t, err)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.ModifyResponse = func(response *http.Response) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.requests = append(r.requests, fmt.Sprintf("%s %s: %s", response.Request.Method, response.Request.URL.RequestURI(), response.Status))
		return nil
	}
	front := httptest.NewTLSServer(proxy)
	t.Cleanup(front.Close)

	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})
	must(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"pod": {Server: front.URL, CertificateAuthorityData: authority}},
		Contexts: map[string]*clientcmdapi.Context{"pod": {Cluster: "pod"}}, CurrentContext: "pod",
	}, kubeconfig))
	r.Program = harness.StartProgramWith(t, p.env, slices.Concat(p.args, flags, []string{"--kubeconfig", kubeconfig})...)
	return r
}

// made returns the requests so far that match a pattern. Each reads "GET /api/v1/...: 200 OK".
func (r *replica) made(pattern string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	wanted := regexp.MustCompile(pattern)
	return slices.DeleteFunc(slices.Clone(r.requests), func(request string) bool { return !wanted.MatchString(request) })
}
