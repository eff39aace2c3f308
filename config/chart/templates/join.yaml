{{- if .Values.join.enabled }}
apiVersion: v1
kind: Service
metadata:
  name: pennant-join
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "pennant.labels" . | nindent 4 }}
  {{- with .Values.join.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.join.service.type }}
  {{- if ne .Values.join.service.type "ClusterIP" }}
  # The endpoint limits requests by the client's address, which this preserves.
  externalTrafficPolicy: Local
  {{- end }}
  {{- with .Values.join.service.loadBalancerSourceRanges }}
  loadBalancerSourceRanges:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  selector:
    {{- include "pennant.selector" . | nindent 4 }}
  ports:
    - name: https
      appProtocol: https
      port: {{ .Values.join.service.port }}
      targetPort: join
{{- end }}
