{{- $labels := include "pennant.labels" . | fromYaml }}
{{- if .Values.monitoring.podMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: pennant-hub
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (dict) $labels .Values.monitoring.podMonitor.labels | toYaml | nindent 4 }}
spec:
  # The rules and the dashboard find the hub's generic metrics by job="pennant-hub".
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "pennant.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
{{- end }}
{{- if .Values.monitoring.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: pennant-hub
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (dict) $labels .Values.monitoring.alerts.labels | toYaml | nindent 4 }}
spec:
  {{- .Files.Get "monitoring/alerts.yaml" | trim | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: pennant-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (dict) $labels .Values.monitoring.dashboard.labels | toYaml | nindent 4 }}
data:
  pennant.json: |
    {{- .Files.Get "monitoring/dashboard.json" | trim | nindent 4 }}
{{- end }}
