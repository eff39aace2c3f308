image:
  # Put your registry before the name.
  repository: pennant-hub
  # Defaults to the chart's appVersion.
  tag: ""
  # sha256:..., which takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One replica leads. The others stand by, or with hub.sharding share the clusters. All serve the join endpoint.
replicas: 2
# With hub.sharding: a further replica for the clusters with each of these values of sharding.projectsveltos.io/key.
shardKeys: []

crds:
  # The CRDs are upgraded with the release, and stay when it is uninstalled.
  install: true

# Each of these is the flag of pennant-hub of the same name. See docs/running.md.
hub:
  logLevel: info
  # Such as localhost:6060, for kubectl port-forward.
  pprofBindAddress: ""
  perClusterMetrics: false
  # Lengthen it if thousands of pull clusters are too much for the API server.
  heartbeatPeriod: 30s
  # See docs/sharding.md.
  sharding: false
  leaseDuration: 20s
  # With true, nothing is deployed to the management cluster, and the hub is not bound to cluster-admin.
  readOnlyManagement: false
  clusterSummaries: auto
  autoDeployDependencies: true
  luaMethods: ""
  allowKubeconfigExec: false
  agentTokenDuration: 1h
  guardCount: 10
  guardPercent: 50
  guardWindow: 5m
  # An empty list leaves the flag at its default.
  allowInternalHosts: []
  fluxArtifactHosts: []

rbac:
  # With hub.readOnlyManagement: rules for further kinds that templates and EventSources read.
  extraRules: []

# The HTTPS endpoint behind `pennant register --pull --url`.
join:
  enabled: false
  # Where kubectl and new clusters reach the Service, such as https://join.example.com.
  url: ""
  # A Secret of type kubernetes.io/tls for that host, in the release's namespace.
  tlsSecretName: ""
  service:
    type: ClusterIP
    port: 443
    annotations: {}
    loadBalancerSourceRanges: []

tenants:
  # Stop everybody but administrators from claiming another's identity. See docs/tenants.md.
  admissionPolicy: true

# See docs/metrics.md. The labels are those that your Prometheus and Grafana select.
monitoring:
  # These two need the Prometheus Operator's CRDs.
  podMonitor:
    enabled: false
    labels: {}
  alerts:
    enabled: false
    labels: {}
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: "1"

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
