package join

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/version"
)

const (
	// DefaultInvitationDuration is how long a manifest or a join URL can be used.
	DefaultInvitationDuration = 24 * time.Hour
	// DefaultTimeout is how long registering waits for the hub.
	DefaultTimeout = time.Minute

	// URLPath precedes NAMESPACE/NAME/TOKEN in a join URL.
	URLPath = "/v1/join/"
	// URLLabel is on the Secret of an invitation that is handed out by URL.
	URLLabel = "pennant.dev/join-url"
)

// PullOptions adjusts Pull and PullURL. The zero value is ready to use.
type PullOptions struct {
	// Image is the agent's image. It defaults to DefaultImage.
	Image string
	// Namespace is the agent's, in its cluster. It defaults to pennant-system.
	Namespace string
	// Server is the hub's address as the agent reaches it. It defaults to the caller's.
	Server string
	// TokenDuration defaults to DefaultInvitationDuration. The API server may grant less.
	TokenDuration time.Duration
	// Timeout defaults to DefaultTimeout.
	Timeout time.Duration
	// Notes receives what a person should know, such as when the token expires.
	Notes io.Writer
}

// DefaultImage is the agent image of this version.
func DefaultImage() string {
	// A tag cannot hold the plus sign of a version's build metadata.
	return "pennant-agent:" + strings.ReplaceAll(version.String(), "+", "_")
}

// invited is a pull cluster whose objects the hub has provided.
type invited struct {
	cluster    *libv1.SveltosCluster
	agent      credential.Installation
	invitation *credential.Stored[credential.Invitation]
}

// Pull registers a cluster whose agent dials the hub, and returns the manifest that
// installs this agent. It voids any earlier manifest or URL that is still unused. config
// is the one behind hub; its address and certificate authority are passed on, its credentials never.
func Pull(ctx context.Context, hub client.Client, config *rest.Config, r Registration, options PullOptions) ([]byte, error) {
	guest, err := invite(ctx, hub, config, r, options)
	if err != nil {
		return nil, err
	}
	invitation := guest.invitation
	if err := invitation.Replace(ctx, hub); err != nil {
		return nil, err
	}
	token, life, err := invitation.Mint(ctx, hub, credential.Exchange(r.Name), options.life())
	if err != nil {
		return nil, err
	}
	invitation.Value.Bootstrap, invitation.Value.Expires = credential.Hash(token), time.Now().Add(life)
	if err := invitation.Update(ctx, hub); err != nil {
		return nil, err
	}
	note(options.Notes, "The manifest admits one agent. Its token expires at %s.", timestamp(invitation.Value.Expires))
	return Manifest(r.key(), guest.agent, token)
}

// PullURL is Pull, but returns a URL from which the hub serves the manifest once.
func PullURL(ctx context.Context, hub client.Client, config *rest.Config, r Registration, options PullOptions) (string, error) {
	guest, err := invite(ctx, hub, config, r, options)
	if err != nil {
		return "", err
	}
	token, invitation := rand.Text(), guest.invitation
	invitation.Value.Link = &credential.Link{Token: credential.Hash(token), Agent: guest.agent}
	invitation.Secret.Labels[URLLabel] = "true"
	if err := invitation.Replace(ctx, hub); err != nil {
		return "", err
	}
	endpoint, err := awaitEndpoint(ctx, hub, guest, cmp.Or(options.Timeout, DefaultTimeout))
	if err != nil {
		return "", errors.Join(err, invitation.Delete(context.WithoutCancel(ctx), hub))
	}
	note(options.Notes, "The URL can be fetched once. It expires at %s.", timestamp(invitation.Value.Expires))
	return url.JoinPath(endpoint, URLPath, r.Namespace, r.Name, token)
}

func (o PullOptions) life() time.Duration { return cmp.Or(o.TokenDuration, DefaultInvitationDuration) }

// invite registers the cluster, and prepares an invitation without storing it.
func invite(ctx context.Context, hub client.Client, config *rest.Config, r Registration, options PullOptions) (*invited, error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	if r.key() == names.Management() {
		return nil, fmt.Errorf("%s is the hub's own cluster, which needs no agent; choose another name", r.key())
	}
	if err := checkLife(options.life()); err != nil {
		return nil, err
	}
	guest := &invited{agent: credential.Installation{
		Namespace: cmp.Or(options.Namespace, names.SystemNamespace), Image: cmp.Or(options.Image, DefaultImage()),
	}}
	if err := checkInstallation(guest.agent); err != nil {
		return nil, err
	}
	endpoint, err := endpointOf(config, "the hub", options.Server)
	if err != nil {
		return nil, err
	}
	if guest.agent.Kubeconfig, err = encodeKubeconfig("hub", endpoint, ""); err != nil {
		return nil, err
	}
	if _, err := r.prepare(ctx, hub, true); err != nil {
		return nil, err
	}
	if guest.cluster, err = r.store(ctx, hub, func(cluster *libv1.SveltosCluster) { cluster.Spec.PullMode = true }); err != nil {
		return nil, err
	}
	if err := awaitAccount(ctx, hub, guest.cluster, cmp.Or(options.Timeout, DefaultTimeout)); err != nil {
		return nil, err
	}
	if loopback(endpoint.Server) {
		note(options.Notes, "Warning: the agent will dial %s, which a Pod cannot reach. Give another address with --server.", endpoint.Server)
	}
	guest.invitation = credential.New(guest.cluster, credential.InvitationName(r.Name), credential.InvitationSecret,
		&credential.Invitation{Expires: time.Now().Add(options.life())})
	return guest, nil
}

