ConfigMap fleet/plain:
  data: {all: "{apiVersion: v1, kind: ConfigMap, metadata: {name: plain, namespace: apps}, data: {a: b}}"}
ConfigMap fleet/settings:
  data: {size: large}
ConfigMap fleet/login:
  metadata: {annotations: {projectsveltos.io/template: ok}}
  data:
    all: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: login, namespace: apps}
      data:
        password: {{ randAlphaNum 16 | quote }}
        zone: {{ .Cluster.metadata.labels.zone }}
        size: {{ (getResource "Settings").data.size }}
ConfigMap fleet/note:
  metadata: {annotations: {projectsveltos.io/instantiate: ok}}
  data:
    all: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: {{ .Resource.metadata.name }}, namespace: apps}
      data: {password: {{ randAlphaNum 16 | quote }}}
ClusterProfile app:
  spec:
    clusterSelector: {matchLabels: {env: prod}}
    syncMode: ContinuousWithDriftDetection
    templateResourceRefs: [{identifier: Settings, resource: {apiVersion: v1, kind: ConfigMap, name: settings}}]
    policyRefs: [{kind: ConfigMap, name: plain}, {kind: ConfigMap, name: login}]
    helmCharts:
      - repositoryURL: https://charts.test
        chartName: db
        chartVersion: 1.0.0
        releaseName: db
        releaseNamespace: apps
        values: "password: {{ randAlphaNum 16 | quote }}"
    patches: [{target: {kind: ConfigMap}, patch: "[{op: add, path: /data/patched, value: yes please}]"}]
EventTrigger react:
  spec:
    sourceClusterSelector: {matchLabels: {env: prod}}
    eventSourceName: services
    oneForEvent: true
    policyRefs: [{kind: ConfigMap, name: note}]
