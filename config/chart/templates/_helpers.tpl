{{/* Names are fixed, because a cluster has one hub. */}}
{{- define "pennant.selector" -}}
app.kubernetes.io/name: pennant-hub
{{- end }}

{{- define "pennant.labels" -}}
{{ include "pennant.selector" . }}
app.kubernetes.io/part-of: pennant
app.kubernetes.io/version: {{ .Chart.AppVersion | replace "+" "_" | trunc 63 | quote }}
{{- end }}

{{- define "pennant.image" -}}
{{- with .Values.image -}}
{{- if .digest -}}
{{ .repository }}@{{ .digest }}
{{- else -}}
{{ .repository }}:{{ .tag | default $.Chart.AppVersion | replace "+" "_" }}
{{- end -}}
{{- end -}}
{{- end }}

{{/* Three quarters of a Kubernetes quantity of memory, as GOMEMLIMIT takes it. */}}
{{- define "pennant.goMemoryLimit" -}}
{{- $bytes := . -}}
{{- if kindIs "string" . -}}
{{- $units := dict "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 -}}
{{- $unit := regexFind "[A-Za-z]*$" . -}}
{{- $bytes = mulf (trimSuffix $unit .) (get $units $unit) -}}
{{- end -}}
{{ divf (mulf $bytes 0.75) 1048576 | int64 }}MiB
{{- end }}

{{/* A value as its flag takes it. Helm would print large numbers with an exponent. */}}
{{- define "pennant.flagValue" -}}
{{- if kindIs "slice" . }}{{ join "," . }}
{{- else if kindIs "string" . }}{{ . }}
{{- else }}{{ toJson . }}
{{- end -}}
{{- end }}
