package join

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/template"
	"unicode"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/names"
)

//go:embed agent.yaml.tmpl
var agentTemplate string

// Manifest returns what a managed cluster needs to run its agent.
func Manifest(cluster types.NamespacedName, agent credential.Installation, bootstrap string) ([]byte, error) {
	if err := checkInstallation(agent); err != nil {
		return nil, err
	}
	manifest, err := template.New("agent").Funcs(template.FuncMap{
		"quote":  strconv.Quote,
		"base64": base64.StdEncoding.EncodeToString,
	}).Parse(agentTemplate)
	if err != nil {
		return nil, fmt.Errorf("parsing the agent's manifest: %w", err)
	}
	data := map[string][]byte{
		names.HubCredentialsKubeconfig:   agent.Kubeconfig,
		names.HubCredentialsNamespaceKey: []byte(cluster.Namespace),
		names.HubCredentialsNameKey:      []byte(cluster.Name),
		credential.BootstrapKey:          []byte(bootstrap),
	}
	var out bytes.Buffer
	err = manifest.Execute(&out, struct {
		Namespace, Image, SecretName, SecretDigest string
		// OwnNamespace is false for one that may hold other people's Pods, whose admission is not ours to restrict.
		OwnNamespace bool
		SecretData   map[string][]byte
	}{
		Namespace: agent.Namespace, OwnNamespace: agent.Namespace == names.SystemNamespace, Image: agent.Image,
		SecretName: names.HubCredentials, SecretDigest: digest.Of(data), SecretData: data,
	})
	if err != nil {
		return nil, fmt.Errorf("rendering the agent's manifest: %w", err)
	}
	return out.Bytes(), nil
}

func checkInstallation(agent credential.Installation) error {
	if agent.Image == "" || strings.ContainsFunc(agent.Image, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
		return errors.New("the agent's image " + strconv.Quote(agent.Image) + " is not the name of an image")
	}
	return invalid("agent namespace", agent.Namespace, validation.IsDNS1123Label)
}
