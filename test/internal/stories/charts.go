package stories

import (
	"fmt"
	"strings"
)

// definition returns a CRD that accepts any content.
func definition(group, kind string) string {
	return fmt.Sprintf(`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[3]s.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: %[2]s, plural: %[3]s}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
`, group, kind, strings.ToLower(kind)+"s")
}

// workload is a Deployment named after its release. It shows the values that the examples set.
const workload = `---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
      annotations:
        cluster: {{ .Values.cluster | default "" | quote }}
        level: {{ .Values.level | default "" | quote }}
    spec:
      containers:
        - name: main
          image: registry.example.com/stand-in:1
          resources: {{ .Values.resources | default dict | toJson }}
`
