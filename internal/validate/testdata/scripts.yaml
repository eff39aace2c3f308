apiVersion: lib.projectsveltos.io/v1beta1
kind: EventSource
metadata: {name: services}
spec:
  resourceSelectors:
  - group: ""
    version: v1
    kind: Service
    evaluate: |
      function evaluate()
        x = = 1
        #! error spec.resourceSelectors[0].evaluate:
      end
    evaluateCEL:
    - {name: a, rule: "true && nope"}
    #! error :32: EventSource services: spec.resourceSelectors[0].evaluateCEL[0].rule: undeclared reference
    labelFilters:
    - {key: a, operation: Is}
    #! error operation must be one of
    - {key: a b, operation: Has}
    #! error labelFilters[1]
  aggregatedSelection: function select() end
  #! error defines no function evaluate
---
apiVersion: lib.projectsveltos.io/v1beta1
kind: EventTrigger
metadata: {name: policies}
spec:
  sourceClusterSelector: {matchLabels: {env: prod}}
  eventSourceName: servcies
  #! warning did you mean EventSource services, at a.yaml:1?
  profileNameFormat: "{{ .Resource.metadata.name }}"
  #! error .Resource needs oneForEvent: true
  policyRefs:
  - {kind: ConfigMap, namespace: default, name: instantiated}
  - {kind: ConfigMap, namespace: default, name: plain}
  - {kind: ConfigMap, namespace: default, name: lua}
  - {kind: Secret, namespace: default, name: opaque}
  - {kind: Secret, namespace: default, name: on-the-hub}
  #! unchecked Secret default/on-the-hub is not in the files
  - {kind: Secret, namespace: default, name: perhaps, optional: true}
  patches:
  - patch: "- {op: add}"
  #! error spec.patches[0]
  validateHealths:
  - name: a
    featureID: Resources
    version: v1
    kind: Pod
    script: function evaluate(
    #! error spec.validateHealths[0].script
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: instantiated
  annotations: {projectsveltos.io/instantiate: ok}
data:
  a.yaml: |
    kind: Namespace
    name: {{ .Cluster.metadata.name | uper }}
    #! error data[a.yaml]: function "uper" not defined
  b.yaml: |
    {{ range .Resources }}{{ .metadata.name }}{{ end }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: plain}
data:
  a.yaml: |
    apiVersion: v1
    kind: Namespace
    metadata:
      name: {{ .Cluster.metadata.name }}
      #! error to render it, add the annotation
    ---
    apiVersion: config.projectsveltos.io/v1beta1
    kind: ClusterProfile
    metadata: {name: inner}
    spec:
      teir: 1
      #! error ClusterProfile inner: unknown field "spec.teir"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lua
  annotations: {projectsveltos.io/lua: ok}
data:
  a.lua: |
    function evaluate()
      return {resources = }
      #! error data[a.lua]
    end
---
apiVersion: v1
#! error a source must have type addons.projectsveltos.io/cluster-profile
kind: Secret
metadata: {name: opaque}
