apiVersion: v1
kind: ConfigMap
metadata:
  name: portal-values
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
  name: portal
  annotations:
    pennant.dev/rollback-after: 10m
spec:
  profileSpec:
    maxUpdate: 25%
    helmCharts:
    - repositoryURL: https://charts.example.com
      repositoryName: example
      chartName: example/portal
      chartVersion: 1.x
      releaseName: portal
      releaseNamespace: portal
      valuesFrom:
      - kind: ConfigMap
        namespace: default
        name: portal-values
  stages:
  - name: staging
    clusterSelector:
      matchLabels:
        portal: staging
    trigger:
      manual:
        delay: 5m
        postDelayHealthChecks:
        - name: available
          featureID: Helm
          group: apps
          version: v1
          kind: Deployment
          namespace: portal
          evaluateCEL:
          - name: all-replicas
            rule: resource.status.availableReplicas == resource.spec.replicas
  - name: production
    clusterSelector:
      matchLabels:
        portal: production
