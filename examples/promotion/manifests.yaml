apiVersion: v1
kind: ConfigMap
metadata:
  name: gateway-values
  namespace: default
data:
  values.yaml: |
    resources:
      limits:
        memory: 256Mi
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterPromotion
metadata:
  name: gateway
  annotations:
    pennant.dev/rollback-after: 10m
spec:
  profileSpec:
    maxUpdate: 25%
    helmCharts:
    - repositoryURL: https://charts.example.com
      repositoryName: example
      chartName: example/gateway
      chartVersion: 1.x
      releaseName: gateway
      releaseNamespace: gateway
      valuesFrom:
      - kind: ConfigMap
        namespace: default
        name: gateway-values
  stages:
  - name: staging
    clusterSelector:
      matchLabels:
        gateway: staging
    trigger:
      manual:
        delay: 5m
        postDelayHealthChecks:
        - name: available
          featureID: Helm
          group: apps
          version: v1
          kind: Deployment
          namespace: gateway
          evaluateCEL:
          - name: all-replicas
            rule: resource.status.availableReplicas == resource.spec.replicas
  - name: production
    clusterSelector:
      matchLabels:
        gateway: production
