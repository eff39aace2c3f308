package identity

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/kubeconfig"
	"github.com/pennant-fleet/pennant/internal/names"
)

// settings is what the manifest tells the agent. The agent never writes that Secret.
type settings struct {
	cluster    types.NamespacedName
	kubeconfig []byte
	hub        *rest.Config
	bootstrap  string
}

func readSettings(ctx context.Context, secrets corev1client.SecretInterface, namespace string) (settings, error) {
	fail := func(err error) (settings, error) {
		return settings{}, fmt.Errorf("the hub's credentials in Secret %s/%s, which 'pennant register --pull' prints: %w", namespace, names.HubCredentials, err)
	}
	secret, err := secrets.Get(ctx, names.HubCredentials, metav1.GetOptions{})
	if err != nil {
		return fail(err)
	}
	for _, key := range []string{names.HubCredentialsKubeconfig, names.HubCredentialsNamespaceKey, names.HubCredentialsNameKey} {
		if len(secret.Data[key]) == 0 {
			return fail(fmt.Errorf("key %s is missing or empty", key))
		}
	}
	found := settingsOf(secret)
	parsed, err := kubeconfig.Parse(found.kubeconfig)
	if err == nil {
		found.hub, err = kubeconfig.RESTConfig(parsed)
	}
	if err != nil {
		return fail(fmt.Errorf("key %s: %w", names.HubCredentialsKubeconfig, err))
	}
	return found, nil
}

func settingsOf(secret *corev1.Secret) settings {
	return settings{
		cluster: types.NamespacedName{
			Namespace: string(secret.Data[names.HubCredentialsNamespaceKey]), Name: string(secret.Data[names.HubCredentialsNameKey]),
		},
		kubeconfig: secret.Data[names.HubCredentialsKubeconfig],
		bootstrap:  string(bytes.TrimSpace(secret.Data[credential.BootstrapKey])),
	}
}

// offered returns the manifest's bootstrap token. It looks again, so that a new
// one mends a locked-out agent without a restart. Any other change needs one.
func (k *Keeper) offered(ctx context.Context) string {
	secret, err := k.secrets.Get(ctx, names.HubCredentials, metav1.GetOptions{})
	if err != nil {
		return k.settings.bootstrap
	}
	now := settingsOf(secret)
	if now.bootstrap == "" || now.cluster != k.settings.cluster || !bytes.Equal(now.kubeconfig, k.settings.kubeconfig) {
		return k.settings.bootstrap
	}
	return now.bootstrap
}

// load reads the stored identity. One that was deleted or damaged is restored from memory.
func (k *Keeper) load(ctx context.Context) error {
	var identity *credential.Identity
	secret, err := k.secrets.Get(ctx, credential.IdentityName, metav1.GetOptions{})
	if err == nil {
		identity, err = credential.Decode[credential.Identity](secret.Data)
	}
	switch {
	case err == nil && identity.Cluster == k.Cluster().String():
		k.adopt(*identity, secret.ResourceVersion)
		return nil
	case apierrors.IsNotFound(err):
		k.version = ""
	case err == nil, errors.Is(err, credential.ErrDamaged):
		k.version = secret.ResourceVersion
	default:
		return fmt.Errorf("reading Secret %s: %w", credential.IdentityName, err)
	}
	if k.identity.Current == nil {
		k.identity.Pending = nil
		return nil
	}
	return k.store(ctx, k.identity.Current, k.identity.Pending)
}

// store fails if the Secret has changed since it was read, so that two Pods that overlap cannot lose a key.
func (k *Keeper) store(ctx context.Context, current *credential.Holding, pending *credential.Trade) (err error) {
	identity := credential.Identity{Cluster: k.Cluster().String(), Current: current, Pending: pending}
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: credential.IdentityName, ResourceVersion: k.version},
		Type:       credential.IdentitySecret, Data: credential.Encode(&identity),
	}
	if k.version == "" {
		secret, err = k.secrets.Create(ctx, secret, metav1.CreateOptions{FieldManager: names.FieldManager})
	} else {
		secret, err = k.secrets.Update(ctx, secret, metav1.UpdateOptions{FieldManager: names.FieldManager})
	}
	if err != nil {
		// Not wrapped: a refusal by the agent's own cluster must not pass for one by the hub.
		return errors.New("storing Secret " + credential.IdentityName + ": " + err.Error())
	}
	k.adopt(identity, secret.ResourceVersion)
	return nil
}
