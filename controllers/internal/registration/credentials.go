package registration

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/kubeconfig"
)

// credentials is how the hub reaches a push cluster. Every kubeconfig that the
// hub takes from a Secret is read here.
type credentials struct {
	secret *corev1.Secret
	key    string
	// given is the kubeconfig under that key, and inUse the same with the cluster's annotations and its renewed token.
	given, inUse *clientcmdapi.Config
	kept         keptToken
	// renewed is true if inUse has the kept token.
	renewed bool

	annotations     map[string]string
	allowHostAccess bool
}

func readCredentials(cluster *libv1.SveltosCluster, secret *corev1.Secret, kept keptToken, allowHostAccess bool) (*credentials, error) {
	c := &credentials{secret: secret, kept: kept, annotations: cluster.Annotations, allowHostAccess: allowHostAccess}
	named := cluster.Spec.KubeconfigKeyName
	if option := cluster.Spec.TokenRequestRenewalOption; option != nil && named == renewalKey(option) && len(secret.Data[named]) == 0 {
		// Whoever writes the Secret has dropped the key that the hub added.
		named = ""
	}
	var err error
	if c.key, err = kubeconfigKey(secret.Data, named); err != nil {
		return nil, err
	}
	if c.given, err = c.parse(c.key); err != nil {
		return nil, fmt.Errorf("key %s: %w", c.key, err)
	}
	c.inUse = c.given.DeepCopy()
	if c.renewed = kept.succeeds(c.digest(), kubeconfig.User(c.given).Token); c.renewed {
		c.inUse = kubeconfig.WithToken(c.given, kept.token)
	}
	return c, kubeconfig.Redirect(c.inUse, c.annotations)
}

// kubeconfigKey picks the same key every time, also where the cluster names none.
func kubeconfigKey(data map[string][]byte, named string) (string, error) {
	if named != "" {
		if len(data[named]) == 0 {
			return "", fmt.Errorf("key %s is missing or empty", named)
		}
		return named, nil
	}
	// Cluster API uses the key "value" and vcluster "config", beside others.
	for _, key := range append([]string{kubeconfig.SecretKey, "value", "config"}, slices.Sorted(maps.Keys(data))...) {
		if len(data[key]) > 0 {
			return key, nil
		}
	}
	return "", errors.New("it is empty")
}

func (c *credentials) parse(key string) (*clientcmdapi.Config, error) {
	config, err := kubeconfig.Parse(c.secret.Data[key])
	if err != nil {
		return nil, err
	}
	if fields := kubeconfig.HostAccess(config); len(fields) > 0 && !c.allowHostAccess {
		return nil, fmt.Errorf("%s would run a program or read a file on the hub; embed the credentials instead", strings.Join(fields, ", "))
	}
	return config, nil
}

// digest identifies the kubeconfig as it is given.
func (c *credentials) digest() string { return digest.Bytes(c.secret.Data[c.key]) }

func (c *credentials) token() string { return kubeconfig.User(c.inUse).Token }

// identity is equal for kubeconfigs that reach the same server as the same user, be it with another token.
func (c *credentials) identity() string {
	user, claims := *kubeconfig.User(c.inUse), kubeconfig.ClaimsOf(c.token())
	if claims.Subject != "" {
		user.Token = ""
	}
	return digest.Of(kubeconfig.Cluster(c.inUse), user, claims.Issuer, claims.Subject, claims.Kubernetes)
}

// spares returns the Secret's other ways into the same server, for when the token in use is no longer accepted.
func (c *credentials) spares() (spares []*clientcmdapi.Config) {
	for _, key := range slices.Sorted(maps.Keys(c.secret.Data)) {
		spare, err := c.parse(key)
		if err == nil && kubeconfig.Cluster(spare).Server == kubeconfig.Cluster(c.given).Server && kubeconfig.Redirect(spare, c.annotations) == nil {
			spares = append(spares, spare)
		}
	}
	return spares
}
