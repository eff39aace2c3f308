package servers

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

const (
	loopback     = "127.0.0.1"
	portAttempts = 5
	startTimeout = 3 * time.Minute
	pollInterval = 50 * time.Millisecond
)

var errPortTaken = errors.New("another process took the port")

// Cluster is one running API server.
type Cluster struct {
	Name string
	// Config is an administrator's, without client-side rate limits.
	Config *rest.Config
	// Kubeconfig is the path of a self-contained file with the same access.
	Kubeconfig string

	dir     string
	port    string
	process *process
	typed   *kubernetes.Clientset
	dynamic *dynamic.DynamicClient
}

// Stop ends the API server ahead of its Plane, as an outage would. Plane.Restart brings it back.
func (c *Cluster) Stop() { c.process.kill() }

func startCluster(ctx context.Context, binary, etcdURL, root, name string) (*Cluster, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()

	dir := filepath.Join(root, name+".apiserver")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	admin, err := writeCredentials(dir)
	if err != nil {
		return nil, fmt.Errorf("making credentials: %w", err)
	}
	c := &Cluster{Name: name, Kubeconfig: filepath.Join(root, name+".kubeconfig"), dir: dir}
	for range portAttempts {
		if c.port, err = freePort(ctx); err != nil {
			return nil, err
		}
		if err = c.connect("https://"+net.JoinHostPort(loopback, c.port), admin); err != nil {
			return nil, err
		}
		if err = c.launch(ctx, binary, etcdURL); !errors.Is(err, errPortTaken) {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// launch makes one attempt on one port. A port can only be picked, not handed
// over, so another process may take it before the server binds it.
func (c *Cluster) launch(ctx context.Context, binary, etcdURL string) error {
	cmd := exec.CommandContext(context.WithoutCancel(ctx), binary, apiServerFlags(c.Name, c.dir, etcdURL, c.port)...)
	// Much of the start is spent collecting garbage.
	cmd.Env = append(os.Environ(), "GOGC=300")
	started, err := startProcess(cmd, filepath.Join(c.dir, "log"))
	if err != nil {
		return err
	}
	c.process = started
	if err = c.waitReady(ctx); err == nil {
		return nil
	}
	c.process.kill()
	tail := c.process.logTail()
	if strings.Contains(tail, "failed to listen on") {
		err = errPortTaken
	}
	return fmt.Errorf("%w; the log of %s ends:\n%s", err, binary, tail)
}

func (c *Cluster) connect(server string, admin credentials) (err error) {
	c.Config = &rest.Config{
		Host:            server,
		BearerToken:     admin.token,
		TLSClientConfig: rest.TLSClientConfig{CAData: admin.cert},
		QPS:             -1,
	}
	own := rest.CopyConfig(c.Config)
	own.WarningHandler = rest.NoWarnings{}
	if c.typed, err = kubernetes.NewForConfig(own); err != nil {
		return err
	}
	if c.dynamic, err = dynamic.NewForConfig(own); err != nil {
		return err
	}
	return admin.writeKubeconfig(c.Kubeconfig, c.Name, server)
}

func apiServerFlags(name, dir, etcdURL, port string) []string {
	key := filepath.Join(dir, keyFile)
	return []string{
		"--etcd-servers=" + etcdURL,
		"--etcd-prefix=/" + name,
		"--bind-address=" + loopback,
		"--advertise-address=" + loopback,
		"--secure-port=" + port,
		"--tls-cert-file=" + filepath.Join(dir, certFile),
		"--tls-private-key-file=" + key,
		"--token-auth-file=" + filepath.Join(dir, tokensFile),
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://" + name + ".sandbox.invalid",
		"--service-account-key-file=" + key,
		"--service-account-signing-key-file=" + key,
		"--service-cluster-ip-range=10.96.0.0/16",
		"--allow-privileged",
		// Endpoints may not hold a loopback address.
		"--endpoint-reconciler-type=none",
		// Nothing creates the default ServiceAccount that this plugin demands for a Pod.
		"--disable-admission-plugins=ServiceAccount",
		// The rest saves work at start and at rest.
		"--enable-priority-and-fairness=false",
		"--max-requests-inflight=0",
		"--max-mutating-requests-inflight=0",
		"--etcd-db-metric-poll-interval=0",
		"--profiling=false",
	}
}

func (c *Cluster) waitReady(ctx context.Context) error {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		err := c.probe(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ticker.C:
		case <-c.process.done:
			return errors.New("the API server exited")
		case <-ctx.Done():
			return fmt.Errorf("%w (last probe: %w)", context.Cause(ctx), err)
		}
	}
}

// probe also asks for the objects that the server creates by itself just after
// it reports ready, so that they exist and do not count as a test's writes.
func (c *Cluster) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for _, path := range []string{"/readyz", "/api/v1/namespaces/default/services/kubernetes", "/api/v1/namespaces/kube-node-lease"} {
		if err := c.typed.RESTClient().Get().AbsPath(path).MaxRetries(0).Do(ctx).Error(); err != nil {
			return err
		}
	}
	return nil
}

func freePort(ctx context.Context) (string, error) {
	var config net.ListenConfig
	listener, err := config.Listen(ctx, "tcp", loopback+":0")
	if err != nil {
		return "", fmt.Errorf("picking a port: %w", err)
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}
