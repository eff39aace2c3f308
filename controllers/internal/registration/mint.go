package registration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/types"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/kubeconfig"
)

const (
	// shortestToken is the least that an API server lets one ask for.
	shortestToken = 10 * time.Minute
	// tokenMargin is how much longer than the interval a token lasts by default.
	tokenMargin = 30 * time.Minute
)

// mint returns a new token that the cluster accepts, and that can ask for its own successor.
func mint(ctx context.Context, option *libv1.TokenRequestRenewalOption, c *credentials) (string, error) {
	account, err := accountFor(ctx, option, c)
	if err != nil {
		return "", err
	}
	token, err := requestToken(ctx, c.inUse, option, account)
	if unauthorized(err) {
		for _, spare := range c.spares() {
			if rescued, spareErr := requestToken(ctx, spare, option, account); !unauthorized(spareErr) {
				token, err = rescued, spareErr
				break
			}
		}
	}
	if err != nil {
		return "", fmt.Errorf("asking for a token of ServiceAccount %s: %w", account, err)
	}

	review := authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: "create", Resource: "serviceaccounts", Subresource: "token", Namespace: account.Namespace, Name: account.Name,
		},
	}}
	if err := post(ctx, kubeconfig.WithToken(c.inUse, token), "apis/authorization.k8s.io/v1/selfsubjectaccessreviews", &review); err != nil {
		return "", fmt.Errorf("trying the new token of ServiceAccount %s: %w", account, err)
	}
	if !review.Status.Allowed {
		return "", fmt.Errorf("ServiceAccount %s may not create serviceaccounts/token for itself, so its token could not be renewed", account)
	}
	return token, nil
}

// accountFor completes the option's ServiceAccount with the one that the kubeconfig signs in as.
func accountFor(ctx context.Context, option *libv1.TokenRequestRenewalOption, c *credentials) (types.NamespacedName, error) {
	user := kubeconfig.User(c.inUse)
	own := kubeconfig.ServiceAccount(cmp.Or(user.Impersonate, kubeconfig.ClaimsOf(user.Token).Subject))
	if own.Name == "" && (option.SANamespace == "" || option.SAName == "") {
		var review authenticationv1.SelfSubjectReview
		if err := post(ctx, c.inUse, "apis/authentication.k8s.io/v1/selfsubjectreviews", &review); err != nil {
			return own, fmt.Errorf("saNamespace and saName are not both set, and asking who the kubeconfig's user is failed: %w", err)
		}
		if own = kubeconfig.ServiceAccount(review.Status.UserInfo.Username); own.Name == "" {
			return own, errors.New("the kubeconfig's user is no ServiceAccount; set saNamespace and saName")
		}
	}
	return wantedAccount(option, own), nil
}

func wantedAccount(option *libv1.TokenRequestRenewalOption, own types.NamespacedName) types.NamespacedName {
	return types.NamespacedName{Namespace: cmp.Or(option.SANamespace, own.Namespace), Name: cmp.Or(option.SAName, own.Name)}
}

func requestToken(ctx context.Context, as *clientcmdapi.Config, option *libv1.TokenRequestRenewalOption, account types.NamespacedName) (string, error) {
	lifetime := option.RenewTokenRequestInterval.Duration + tokenMargin
	if option.TokenDuration != nil && option.TokenDuration.Duration > 0 {
		lifetime = max(option.TokenDuration.Duration, shortestToken)
	}
	request := authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(lifetime / time.Second))}}
	path := "api/v1/namespaces/" + url.PathEscape(account.Namespace) + "/serviceaccounts/" + url.PathEscape(account.Name) + "/token"
	if err := post(ctx, as, path, &request); err != nil {
		return "", err
	}
	if request.Status.Token == "" {
		return "", errors.New("the answer holds no token")
	}
	return request.Status.Token, nil
}

func post(ctx context.Context, as *clientcmdapi.Config, path string, object any) error {
	config, err := kubeconfig.RESTConfig(as)
	if err != nil {
		return err
	}
	prober, err := newProber(config)
	if err != nil {
		return err
	}
	return prober.post(ctx, path, object)
}
