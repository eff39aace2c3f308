apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: everywhere}
spec:
  clusterSelector: {matchLabels: {env: prod}}
  policyRefs:
  - {kind: ConfigMap, namespace: default, name: shared}
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: north}
spec:
  clusterSelector:
    matchLabels: {env: prod}
    matchExpressions: [{key: zone, operator: In, values: [north]}]
  policyRefs:
  - {kind: ConfigMap, namespace: default, name: shared}
  #! warning also comes from ClusterProfile everywhere; give one of them a lower tier (on a cluster with only env=prod,zone=north)
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: ranked}
spec:
  clusterSelector: {matchLabels: {env: prod, zone: south}}
  tier: 50
  policyRefs:
  - {kind: ConfigMap, namespace: default, name: shared}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: shared}
data:
  a.yaml: "{apiVersion: v1, kind: Namespace, metadata: {name: shared}}"
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterPromotion
metadata: {name: web}
spec:
  stages:
  - {name: test, clusterSelector: {matchLabels: {env: test}}}
  profileSpec:
    policyRefs:
    - {kind: ConfigMap, namespace: default, name: templates}
    kustomizationRefs:
    - {kind: ConfigMap, namespace: default, name: shared}
    #! warning has no key kustomize.tar.gz
    helmCharts:
    - repositoryURL: https://charts.example.com
      chartName: a
      chartVersion: 1.0.0
      releaseName: a
      releaseNamespace: a
      values: "a: {{ .Cluster.metadata.labels.which.a.real.cluster.may.have }}"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: templates
  annotations: {projectsveltos.io/template: ok}
data:
  a.yaml: |
  #! warning after rendering: line 1: the object has no apiVersion
    kind: Namespace
    metadata: {name: "{{ .Cluster.metadata.name }}"}