func checkLife(life time.Duration) error {
	const longest = 10 * 365 * 24 * time.Hour
	if life < credential.ShortestLife || life > longest {
		return fmt.Errorf("a token must last at least %s and at most ten years, not %s", credential.ShortestLife, life)
	}
	return nil
}

// endpointOf says where somebody else finds the server of config, and how they recognise it.
func endpointOf(config *rest.Config, whose, override string) (*clientcmdapi.Cluster, error) {
	trust := &rest.Config{TLSClientConfig: rest.TLSClientConfig{CAData: config.CAData, CAFile: config.CAFile}}
	if err := rest.LoadTLSFiles(trust); err != nil {
		return nil, fmt.Errorf("reading %s's certificate authority: %w", whose, err)
	}
	endpoint := &clientcmdapi.Cluster{CertificateAuthorityData: trust.CAData, InsecureSkipTLSVerify: config.Insecure}
	if override == "" {
		endpoint.TLSServerName = config.ServerName
	}
	endpoint.Server = cmp.Or(override, config.Host)
	return endpoint, checkServer(whose+"'s address", endpoint.Server)
}

// awaitAccount waits for the hub to create the exchange account for this very
// registration, and not an earlier one of the same name.
func awaitAccount(ctx context.Context, hub client.Client, cluster *libv1.SveltosCluster, timeout time.Duration) error {
	key := types.NamespacedName{Namespace: cluster.Namespace, Name: credential.Exchange(cluster.Name)}
	found, err := await(ctx, timeout, func(ctx context.Context) (bool, error) {
		account := &corev1.ServiceAccount{}
		err := hub.Get(ctx, key, account)
		return err == nil && metav1.IsControlledBy(account, cluster), client.IgnoreNotFound(err)
	})
	if err != nil {
		return fmt.Errorf("waiting for ServiceAccount %s: %w", key, err)
	}
	if !found {
		return fmt.Errorf("SveltosCluster %s is registered, but the hub did not create ServiceAccount %s within %s; "+
			"check that pennant-hub is running, then register again", client.ObjectKeyFromObject(cluster), key, timeout)
	}
	return nil
}

// awaitEndpoint waits for the hub to say where it serves the invitation.
func awaitEndpoint(ctx context.Context, hub client.Client, guest *invited, timeout time.Duration) (string, error) {
	var endpoint *string
	answered, err := await(ctx, timeout, func(ctx context.Context) (bool, error) {
		stored, err := credential.ReadInvitation(ctx, hub, guest.cluster)
		if err != nil {
			return false, err
		}
		if stored == nil || stored.Secret.UID != guest.invitation.Secret.UID || stored.Value.Link == nil {
			return false, errors.New("somebody else has registered or deregistered the cluster meanwhile")
		}
		endpoint = stored.Value.Link.Endpoint
		return endpoint != nil, nil
	})
	switch key := client.ObjectKeyFromObject(guest.cluster); {
	case err != nil:
		return "", err
	case !answered:
		return "", fmt.Errorf("SveltosCluster %s is registered, but the hub did not answer within %s; "+
			"check that pennant-hub is running, then register again", key, timeout)
	case *endpoint == "":
		return "", fmt.Errorf("SveltosCluster %s is registered, but the hub has no join endpoint; "+
			"start pennant-hub with --join-bind-address, or leave out --url to print the manifest", key)
	}
	return *endpoint, nil
}

func encodeKubeconfig(name string, endpoint *clientcmdapi.Cluster, token string) ([]byte, error) {
	text, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: endpoint},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"pennant": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: "pennant"}},
		CurrentContext: name,
	})
	if err != nil {
		return nil, fmt.Errorf("encoding the kubeconfig: %w", err)
	}
	return text, nil
}

func note(out io.Writer, format string, args ...any) {
	if out != nil {
		_, _ = fmt.Fprintf(out, format+"\n", args...)
	}
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
