apiVersion: v1
kind: ServiceAccount
metadata:
  name: vault-reader
  namespace: fleet
---
apiVersion: external-secrets.io/v1
kind: SecretStore
metadata:
  name: vault
  namespace: fleet
spec:
  provider:
    vault:
      server: https://vault.example.com
      path: secret
      version: v2
      auth:
        kubernetes:
          mountPath: kubernetes
          role: fleet-kubeconfigs
          serviceAccountRef:
            name: vault-reader
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  name: prod-kubeconfig
  namespace: fleet
spec:
  # Keep an old credential valid for at least this long after Vault has the new one.
  refreshInterval: 5m
  secretStoreRef:
    kind: SecretStore
    name: vault
  target:
    name: prod-kubeconfig
  data:
    - secretKey: kubeconfig
      remoteRef:
        key: clusters/prod
        property: kubeconfig
---
apiVersion: lib.projectsveltos.io/v1beta1
kind: SveltosCluster
metadata:
  name: prod
  namespace: fleet
  labels:
    env: prod
spec:
  kubeconfigName: prod-kubeconfig
  kubeconfigKeyName: kubeconfig
