package join

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/clusterapi"
	"github.com/pennant-fleet/pennant/internal/kubeconfig"
	"github.com/pennant-fleet/pennant/internal/names"
)

const (
	// createdByAnnotation marks what registering made, and deregistering may therefore delete.
	createdByAnnotation = "pennant.dev/created-by"
	createdByRegister   = "register"
)

// Push registers a cluster that the hub reaches through the current context
// of a kubeconfig. Only that context is stored, with the files it names inlined.
func Push(ctx context.Context, hub client.Client, r Registration, config []byte) error {
	if err := r.Validate(); err != nil {
		return err
	}
	config, err := selfContained(config)
	if err != nil {
		return fmt.Errorf("the cluster's kubeconfig: %w", err)
	}
	cluster, err := r.preparePush(ctx, hub)
	if err != nil {
		return err
	}
	return r.storePush(ctx, hub, cluster, config, handWritten(cluster.Spec.TokenRequestRenewalOption))
}

// VCluster registers a vcluster of the same name and namespace in the management cluster, by the Secret that
// it keeps up to date itself. That names localhost, so server replaces it; the default is the vcluster's Service.
func VCluster(ctx context.Context, hub client.Client, r Registration, server string, notes io.Writer) error {
	if err := r.Validate(); err != nil {
		return err
	}
	server = cmp.Or(server, "https://"+r.Name+"."+r.Namespace)
	if err := checkServer("the cluster's address", server); err != nil {
		return err
	}
	if _, err := r.preparePush(ctx, hub); err != nil {
		return err
	}
	key := types.NamespacedName{Namespace: r.Namespace, Name: vclusterSecret(r.Name)}
	if apierrors.IsNotFound(hub.Get(ctx, key, &corev1.Secret{})) {
		note(notes, "Warning: Secret %s does not exist yet. The hub connects once the vcluster has written it.", key)
	}
	_, err := r.store(ctx, hub, func(cluster *libv1.SveltosCluster) {
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, kubeconfig.ServerAnnotation, server)
		cluster.Spec.KubeconfigName, cluster.Spec.KubeconfigKeyName, cluster.Spec.TokenRequestRenewalOption = key.Name, "config", nil
	})
	return err
}

func vclusterSecret(name string) string { return "vc-" + name }

func (r Registration) preparePush(ctx context.Context, hub client.Client) (*libv1.SveltosCluster, error) {
	if r.key() == names.Management() {
		return nil, fmt.Errorf("%s is the hub's own cluster, which needs no kubeconfig; choose another name", r.key())
	}
	cluster, err := r.prepare(ctx, hub, false)
	if err != nil {
		return nil, err
	}
	if _, mirrors := clusterapi.RecordOf(cluster); mirrors {
		return nil, fmt.Errorf("%s is a Cluster API cluster, which the hub registers by itself; label its Cluster instead", r.key())
	}
	return cluster, nil
}

// storePush stores the Secret first, so that the hub never finds the cluster without it.
func (r Registration) storePush(
	ctx context.Context, hub client.Client, cluster *libv1.SveltosCluster, config []byte, renewal *libv1.TokenRequestRenewalOption,
) error {
	if cluster.Spec.KubeconfigName == vclusterSecret(r.Name) {
		// That Secret is the vcluster's.
		cluster.Spec.KubeconfigName = ""
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: cluster.GetKubeconfigName()}}
	_, err := controllerutil.CreateOrPatch(ctx, hub, secret, func() error {
		if secret.UID == "" {
			metav1.SetMetaDataAnnotation(&secret.ObjectMeta, createdByAnnotation, createdByRegister)
		}
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		secret.Data[kubeconfig.SecretKey] = config
		return nil
	})
	if err != nil {
		return fmt.Errorf("storing Secret %s: %w", client.ObjectKeyFromObject(secret), err)
	}
	_, err = r.store(ctx, hub, func(stored *libv1.SveltosCluster) {
		if stored.Spec.KubeconfigName != cluster.Spec.KubeconfigName || created(renewal) {
			delete(stored.Annotations, kubeconfig.ServerAnnotation)
			delete(stored.Annotations, kubeconfig.TLSServerNameAnnotation)
		}
		stored.Spec.KubeconfigName, stored.Spec.KubeconfigKeyName = cluster.Spec.KubeconfigName, kubeconfig.SecretKey
		stored.Spec.TokenRequestRenewalOption = renewal
	})
	return err
}

func selfContained(text []byte) ([]byte, error) {
	config, err := kubeconfig.Parse(text)
	if err != nil {
		return nil, err
	}
	if err := clientcmdapi.FlattenConfig(config); err != nil {
		return nil, fmt.Errorf("inlining its files: %w", err)
	}
	for _, user := range config.AuthInfos {
		if user.TokenFile != "" {
			return nil, errors.New("tokenFile names a file that the hub does not have; use token")
		}
	}
	return clientcmd.Write(*config)
}
