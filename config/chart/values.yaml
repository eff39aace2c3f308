image:
  # Put your registry before the name.
  repository: pennant-hub
  # Defaults to the chart's appVersion.
  tag: ""
  # sha256:..., which takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One replica leads. The others stand by, and serve the join endpoint.
replicas: 2

crds:
  # The CRDs are upgraded with the release, and stay when it is uninstalled.
  install: true

# Each of these is a flag of pennant-hub.
hub:
  logLevel: info
  clusterSummaries: auto
  autoDeployDependencies: true
  luaMethods: ""
  allowKubeconfigExec: false

extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# GOMEMLIMIT follows the memory limit, and leaves a quarter of it to script and Kustomize workers.
resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 2Gi

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

podDisruptionBudget:
  # There is none for a single replica.
  enabled: true

serviceAccount:
  annotations: {}
podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
# Without one, replicas prefer different nodes.
affinity: {}
topologySpreadConstraints: []
