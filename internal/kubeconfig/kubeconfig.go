// Package kubeconfig reads kubeconfigs that somebody else supplied. Its errors
// never quote a credential.
package kubeconfig

import (
	"errors"
	"fmt"
	"net/url"
	"slices"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// SecretKey is the preferred key of a kubeconfig in its Secret.
const SecretKey = "kubeconfig"

var errServerNotURL = errors.New("its server is not a URL")

// Parse returns the current context of a kubeconfig and drops the others. A
// sole context needs no current-context. Parse opens no file.
func Parse(text []byte) (*clientcmdapi.Config, error) {
	config, err := clientcmd.Load(text)
	if err != nil {
		// The decoder's own message can quote the text.
		return nil, errors.New("it cannot be parsed as a kubeconfig")
	}
	if config.CurrentContext == "" && len(config.Contexts) == 1 {
		for name := range config.Contexts {
			config.CurrentContext = name
		}
	}
	if config.CurrentContext == "" {
		return nil, errors.New("it has no current-context")
	}
	if err := clientcmdapi.MinifyConfig(config); err != nil {
		return nil, err
	}
	return config, checkAddresses(Cluster(config))
}

// Cluster returns the cluster of a parsed kubeconfig.
func Cluster(config *clientcmdapi.Config) *clientcmdapi.Cluster {
	return config.Clusters[config.Contexts[config.CurrentContext].Cluster]
}

// checkAddresses gets ahead of client-go, whose messages would show a password in either URL.
func checkAddresses(cluster *clientcmdapi.Cluster) error {
	if cluster == nil || cluster.Server == "" {
		return errors.New("it names no server")
	}
	if _, _, err := rest.DefaultServerUrlFor(&rest.Config{Host: cluster.Server}); err != nil {
		return errServerNotURL
	}
	if cluster.ProxyURL == "" {
		return nil
	}
	proxy, err := url.Parse(cluster.ProxyURL)
	if err != nil || !slices.Contains([]string{"http", "https", "socks5"}, proxy.Scheme) {
		return errors.New("its proxy-url is not an http, https or socks5 URL")
	}
	return nil
}

// HostAccess lists the fields of a kubeconfig that would make whoever uses it
// run a program or read a file.
func HostAccess(config *clientcmdapi.Config) []string {
	var fields []string
	note := func(field string, set bool) {
		if set {
			fields = append(fields, field)
		}
	}
	for _, cluster := range config.Clusters {
		note("certificate-authority", cluster.CertificateAuthority != "")
	}
	for _, user := range config.AuthInfos {
		note("exec", user.Exec != nil)
		note("auth-provider", user.AuthProvider != nil)
		note("client-certificate", user.ClientCertificate != "")
		note("client-key", user.ClientKey != "")
		note("tokenFile", user.TokenFile != "")
	}
	return fields
}

// RESTConfig returns the client configuration of a parsed kubeconfig, without
// client-side rate limits. It opens any files that the kubeconfig names.
func RESTConfig(config *clientcmdapi.Config) (*rest.Config, error) {
	client, err := clientcmd.NewNonInteractiveClientConfig(*config, "", &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	if _, err := rest.TLSConfigFor(client); err != nil {
		return nil, fmt.Errorf("its certificates are unusable: %w", err)
	}
	client.QPS = -1
	return client, nil
}
