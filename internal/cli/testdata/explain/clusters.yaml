apiVersion: lib.projectsveltos.io/v1beta1
kind: SveltosCluster
metadata: {namespace: fleet, name: pull, labels: {cache: local}}
spec: {}
---
apiVersion: lib.projectsveltos.io/v1beta1
kind: SveltosCluster
metadata: {namespace: fleet, name: bare}
spec: {}
