apiVersion: v1
kind: ConfigMap
metadata:
  name: gateway-defaults
  namespace: default
data:
  values.yaml: |
    replicas: 2
    loadBalancer: none
    registry: registry.example.com
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: gateway-provider-aws
  namespace: default
data:
  values.yaml: |
    loadBalancer: nlb
    registry: aws.registry.example.com
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: gateway-region-eu-west-1
  namespace: default
data:
  values.yaml: |
    replicas: 3
    registry: eu.registry.example.com
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: gateway-cluster-shop
  namespace: fleet
data:
  values.yaml: |
    replicas: 8
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata:
  name: gateway
spec:
  clusterSelector:
    matchLabels:
      gateway: required
  helmCharts:
    - repositoryURL: https://charts.example.com
      repositoryName: example
      chartName: gateway
      chartVersion: 1.0.0
      releaseName: gateway
      releaseNamespace: gateway
      # Later entries win, key by key. A cluster without a fact skips that layer.
      valuesFrom:
        - kind: ConfigMap
          namespace: default
          name: gateway-defaults
        - kind: ConfigMap
          namespace: default
          name: 'gateway-provider-{{ dig "provider" "unknown" .Facts }}'
          optional: true
        - kind: ConfigMap
          namespace: default
          name: 'gateway-region-{{ dig "region" "unknown" .Facts }}'
          optional: true
        # Without a namespace, it is looked for next to the cluster's registration.
        - kind: ConfigMap
          name: "gateway-cluster-{{ .Cluster.metadata.name }}"
          optional: true
