package kubeconfig_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/pennant-fleet/pennant/internal/kubeconfig"
)

const server = `server: "https://a.example"`

func config(cluster, user string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Config, contexts: [{name: c, context: {cluster: c, user: u}}],
clusters: [{name: c, cluster: {%s}}],
users: [{name: u, user: {%s}}, {name: unused, user: {exec: {command: unused}}}]}`, cluster, user)
}

func TestFaultsAreNamedWithoutCredentials(t *testing.T) {
	for text, want := range map[string]string{
		"token: hunter2: [":                                                    "cannot be parsed",
		`{apiVersion: hunter2, kind: hunter2}`:                                 "cannot be parsed",
		`{apiVersion: v1, kind: Config}`:                                       "no current-context",
		`{current-context: gone}`:                                              "gone",
		config(``, `token: hunter2`):                                           "no server",
		config(`server: "https://a:hunter2@["`, ``):                            "server is not a URL",
		config(server+`, proxy-url: "ftp://a:hunter2@b.example"`, ``):          "proxy-url",
		config(server, `token: hunter2, username: a, password: hunter2`):       "more than one authentication method",
		config(server, `client-certificate-data: YQ==, client-key-data: YQ==`): "certificates are unusable",
	} {
		parsed, err := kubeconfig.Parse([]byte(text))
		if err == nil {
			_, err = kubeconfig.RESTConfig(parsed)
		}
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got error %v, want %q", text, err, want)
		}
	}
}

func TestHostAccessCoversTheCurrentContextOnly(t *testing.T) {
	for text, want := range map[string][]string{
		config(server, `token: a`):                                  nil,
		config(server, `exec: {command: a}`):                        {"exec"},
		config(server, `auth-provider: {name: a}`):                  {"auth-provider"},
		config(server, `client-certificate: a, client-key: a`):      {"client-certificate", "client-key"},
		config(server+`, certificate-authority: a`, `tokenFile: a`): {"certificate-authority", "tokenFile"},
	} {
		parsed, err := kubeconfig.Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, kubeconfig.HostAccess(parsed)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", text, diff)
		}
	}
}

// A newer client-go may bring another way to run a program or read a file.
func TestEveryFieldHasBeenJudgedForHostAccess(t *testing.T) {
	judged := strings.Fields(`CertificateAuthority Exec AuthProvider ClientCertificate ClientKey TokenFile
		LocationOfOrigin Extensions Server TLSServerName InsecureSkipTLSVerify CertificateAuthorityData ProxyURL DisableCompression
		ClientCertificateData ClientKeyData Token Username Password Impersonate ImpersonateUID ImpersonateGroups ImpersonateUserExtra`)
	for _, part := range []reflect.Type{reflect.TypeFor[clientcmdapi.Cluster](), reflect.TypeFor[clientcmdapi.AuthInfo]()} {
		for field := range part.Fields() {
			if !slices.Contains(judged, field.Name) {
				t.Errorf("decide whether HostAccess has to list %s.%s", part.Name(), field.Name)
			}
		}
	}
}

func TestRedirectedServerStillProvesWhoItIs(t *testing.T) {
	const pinned, other = server + ", certificate-authority-data: YQ==", "https://b.example:443"
	for _, tc := range []struct{ cluster, address, name, want string }{
		{server, "", "", "https://a.example as "},
		{server, other, "", other + " as a.example"},
		{`server: "localhost:8443"`, other, "", other + " as localhost"},
		{server + ", tls-server-name: own", other, "", other + " as own"},
		{pinned, other, "b.example", other + " as b.example"},
		{server, other, "b.example", "certificate authority of its own"},
		{server + ", insecure-skip-tls-verify: true", other, "", "without insecure-skip-tls-verify"},
		{pinned, "http://b.example", "", "not of the form"},
		{pinned, "b.example:443", "", "not of the form"},
		{pinned, "https://a:hunter2@b.example", "", "not of the form"},
	} {
		parsed, err := kubeconfig.Parse([]byte(config(tc.cluster, "token: a")))
		if err != nil {
			t.Fatal(err)
		}
		err = kubeconfig.Redirect(parsed, map[string]string{kubeconfig.ServerAnnotation: tc.address, kubeconfig.TLSServerNameAnnotation: tc.name})
		got := kubeconfig.Cluster(parsed).Server + " as " + kubeconfig.Cluster(parsed).TLSServerName
		if (err == nil && got != tc.want) || (err != nil && !strings.Contains(err.Error(), tc.want)) {
			t.Errorf("%+v: got %q, %v", tc, got, err)
		}
	}
}
