package registration

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/names"
)

// maxPages is the most pages that an AgentReport may ask for, per document.
const maxPages = 1024

// Cleanup deletes everything that was created for a cluster that is being
// deleted, without relying on a garbage collector. It is safe to repeat.
func Cleanup(ctx context.Context, c client.Client, hubNamespace string, cluster types.NamespacedName) error {
	return cleanup(ctx, c, c, cmp.Or(hubNamespace, names.SystemNamespace), cluster)
}

func cleanup(ctx context.Context, reader client.Reader, writer client.Writer, hubNamespace string, cluster types.NamespacedName) error {
	objects := clusterObjects{cluster: cluster, hubNamespace: hubNamespace}
	secrets, err := agentSecrets(ctx, reader, cluster)
	if err != nil {
		return err
	}
	// Access goes first, so that a failure further on leaves the agent none.
	doomed := []client.Object{
		objects.binding(), objects.chunkBinding(), objects.exchangeBinding(), objects.account(), objects.exchangeAccount(),
		objects.role(nil), objects.exchangeRole(), objects.lease(), objects.report(),
	}
	for _, object := range append(doomed, secrets...) {
		if err := writer.Delete(ctx, object); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting %s %s: %w", reflect.TypeOf(object).Elem().Name(), client.ObjectKeyFromObject(object), err)
		}
	}
	return nil
}

// agentSecrets finds a cluster's observation, pages and credentials. The label only
// narrows the search: other Secrets carry it too, and an agent can set it on its own.
func agentSecrets(ctx context.Context, reader client.Reader, cluster types.NamespacedName) ([]client.Object, error) {
	var list corev1.SecretList
	err := reader.List(ctx, &list, client.InNamespace(cluster.Namespace), client.MatchingLabels{names.ClusterLabel: names.LabelValue(cluster.Name)})
	if err != nil {
		return nil, fmt.Errorf("listing the Secrets of cluster %s: %w", cluster, err)
	}
	ours := map[string]corev1.SecretType{
		names.Observation(cluster.Name):         names.ObservationSecret,
		credential.InvitationName(cluster.Name): credential.InvitationSecret,
		credential.RequestName(cluster.Name):    credential.RequestSecret,
		credential.GrantName(cluster.Name):      credential.GrantSecret,
	}
	for page := range maxPages {
		ours[names.ReportPage(cluster.Name, page)] = names.PageSecret
		ours[names.ObservationPage(cluster.Name, page)] = names.PageSecret
	}
	var secrets []client.Object
	for _, secret := range list.Items {
		if secret.Type == ours[secret.Name] {
			secrets = append(secrets, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: secret.Namespace, Name: secret.Name}})
		}
	}
	return secrets, nil
}
