apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: web}
spec:
  clusterSelector:
    matchLabels: {env: prod}
  helmCharts:
  - repositoryURL: https://charts.example.com
    chartName: web
    chartVersion: 1.0.0
    releaseName: web
    releaseNamespace: web
    valuesFrom:
    - {kind: ConfigMap, name: "web-{{ .Cluster.metadata.name }}", optional: true}
    - {kind: ConfigMap, name: "{{ .Cluster.metadata.name }}", optional: true}
---
apiVersion: lib.projectsveltos.io/v1beta1
kind: SveltosCluster
metadata: {name: north, namespace: fleet, labels: {env: prod}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web-north, namespace: fleet}
data:
  values.yaml: |
    greeting: a: b
    #! error invalid YAML
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web-south, namespace: fleet}
data:
  values.yaml: |
    greeting: a: b
    #! warning if spec.helmCharts[0].valuesFrom[0] of ClusterProfile web reads it
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web-west, namespace: fleet}
data:
  values.yaml: |
    greeting: Hello
---
apiVersion: v1
kind: ConfigMap
metadata: {name: notes, namespace: fleet}
data:
  notes.txt: |
    greeting: a: b
