package join

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/kubeconfig"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

const (
	// DefaultAccountDuration is how long the tokens of a created ServiceAccount last.
	// It is also about the longest outage that the hub's access survives.
	DefaultAccountDuration = 7 * 24 * time.Hour

	accountPrefix = "pennant-push-"
	// renewalsPerLife leaves three quarters of a token's life for an outage.
	renewalsPerLife = 4
	// targetTimeout keeps a cluster that does not answer from hanging the command.
	targetTimeout = 15 * time.Second
)

// AccountOptions adjusts PushAccount. The zero value is ready to use.
type AccountOptions struct {
	// Hub identifies the hub, so that two hubs with the same name for a cluster get an account each.
	Hub string
	// Server is the cluster's address as the hub reaches it. It defaults to the caller's.
	Server string
	// TokenDuration defaults to DefaultAccountDuration. The API server may grant less.
	TokenDuration time.Duration
	// Notes receives what a person should know.
	Notes io.Writer
}

// PushAccount creates an administrator's ServiceAccount in the cluster that target reaches, and
// registers the cluster with a token for it that the hub renews. The credentials of target are not stored.
func PushAccount(ctx context.Context, hub client.Client, r Registration, target *rest.Config, options AccountOptions) error {
	life := cmp.Or(options.TokenDuration, DefaultAccountDuration)
	if err := cmp.Or(r.Validate(), checkLife(life)); err != nil {
		return err
	}
	endpoint, err := endpointOf(target, "the cluster", options.Server)
	if err != nil {
		return err
	}
	cluster, err := r.preparePush(ctx, hub)
	if err != nil {
		return err
	}
	name := accountPrefix + digest.Of(options.Hub, r.key())[:12]
	if earlier := cluster.Spec.TokenRequestRenewalOption; created(earlier) {
		name = earlier.SAName
	}
	request, err := createAccount(ctx, target, name, r, life)
	if err != nil {
		return fmt.Errorf("in the cluster at %s: %w", target.Host, err)
	}
	config, err := encodeKubeconfig(r.Name, endpoint, request.Status.Token)
	if err != nil {
		return err
	}
	life = credential.Life(request.Status.Token)
	renewal := &libv1.TokenRequestRenewalOption{
		SANamespace: names.SystemNamespace, SAName: name, KubeconfigKeyName: kubeconfig.SecretKey,
		TokenDuration: &metav1.Duration{Duration: life}, RenewTokenRequestInterval: metav1.Duration{Duration: life / renewalsPerLife},
	}
	note(options.Notes, "ServiceAccount %s/%s administers the cluster. Its tokens last %s, and the hub renews them.", names.SystemNamespace, name, life)
	if loopback(endpoint.Server) {
		note(options.Notes, "Warning: the hub will dial %s, which a Pod cannot reach. Give another address with --cluster-server.", endpoint.Server)
	}
	return r.storePush(ctx, hub, cluster, config, renewal)
}

// created reports whether the option names an account that PushAccount made.
func created(option *libv1.TokenRequestRenewalOption) bool {
	return option != nil && option.SANamespace == names.SystemNamespace && strings.HasPrefix(option.SAName, accountPrefix)
}

// handWritten returns the option unless PushAccount set it.
func handWritten(option *libv1.TokenRequestRenewalOption) *libv1.TokenRequestRenewalOption {
	if created(option) {
		return nil
	}
	return option
}

func createAccount(ctx context.Context, config *rest.Config, name string, r Registration, life time.Duration) (*authenticationv1.TokenRequest, error) {
	target, err := client.New(config, client.Options{Scheme: scheme.New()})
	if err != nil {
		return nil, err
	}
	if err := ensureNamespace(ctx, target, names.SystemNamespace); err != nil {
		return nil, err
	}
	binding := &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: name}}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: names.SystemNamespace, Name: name}}
	_, err = controllerutil.CreateOrPatch(ctx, target, binding, func() error {
		metav1.SetMetaDataAnnotation(&binding.ObjectMeta, names.ClusterAnnotation, r.key().String())
		// Add-ons bring their own CRDs and roles, so whatever installs them is an administrator.
		binding.RoleRef = rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: "cluster-admin"}
		binding.Subjects = []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: name}}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("creating ClusterRoleBinding %s: %w", name, err)
	}
	// The binding owns the account, so that the account can remove both with the last request that it is allowed.
	_, err = controllerutil.CreateOrPatch(ctx, target, account, func() error {
		return controllerutil.SetOwnerReference(binding, account, target.Scheme())
	})
	if err != nil {
		return nil, fmt.Errorf("creating ServiceAccount %s: %w", client.ObjectKeyFromObject(account), err)
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(life.Seconds()))}}
	if err := target.SubResource("token").Create(ctx, account, request); err != nil {
		return nil, fmt.Errorf("requesting a token for ServiceAccount %s: %w", client.ObjectKeyFromObject(account), err)
	}
	return request, nil
}

// deleteAccount has a created account revoke itself, through its stored kubeconfig.
func deleteAccount(ctx context.Context, stored []byte, name string) error {
	parsed, err := kubeconfig.Parse(stored)
	if err != nil {
		return fmt.Errorf("its kubeconfig: %w", err)
	}
	if len(kubeconfig.HostAccess(parsed)) > 0 {
		return errors.New("its kubeconfig would run a program or read a file on this machine")
	}
	config, err := kubeconfig.RESTConfig(parsed)
	if err != nil {
		return fmt.Errorf("its kubeconfig: %w", err)
	}
	config.Timeout = targetTimeout
	target, err := client.New(config, client.Options{Scheme: scheme.New()})
	if err != nil {
		return err
	}
	return client.IgnoreNotFound(target.Delete(ctx, &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: name}}))
}
