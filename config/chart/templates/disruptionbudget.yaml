{{- if and .Values.podDisruptionBudget.enabled (gt (int .Values.replicas) 1) }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pennant-hub
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "pennant.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "pennant.selector" . | nindent 6 }}
{{- end }}
