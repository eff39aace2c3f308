apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata:
  name: canary
  annotations:
    # Short, so that the example is quick. Allow a real chart some minutes.
    pennant.dev/rollback-after: 10s
spec:
  clusterSelector:
    matchLabels:
      canary: required
  maxUpdate: 1
  helmCharts:
    - repositoryURL: https://charts.example.com
      repositoryName: example
      chartName: hello
      chartVersion: 1.0.0
      releaseName: canary
      releaseNamespace: canary
      options:
        # The release is healthy only once its Deployment is.
        wait: true
