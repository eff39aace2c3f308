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
# Add-ons for the management cluster bring their own CRDs and roles, so whatever installs them is an administrator.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pennant-hub-admin
  labels:
    {{- include "pennant.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cluster-admin
subjects:
  - kind: ServiceAccount
    name: pennant-hub
    namespace: {{ .Release.Namespace | quote }}
