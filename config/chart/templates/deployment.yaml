{{- if and .Values.shardKeys (not .Values.hub.sharding) }}
{{- fail "shardKeys needs hub.sharding" }}
{{- end }}
{{- range $key := prepend (.Values.shardKeys | default list) "" }}
{{- with $ }}
{{- $dedicated := empty $key | ternary dict (dict "pennant.dev/shard-key" $key) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pennant-hub{{ with $key }}-{{ . }}{{ end }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "pennant.labels" . | nindent 4 }}
spec:
  replicas: {{ empty $key | ternary .Values.replicas 1 }}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      {{- include "pennant.selector" . | nindent 6 }}
      {{- with $dedicated }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
  template:
    metadata:
      labels:
        {{- merge (include "pennant.labels" . | fromYaml) $dedicated .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: pennant-hub
      # The hub gives its work 30 seconds to end, and then frees the Lease.
      terminationGracePeriodSeconds: 45
      enableServiceLinks: false
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "topologySpreadConstraints" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      affinity:
        {{- with .Values.affinity }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "pennant.selector" . | nindent 20 }}
        {{- end }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: hub
          image: {{ include "pennant.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --namespace={{ .Release.Namespace }}
            - --leader-elect
            - --metrics-bind-address=:8080
            - --health-probe-bind-address=:8081
            {{- range $name, $value := .Values.hub }}
            {{- with include "pennant.flagValue" $value }}
            - {{ printf "--%s=%s" (kebabcase $name) . | quote }}
            {{- end }}
            {{- end }}
            {{- with $key }}
            - --shard-key={{ . }}
            {{- end }}
            {{- if .Values.join.enabled }}
            - --join-bind-address=:8443
            - {{ printf "--join-url=%s" (required "join.enabled needs join.url" .Values.join.url) | quote }}
            - --join-tls-cert-file=/etc/pennant/join/tls.crt
            - --join-tls-key-file=/etc/pennant/join/tls.key
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            {{- $given := dict }}
            {{- range .Values.extraEnv }}
            {{- $_ := set $given .name true }}
            {{- list . | toYaml | nindent 12 }}
            {{- end }}
            {{- $limit := dig "limits" "memory" "" (.Values.resources | default dict) }}
            {{- if and $limit (not $given.GOMEMLIMIT) }}
            - name: GOMEMLIMIT
              value: {{ include "pennant.goMemoryLimit" $limit }}
            {{- end }}
          ports:
            - name: metrics
              containerPort: 8080
            - name: health
              containerPort: 8081
            {{- if .Values.join.enabled }}
            - name: join
              containerPort: 8443
            {{- end }}
          startupProbe:
            httpGet:
              path: /healthz
              port: health
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: tmp
              mountPath: /tmp
            {{- if .Values.join.enabled }}
            - name: join-tls
              mountPath: /etc/pennant/join
              readOnly: true
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        # The hub writes no files, but a kubeconfig's credential plugin may.
        - name: tmp
          emptyDir:
            sizeLimit: 64Mi
        {{- if .Values.join.enabled }}
        - name: join-tls
          secret:
            secretName: {{ required "join.enabled needs join.tlsSecretName" .Values.join.tlsSecretName | quote }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
{{- end }}
