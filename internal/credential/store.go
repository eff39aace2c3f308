package credential

import (
	"cmp"
	"context"
	"fmt"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/kubeconfig"
	"github.com/pennant-fleet/pennant/internal/names"
)

// Stored is a document of one cluster, with the Secret on the hub that holds it.
type Stored[T Document] struct {
	Value  *T
	Secret *corev1.Secret
}

// ReadInvitation returns nil if the cluster has no Invitation.
func ReadInvitation(ctx context.Context, hub client.Reader, cluster *libv1.SveltosCluster) (*Stored[Invitation], error) {
	return read[Invitation](ctx, hub, cluster, InvitationName(cluster.Name), InvitationSecret)
}

// ReadRequest returns nil until the hub has provided the Secret.
func ReadRequest(ctx context.Context, hub client.Reader, cluster *libv1.SveltosCluster) (*Stored[Request], error) {
	return read[Request](ctx, hub, cluster, RequestName(cluster.Name), RequestSecret)
}

// ReadGrant returns nil if no agent has joined as the cluster.
func ReadGrant(ctx context.Context, hub client.Reader, cluster *libv1.SveltosCluster) (*Stored[Grant], error) {
	return read[Grant](ctx, hub, cluster, GrantName(cluster.Name), GrantSecret)
}

// read overlooks what an earlier registration of the same name left behind.
func read[T Document](ctx context.Context, hub client.Reader, cluster *libv1.SveltosCluster, name string, kind corev1.SecretType) (*Stored[T], error) {
	key, secret := types.NamespacedName{Namespace: cluster.Namespace, Name: name}, &corev1.Secret{}
	err := hub.Get(ctx, key, secret)
	if client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading Secret %s: %w", key, err)
	}
	if err != nil || secret.Type != kind || !metav1.IsControlledBy(secret, cluster) {
		return nil, nil
	}
	value, err := Decode[T](secret.Data)
	if err != nil {
		return nil, fmt.Errorf("reading Secret %s: %w", key, err)
	}
	return &Stored[T]{Value: value, Secret: secret}, nil
}

// New returns a document of the cluster that has yet to be stored, by Replace.
func New[T Document](cluster *libv1.SveltosCluster, name string, kind corev1.SecretType, value *T) *Stored[T] {
	return &Stored[T]{Value: value, Secret: &corev1.Secret{Type: kind, ObjectMeta: metav1.ObjectMeta{
		Namespace: cluster.Namespace, Name: name,
		Labels:      map[string]string{names.ClusterLabel: names.LabelValue(cluster.Name)},
		Annotations: map[string]string{names.ClusterAnnotation: client.ObjectKeyFromObject(cluster).String()},
		OwnerReferences: []metav1.OwnerReference{{
			APIVersion: libv1.GroupVersion.String(), Kind: libv1.SveltosClusterKind, Name: cluster.Name, UID: cluster.UID, Controller: new(true),
		}},
	}}}
}

// Replace stores the document in a new Secret, which revokes the tokens that are bound to the old one.
func (s *Stored[T]) Replace(ctx context.Context, hub client.Client) error {
	key, old := client.ObjectKeyFromObject(s.Secret), &corev1.Secret{}
	err := hub.Get(ctx, key, old)
	if err == nil && old.Type != s.Secret.Type {
		err = fmt.Errorf("the name is taken by a Secret of type %s", old.Type)
	} else if err == nil {
		err = hub.Delete(ctx, old, client.Preconditions{UID: &old.UID})
	}
	if client.IgnoreNotFound(err) == nil {
		s.Secret.Data = Encode(s.Value)
		err = hub.Create(ctx, s.Secret)
	}
	if err != nil {
		return fmt.Errorf("storing Secret %s: %w", key, err)
	}
	return nil
}

// Update stores the document, unless its Secret has changed since it was read.
func (s *Stored[T]) Update(ctx context.Context, hub client.Writer) error {
	s.Secret.Data = Encode(s.Value)
	if err := hub.Update(ctx, s.Secret); err != nil {
		return fmt.Errorf("storing Secret %s: %w", client.ObjectKeyFromObject(s.Secret), err)
	}
	return nil
}

// Delete revokes the tokens that are bound to the Secret. It spares a successor.
func (s *Stored[T]) Delete(ctx context.Context, hub client.Writer) error {
	if err := hub.Delete(ctx, s.Secret, client.Preconditions{UID: &s.Secret.UID}); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting Secret %s: %w", client.ObjectKeyFromObject(s.Secret), err)
	}
	return nil
}

// Mint returns a token of a ServiceAccount that is bound to the Secret, and how
// long it lasts. The API server may grant less than is asked for.
func (s *Stored[T]) Mint(ctx context.Context, hub client.Client, account string, life time.Duration) (string, time.Duration, error) {
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		ExpirationSeconds: new(int64(life.Seconds())),
		BoundObjectRef:    &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Secret", Name: s.Secret.Name, UID: s.Secret.UID},
	}}
	owner := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: s.Secret.Namespace, Name: account}}
	if err := hub.SubResource("token").Create(ctx, owner, request); err != nil {
		return "", 0, fmt.Errorf("requesting a token for ServiceAccount %s: %w", client.ObjectKeyFromObject(owner), err)
	}
	return request.Status.Token, Life(request.Status.Token), nil
}

// Life returns how long a token lasts, by its issuer's clock alone.
func Life(token string) time.Duration {
	return cmp.Or(kubeconfig.ClaimsOf(token).Lifetime(), ShortestLife)
}
