package scale_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/names"
)

const workload = `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: $NAME
  namespace: $NAME
  labels: {app.kubernetes.io/name: $NAME, app.kubernetes.io/version: $RELEASE}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/name: $NAME}}
  template:
    metadata: {labels: {app.kubernetes.io/name: $NAME}}
    spec:
      serviceAccountName: $NAME
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
      - name: manager
        image: example.com/$NAME:$RELEASE@sha256:$DIGEST
        args: [--leader-elect, --config=/etc/$NAME/settings]
        ports: [{name: metrics, containerPort: 8080}]
        readinessProbe: {httpGet: {path: /readyz, port: 8081}}
        resources: {requests: {cpu: 50m, memory: 64Mi}, limits: {memory: 256Mi}}
        volumeMounts: [{name: settings, mountPath: /etc/$NAME}]
      volumes: [{name: settings, configMap: {name: $NAME}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: $NAME, namespace: $NAME}
data:
$SETTINGS`

// ownSettings make a workload's ConfigMap, and so all of its source, differ for each cluster.
const ownSettings = `  cluster: "{{ .Cluster.metadata.name }}"
  region: "{{ .Cluster.metadata.labels.region }}"
  endpoint: "https://{{ .Cluster.metadata.name }}.{{ .Cluster.metadata.labels.region }}.example.com"
`

const surroundings = `---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: $NAME, namespace: $NAME}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: $NAME}
rules:
- {apiGroups: [""], resources: [pods, nodes, services, namespaces], verbs: [get, list, watch]}
- {apiGroups: [""], resources: [events], verbs: [create, patch]}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: $NAME}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: $NAME}
subjects: [{kind: ServiceAccount, name: $NAME, namespace: $NAME}]
---
apiVersion: v1
kind: Service
metadata: {name: $NAME, namespace: $NAME}
spec: {selector: {app.kubernetes.io/name: $NAME}, ports: [{name: metrics, port: 8080}]}
`

const profile = `
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: %[1]s}
spec:
  clusterSelector: {matchLabels: {env: production}}
  syncMode: ContinuousWithDriftDetection
  policyRefs: [{kind: ConfigMap, namespace: default, name: %[2]s}]
`

// barrier selects nothing. After a start, its status follows its spec only once the hub has compiled every cluster.
const barrier = `
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: barrier}
spec: {clusterSelector: {matchLabels: {env: %s}}}
`

const (
	firstRelease = "v1.0.0"
	nextRelease  = "v1.1.0"
)

func addOnName(n int) string { return fmt.Sprintf("add-on-%02d", n) }

// source returns the manifests of an add-on. An even one is a templated workload; an odd one is the same for all, with its RBAC.
// Digests and settings differ between add-ons, so that an Assignment compresses no better than a real one.
func source(n int, release string) *corev1.ConfigMap {
	name, random := addOnName(n), rand.New(rand.NewPCG(uint64(n), 0))
	words := strings.Fields("log metrics cache retry sync probe queue audit proxy trace limit period level size timeout workers burst buffer")
	var settings strings.Builder
	for i := range 8 {
		fmt.Fprintf(&settings, "  %s.%s: \"%d\"\n", words[random.IntN(len(words))], words[len(words)-1-i], random.IntN(1000))
	}
	source, text := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name + "-" + release}}, workload+surroundings
	if n%2 == 0 {
		source.Annotations, text = map[string]string{names.TemplateAnnotation: "true"}, workload+ownSettings
	}
	source.Data = map[string]string{"add-on.yaml": strings.NewReplacer(
		"$NAME", name, "$RELEASE", release, "$DIGEST", digest.Bytes([]byte(name+release)), "$SETTINGS", settings.String(),
	).Replace(text)}
	return source
}
