# The namespace is declared here, so that it can enforce the restricted standard.
apiVersion: v1
kind: Namespace
metadata:
  name: pennant-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    # It holds the hub's key, and the record of what was deployed to this cluster.
    kustomize.toolkit.fluxcd.io/prune: disabled
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: pennant
  namespace: pennant-system
spec:
  interval: 1h
  url: https://charts.example.com
---
# The CRDs are among the chart's templates, so they need no policy of Flux's to be upgraded.
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: pennant
  namespace: pennant-system
spec:
  interval: 1h
  chart:
    spec:
      chart: pennant
      version: 0.1.0
      sourceRef:
        kind: HelmRepository
        name: pennant
  # A rollback could put an older hub on formats that a newer one has written. Try again instead.
  install:
    strategy:
      name: RetryOnFailure
  upgrade:
    strategy:
      name: RetryOnFailure
  values:
    image:
      repository: registry.example.com/pennant-hub
