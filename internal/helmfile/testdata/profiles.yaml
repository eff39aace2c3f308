---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata:
  labels:
    tier: web
  name: shop-production
spec:
  clusterSelector:
    matchLabels:
      helmfile-environment: production
  helmCharts:
  - chartName: example/echo
    chartVersion: 1.0.0
    options:
      upgradeOptions:
        maxHistory: 10
    releaseName: shop
    releaseNamespace: shop
    repositoryName: example
    repositoryURL: https://charts.example.com
    values: |
      host: shop.production.example.com
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata:
  labels:
    team: platform
    tier: base
  name: ingress-production
spec:
  clusterSelector:
    matchLabels:
      helmfile-environment: production
  dependsOn:
  - certificates-production
  helmCharts:
  - chartName: example/echo
    chartVersion: 1.0.0
    options:
      atomic: true
      timeout: 10m0s
      upgradeOptions:
        maxHistory: 10
      wait: true
    releaseName: ingress
    releaseNamespace: edge
    repositoryName: example
    repositoryURL: https://charts.example.com
    values: |
      banner: |
        welcome
      build: "7"
      class: default
      enabled: true
      fullname: edge-ingress
      hosts:
      - name: a
      - name: b,c
        tls: true
      inline:
        answer: "yes"
        kept: 1
        list:
        - c
      owner: platform/ingress
      ports.http: 80
      replicas: 3
      size:
        memory: 1Gi
        replicas: 3
      version: "1.10"
      zones:
      - 1
      - north
---
apiVersion: v1
data:
  values.yaml: |
    alert: '{{ $labels.instance }} is down'
kind: ConfigMap
metadata:
  name: certificates-production-values
  namespace: default
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata:
  labels:
    team: platform
  name: certificates-production
spec:
  clusterSelector:
    matchLabels:
      helmfile-environment: production
  helmCharts:
  - chartName: example/echo
    chartVersion: 1.0.0
    options:
      installOptions:
        createNamespace: false
      timeout: 10m0s
      upgradeOptions:
        maxHistory: 3
    releaseName: certificates
    releaseNamespace: security
    repositoryName: example
    repositoryURL: https://charts.example.com
    valuesFrom:
    - kind: ConfigMap
      name: certificates-production-values
      namespace: default
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata:
  labels:
    team: platform
  name: blue-worker-production
spec:
  clusterSelector:
    matchLabels:
      helmfile-environment: production
  helmCharts:
  - chartName: example/echo
    chartVersion: 1.0.0
    options:
      timeout: 10m0s
      upgradeOptions:
        maxHistory: 10
    releaseName: worker
    releaseNamespace: blue
    repositoryName: example
    repositoryURL: https://charts.example.com
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata:
  labels:
    team: platform
  name: green-worker-production
spec:
  clusterSelector:
    matchLabels:
      helmfile-environment: production
  helmCharts:
  - chartName: example/echo
    chartVersion: 1.0.0
    options:
      timeout: 10m0s
      upgradeOptions:
        maxHistory: 10
    releaseName: worker
    releaseNamespace: green
    repositoryName: example
    repositoryURL: https://charts.example.com
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata:
  labels:
    team: platform
  name: legacy-production
spec:
  clusterSelector:
    matchLabels:
      helmfile-environment: production
  helmCharts:
  - chartName: example/echo
    chartVersion: 1.0.0
    helmChartAction: Uninstall
    options:
      timeout: 10m0s
      upgradeOptions:
        maxHistory: 10
    releaseName: legacy
    releaseNamespace: edge
    repositoryName: example
    repositoryURL: https://charts.example.com
