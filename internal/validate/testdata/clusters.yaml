apiVersion: lib.projectsveltos.io/v1beta1
kind: SveltosClusterList
items:
- {metadata: {namespace: fleet, name: a, labels: {env: prod, zone: north}}, spec: {}}
- {metadata: {namespace: fleet, name: b, labels: {env: prod}}, spec: {}}
- {metadata: {namespace: fleet, name: c, labels: {env: prod}}, spec: {}}
- {metadata: {namespace: fleet, name: d, labels: {env: prod}}, spec: {}}
- {metadata: {namespace: fleet, name: e, labels: {env: prod}}, spec: {activeWindow: {from: "0 8 * *", to: "0 9 * * *"}}}
#! error spec.activeWindow: from: a cron expression has 5 fields, not 4
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: zones
  namespace: fleet
  annotations: {projectsveltos.io/template: ok}
data:
  a.yaml: |
    apiVersion: v1
    kind: Namespace
    metadata:
      name: {{ .Cluster.metadata.labels.zone }}
      #! error map has no entry for key "zone" (on fleet/b, fleet/c, fleet/d and 1 more)
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: first}
spec:
  clusterSelector: {matchLabels: {env: prod}}
  policyRefs:
  - {kind: ConfigMap, name: zones}
  helmCharts:
  - {repositoryURL: https://charts.example.com, chartName: web, chartVersion: 1.0.0, releaseName: web, releaseNamespace: web}
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: rival}
spec:
  clusterSelector: {matchLabels: {zone: north}}
  helmCharts:
  - {repositoryURL: https://charts.example.com, chartName: db, chartVersion: 1.0.0, releaseName: db, releaseNamespace: web}
  - {repositoryURL: https://charts.example.com, chartName: web, chartVersion: 2.0.0, releaseName: web, releaseNamespace: web}
  #! error also comes from ClusterProfile first; give one of them a lower tier (on fleet/a)
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: values}
spec:
  clusterSelector: {matchLabels: {env: prod}}
  policyRefs:
  - {kind: ConfigMap, name: "{{ .Cluster.metadata.name }}-extras"}
  #! unchecked ConfigMap fleet/a-extras is not in the files (on fleet/a, fleet/b, fleet/c and 2 more)
  helmCharts:
  - repositoryURL: https://charts.example.com
    chartName: cache
    chartVersion: 1.0.0
    releaseName: cache
    releaseNamespace: web
    values: |
      replicas: 1
      zone: {{ .Cluster.metadata.labels.zone }}
      #! error (on fleet/b, fleet/c, fleet/d and 1 more)
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: broken-everywhere}
spec:
  clusterSelector: {matchLabels: {env: prod}}
  helmCharts:
  - repositoryURL: https://charts.example.com
    chartName: a
    chartVersion: "{{ .Clustr.spec }}"
    #! error did you mean Cluster?
    releaseName: a
    releaseNamespace: a
    values: |
      a: 1
      b: {{ nope }}
      #! error function "nope" not defined
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: hen}
spec:
  dependsOn: [egg]
  #! error forms a cycle: egg -> hen -> egg
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: egg}
spec:
  clusterSelector: {matchLabels: {env: prod}}
  dependsOn:
  #! error forms a cycle
  - hen
  - on-the-hub
  #! unchecked ClusterProfile on-the-hub is not in the files
