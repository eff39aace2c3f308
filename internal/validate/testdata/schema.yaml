apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata:
  name: Web
  #! error metadata.name must be at most 253 lower-case
  lables: {a: b}
  #! error unknown field "metadata.lables"; did you mean labels?
  annotations:
    pennant.dev/helm-egine: flux
    #! warning did you mean pennant.dev/helm-engine?
spec:
  clusterSelector: {matchLabels: {env: prod}}
  syncMode: continuous
  #! error spec.syncMode must be one of OneTime, Continuous, ContinuousWithDriftDetection, DryRun; did you mean Continuous?
  tier: 10
  tier: high
  #! error spec.tier must be a whole number
  #! warning spec.tier is given twice
  releaseName: web
  #! error it belongs under helmCharts
  helmCharts:
  - repositoryURL: https://charts.example.com
    chartName: web
    chartVersion: 1.10
    #! error chartVersion must be text; put it in quotes
    releaseName: web
    releaseNamspace: web
    #! error did you mean releaseNamespace?
    values:
    #! error values must be text; for a block of text, put | after the colon
      replicas: 2
    options: {timeout: 5 minutes}
    #! error timeout must be a duration such as 90s
  - {repositoryURL: https://charts.example.com, releaseName: a, releaseNamespace: a}
  #! error spec.helmCharts[1]: chartName and chartVersion
  - {repositoryURL: charts.example.com, chartName: b, chartVersion: "1", releaseNamespace: b, releaseName: b}
  #! error repositoryURL must begin with https://
  policyRefs:
  - name: web
  #! error set either kind and name, or remoteURL
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfle
#! error unknown kind "ClusterProfle"; did you mean ClusterProfile?
metadata: {name: a}
---
apiVersion: config.projectsveltos.io/v1beta1
#! error apiVersion must be lib.projectsveltos.io/v1beta1
kind: EventSource
metadata: {name: a}
---
apiVersion: config.projectsveltos.io/v1alpha1
#! error apiVersion must be config.projectsveltos.io/v1beta1
kind: Profile
metadata: {name: a}
spec: {clusterSelector: {matchLabels: {env: prod}}}
---
apiVersion: example.com/v1
kind: Profile
metadata: {name: of-another-project}
spec: {anything: true}
---
apiVersion: v1
kind: Secret
metadata: {name: a}
data: {password: not base64}
#! error data.password must be base64
