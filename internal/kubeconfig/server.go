package kubeconfig

import (
	"cmp"
	"fmt"
	"net/url"

	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Annotations of a SveltosCluster that amend its kubeconfig.
const (
	// ServerAnnotation gives the address to dial instead of the kubeconfig's.
	ServerAnnotation = "pennant.dev/server"
	// TLSServerNameAnnotation gives the name that the server's certificate must have.
	TLSServerNameAnnotation = "pennant.dev/tls-server-name"
)

// Redirect applies those annotations to a parsed kubeconfig. Whoever sets them
// may not be allowed to read its credentials, so the server still has to prove
// that it is the one which the kubeconfig was made for.
func Redirect(config *clientcmdapi.Config, annotations map[string]string) error {
	cluster := Cluster(config)
	server, name := annotations[ServerAnnotation], annotations[TLSServerNameAnnotation]
	if name != "" {
		if len(cluster.CertificateAuthorityData) == 0 && cluster.CertificateAuthority == "" {
			return fmt.Errorf("annotation %s needs a kubeconfig with a certificate authority of its own", TLSServerNameAnnotation)
		}
		cluster.TLSServerName = name
	}
	if server == "" {
		return nil
	}
	if address, err := url.Parse(server); err != nil || address.Scheme != "https" || address.Hostname() == "" || address.User != nil {
		return fmt.Errorf("annotation %s is not of the form https://host:port", ServerAnnotation)
	}
	if cluster.InsecureSkipTLSVerify {
		return fmt.Errorf("annotation %s needs a kubeconfig without insecure-skip-tls-verify", ServerAnnotation)
	}
	original, _, err := rest.DefaultServerUrlFor(&rest.Config{Host: cluster.Server})
	if err != nil {
		return errServerNotURL
	}
	cluster.Server, cluster.TLSServerName = server, cmp.Or(cluster.TLSServerName, original.Hostname())
	return nil
}
