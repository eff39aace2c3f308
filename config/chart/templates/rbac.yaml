apiVersion: v1
kind: ServiceAccount
metadata:
  name: pennant-hub
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "pennant.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
---
{{- $readOnly := .Values.hub.readOnlyManagement | default false }}
{{- if $readOnly }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pennant-hub
  labels:
    {{- include "pennant.labels" . | nindent 4 }}
rules:
  - apiGroups: [config.projectsveltos.io, lib.projectsveltos.io, pennant.dev]
    resources: ["*"]
    verbs: [get, list, watch, create, update, patch, delete]
  # Kubeconfigs, Assignments and pull agents' access lie beside each SveltosCluster, in any namespace.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    verbs: [create]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch, create]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [create, patch]
  # What profiles refer to, and where clusters and their facts are found.
  - apiGroups: [""]
    resources: [configmaps, nodes]
    verbs: [get, list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch]
  - apiGroups:
      - source.toolkit.fluxcd.io
      - cluster.x-k8s.io
      - controlplane.cluster.x-k8s.io
      - infrastructure.cluster.x-k8s.io
    resources: ["*"]
    verbs: [get, list, watch]
  {{- with .Values.rbac.extraRules }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
---
{{- else }}
# Add-ons for the management cluster bring their own CRDs and roles, so whatever installs them is an administrator.
{{- end }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- /* A binding's role cannot be changed, so each role has a binding of its own. */}}
  name: {{ $readOnly | ternary "pennant-hub" "pennant-hub-admin" }}
  labels:
    {{- include "pennant.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $readOnly | ternary "pennant-hub" "cluster-admin" }}
subjects:
  - kind: ServiceAccount
    name: pennant-hub
    namespace: {{ .Release.Namespace | quote }}
