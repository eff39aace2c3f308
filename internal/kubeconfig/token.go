package kubeconfig

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// User returns the credentials of a parsed kubeconfig, which may be empty.
func User(config *clientcmdapi.Config) *clientcmdapi.AuthInfo {
	if user := config.AuthInfos[config.Contexts[config.CurrentContext].AuthInfo]; user != nil {
		return user
	}
	return &clientcmdapi.AuthInfo{}
}

// WithToken returns a copy of a parsed kubeconfig that signs in with token and nothing else.
func WithToken(config *clientcmdapi.Config, token string) *clientcmdapi.Config {
	config = config.DeepCopy()
	context := config.Contexts[config.CurrentContext]
	if context.AuthInfo == "" {
		context.AuthInfo = config.CurrentContext
	}
	config.AuthInfos = map[string]*clientcmdapi.AuthInfo{context.AuthInfo: {Token: token}}
	return config
}

// Claims is what a token says of itself. It is not verified, so it may decide
// when something is done, but never whether it is allowed.
type Claims struct {
	Issuer     string `json:"iss"`
	Subject    string `json:"sub"`
	IssuedAt   int64  `json:"iat"`
	ExpiresAt  int64  `json:"exp"`
	Kubernetes struct {
		ServiceAccount struct {
			UID string `json:"uid"`
		} `json:"serviceaccount"`
	} `json:"kubernetes.io"`
}

// ClaimsOf returns empty claims for a token that is no JSON Web Token.
func ClaimsOf(token string) Claims {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return Claims{}
	}
	var claims Claims
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || json.Unmarshal(payload, &claims) != nil {
		return Claims{}
	}
	return claims
}

// Lifetime is zero for a token that does not say when it began and ends.
func (c Claims) Lifetime() time.Duration {
	if c.IssuedAt == 0 || c.ExpiresAt <= c.IssuedAt {
		return 0
	}
	return time.Unix(c.ExpiresAt, 0).Sub(time.Unix(c.IssuedAt, 0))
}

// ServiceAccount returns the ServiceAccount that a user name stands for, or an empty name.
func ServiceAccount(user string) types.NamespacedName {
	account, isAccount := strings.CutPrefix(user, "system:serviceaccount:")
	if namespace, name, complete := strings.Cut(account, ":"); isAccount && complete {
		return types.NamespacedName{Namespace: namespace, Name: name}
	}
	return types.NamespacedName{}
}
