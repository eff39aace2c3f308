---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: sveltosclusters.lib.projectsveltos.io
spec:
  group: lib.projectsveltos.io
  names:
    categories:
    - pennant
    kind: SveltosCluster
    listKind: SveltosClusterList
    plural: sveltosclusters
    singular: sveltoscluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.connectionStatus
      name: Connection
      type: string
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .spec.pullMode
      name: Pull
      priority: 1
      type: boolean
    - jsonPath: .spec.paused
      name: Paused
      priority: 1
      type: boolean
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: SveltosCluster registers a cluster. Profiles and triggers select
          it by its labels.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            default: {}
            description: spec says how the cluster is reached, and when it may be
              changed.
            properties:
              activeWindow:
                description: activeWindow sets and clears paused on a schedule.
                properties:
                  from:
                    description: from is when the window opens, as a five-field cron
                      expression in UTC.
                    minLength: 1
                    type: string
                  to:
                    description: to is when the window closes, as a five-field cron
                      expression in UTC.
                    minLength: 1
                    type: string
                required:
                - from
                - to
                type: object
              consecutiveFailureThreshold:
                default: 3
                description: |-
                  consecutiveFailureThreshold is the number of failed probes or missed
                  heartbeats in a row after which the cluster is Down. A failing liveness check
                  counts at once, and again every minute.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              data:
                additionalProperties:
                  type: string
                description: data holds facts about the cluster for templates to read.
                type: object
              kubeconfigKeyName:
                description: |-
                  kubeconfigKeyName is the key of the kubeconfig in that Secret. Unset means
                  kubeconfig, else value, else config, else the first key in alphabetical order.
                type: string
              kubeconfigName:
                description: |-
                  kubeconfigName names the Secret in this namespace that holds the cluster's
                  kubeconfig. It defaults to the cluster's name followed by -sveltos-kubeconfig.
                type: string
              livenessChecks:
                description: livenessChecks must keep passing for a ready cluster
                  to stay Healthy.
                items:
                  description: ClusterCheck is a condition over objects in a cluster.
                  properties:
                    condition:
                      description: |-
                        condition is Lua whose evaluate() judges the global resources, and returns a
                        table with pass and message. An empty condition passes.
                      type: string
                    name:
                      description: name identifies the check in messages.
                      type: string
                    resourceSelectors:
                      description: resourceSelectors selects the objects.
                      items:
                        description: |-
                          ResourceSelector selects objects in a cluster. Kind, namespace, name and
                          labels must all match. If there are scripts, one of them must match too.
                        properties:
                          evaluate:
                            description: |-
                              evaluate is Lua whose evaluate() judges the global obj, and returns a table
                              with matching and message.
                            type: string
                          evaluateCEL:
                            description: evaluateCEL lists CEL rules over the variable
                              resource. One true rule is a match.
                            items:
                              description: CELRule is a named CEL expression.
                              properties:
                                name:
                                  description: name identifies the rule in messages.
                                  type: string
                                rule:
                                  description: rule is a boolean expression over the
                                    variable resource.
                                  type: string
                              required:
                              - name
                              - rule
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          group:
                            description: group is the API group. Empty means the core
                              group.
                            type: string
                          kind:
                            description: kind is the kind. One that the cluster lacks
                              selects nothing until it appears.
                            minLength: 1
                            type: string
                          labelFilters:
                            description: labelFilters must all hold.
                            items:
                              description: LabelFilter tests one label.
                              properties:
                                key:
                                  description: key is the label's key.
                                  type: string
                                operation:
                                  description: operation is the test. Different also
                                    holds when the label is absent.
                                  enum:
                                  - Equal
                                  - Different
                                  - Has
                                  - DoesNotHave
                                  type: string
                                value:
                                  description: value is what Equal and Different compare
                                    with.
                                  type: string
                              required:
                              - key
                              - operation
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          name:
                            description: name selects one object. Empty means any.
                            type: string
                          namespace:
                            description: namespace is where to look. Empty means everywhere.
                            type: string
                          selector:
                            description: selector is a label selector that must hold
                              as well.
                            properties:
                              matchExpressions:
                                description: matchExpressions is a list of label selector
                                  requirements. The requirements are ANDed.
                                items:
                                  description: |-
                                    A label selector requirement is a selector that contains values, a key, and an operator that
                                    relates the key and values.
                                  properties:
                                    key:
                                      description: key is the label key that the selector
                                        applies to.
                                      type: string
                                    operator:
                                      description: |-
                                        operator represents a key's relationship to a set of values.
                                        Valid operators are In, NotIn, Exists and DoesNotExist.
                                      type: string
                                    values:
                                      description: |-
                                        values is an array of string values. If the operator is In or NotIn,
                                        the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                        the values array must be empty. This array is replaced during a strategic
                                        merge patch.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  required:
                                  - key
                                  - operator
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: |-
                                  matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                  map is equivalent to an element of matchExpressions, whose key field is "key", the
                                  operator is "In", and the values array contains only "value". The requirements are ANDed.
                                type: object
                            type: object
                            x-kubernetes-map-type: atomic
                          version:
                            description: version is the API version.
                            minLength: 1
                            type: string
                        required:
                        - group
                        - kind
                        - version
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - condition
                  - name
                  - resourceSelectors
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              paused:
                description: paused holds back deployments and removals. The cluster
                  is still selected.
                type: boolean
              pullMode:
                default: false
                description: |-
                  pullMode says that an agent in the cluster dials the hub, which then needs
                  no kubeconfig. It cannot be changed.
                type: boolean
                x-kubernetes-validations:
                - message: pullMode cannot be changed; register the cluster anew
                  rule: self == oldSelf
              readinessChecks:
                description: |-
                  readinessChecks must pass before the cluster first becomes ready. They are
                  not evaluated after that.
                items:
                  description: ClusterCheck is a condition over objects in a cluster.
                  properties:
                    condition:
                      description: |-
                        condition is Lua whose evaluate() judges the global resources, and returns a
                        table with pass and message. An empty condition passes.
                      type: string
                    name:
                      description: name identifies the check in messages.
                      type: string
                    resourceSelectors:
                      description: resourceSelectors selects the objects.
                      items:
                        description: |-
                          ResourceSelector selects objects in a cluster. Kind, namespace, name and
                          labels must all match. If there are scripts, one of them must match too.
                        properties:
                          evaluate:
                            description: |-
                              evaluate is Lua whose evaluate() judges the global obj, and returns a table
                              with matching and message.
                            type: string
                          evaluateCEL:
                            description: evaluateCEL lists CEL rules over the variable
                              resource. One true rule is a match.
                            items:
                              description: CELRule is a named CEL expression.
                              properties:
                                name:
                                  description: name identifies the rule in messages.
                                  type: string
                                rule:
                                  description: rule is a boolean expression over the
                                    variable resource.
                                  type: string
                              required:
                              - name
                              - rule
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          group:
                            description: group is the API group. Empty means the core
                              group.
                            type: string
                          kind:
                            description: kind is the kind. One that the cluster lacks
                              selects nothing until it appears.
                            minLength: 1
                            type: string
                          labelFilters:
                            description: labelFilters must all hold.
                            items:
                              description: LabelFilter tests one label.
                              properties:
                                key:
                                  description: key is the label's key.
                                  type: string
                                operation:
                                  description: operation is the test. Different also
                                    holds when the label is absent.
                                  enum:
                                  - Equal
                                  - Different
                                  - Has
                                  - DoesNotHave
                                  type: string
                                value:
                                  description: value is what Equal and Different compare
                                    with.
                                  type: string
                              required:
                              - key
                              - operation
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          name:
                            description: name selects one object. Empty means any.
                            type: string
                          namespace:
                            description: namespace is where to look. Empty means everywhere.
                            type: string
                          selector:
                            description: selector is a label selector that must hold
                              as well.
                            properties:
                              matchExpressions:
                                description: matchExpressions is a list of label selector
                                  requirements. The requirements are ANDed.
                                items:
                                  description: |-
                                    A label selector requirement is a selector that contains values, a key, and an operator that
                                    relates the key and values.
                                  properties:
                                    key:
                                      description: key is the label key that the selector
                                        applies to.
                                      type: string
                                    operator:
                                      description: |-
                                        operator represents a key's relationship to a set of values.
                                        Valid operators are In, NotIn, Exists and DoesNotExist.
                                      type: string
                                    values:
                                      description: |-
                                        values is an array of string values. If the operator is In or NotIn,
                                        the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                        the values array must be empty. This array is replaced during a strategic
                                        merge patch.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  required:
                                  - key
                                  - operator
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: |-
                                  matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                  map is equivalent to an element of matchExpressions, whose key field is "key", the
                                  operator is "In", and the values array contains only "value". The requirements are ANDed.
                                type: object
                            type: object
                            x-kubernetes-map-type: atomic
                          version:
                            description: version is the API version.
                            minLength: 1
                            type: string
                        required:
                        - group
                        - kind
                        - version
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - condition
                  - name
                  - resourceSelectors
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              tokenRequestRenewalOption:
                description: |-
                  tokenRequestRenewalOption has the hub replace the kubeconfig's credentials
                  with a ServiceAccount token, and renew that before it expires.
                properties:
                  kubeconfigKeyName:
                    description: |-
                      kubeconfigKeyName is the Secret key that receives the renewed kubeconfig,
                      and that spec.kubeconfigKeyName is then set to. It defaults to re-kubeconfig.
                    type: string
                  renewTokenRequestInterval:
                    description: |-
                      renewTokenRequestInterval is the time between renewals. Above ten minutes,
                      they come ten minutes early. No token is kept beyond four fifths of its life.
                    minLength: 1
                    pattern: ^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$
                    type: string
                  saName:
                    description: |-
                      saName is the name of the ServiceAccount. It defaults to the one that the
                      kubeconfig signs in as.
                    type: string
                  saNamespace:
                    description: |-
                      saNamespace is the namespace of the ServiceAccount. It defaults to that of
                      the ServiceAccount that the kubeconfig signs in as.
                    type: string
                  tokenDuration:
                    description: |-
                      tokenDuration is the lifetime to ask for, which is at least ten minutes. It
                      defaults to the interval plus 30 minutes.
                    minLength: 1
                    pattern: ^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$
                    type: string
                required:
                - renewTokenRequestInterval
                type: object
              workloadIdentity:
                description: |-
                  workloadIdentity reaches the cluster with a cloud identity. It is not
                  supported: a cluster that sets it does not become ready.
                properties:
                  aws:
                    description: aws describes an EKS cluster.
                    properties:
                      clusterName:
                        description: clusterName is the cluster's name in EKS.
                        type: string
                      region:
                        description: region is the cluster's region.
                        type: string
                      roleARN:
                        description: roleARN is the role to assume.
                        type: string
                    required:
                    - clusterName
                    type: object
                  azure:
                    description: azure describes an AKS cluster.
                    properties:
                      clientID:
                        description: clientID is the identity.
                        type: string
                      clusterName:
                        description: clusterName is the cluster's name in AKS.
                        type: string
                      resourceGroup:
                        description: resourceGroup is the cluster's resource group.
                        type: string
                      subscriptionID:
                        description: subscriptionID is the cluster's subscription.
                        type: string
                      tenantID:
                        description: tenantID is the directory of the identity.
                        type: string
                    required:
                    - clientID
                    - tenantID
                    type: object
                  caSecretRef:
                    description: caSecretRef names a Secret with the API server's
                      certificate authority.
                    properties:
                      name:
                        default: ""
                        description: |-
                          Name of the referent.
                          This field is effectively required, but due to backwards compatibility is
                          allowed to be empty. Instances of this type with an empty value here are
                          almost certainly wrong.
                          More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                        type: string
                    type: object
                    x-kubernetes-map-type: atomic
                  endpoint:
                    description: endpoint is the address of the cluster's API server.
                    type: string
                  gcp:
                    description: gcp describes a GKE cluster.
                    properties:
                      clusterName:
                        description: clusterName is the cluster's name in GKE.
                        type: string
                      location:
                        description: location is the cluster's region or zone.
                        type: string
                      projectID:
                        description: projectID is the cluster's project.
                        type: string
                    required:
                    - clusterName
                    - location
                    - projectID
                    type: object
                  provider:
                    description: provider is the cloud.
                    enum:
                    - AWS
                    - GCP
                    - Azure
                    type: string
                required:
                - endpoint
                - provider
                type: object
            type: object
            x-kubernetes-validations:
            - message: workloadIdentity cannot be combined with pullMode
              rule: '!has(self.workloadIdentity) || !self.pullMode'
          status:
            default:
              observedGeneration: -1
            description: status says whether the cluster answers.
            properties:
              agentLastReportTime:
                description: |-
                  agentLastReportTime is the last heartbeat of a pull agent at the time that
                  connectionStatus last changed. The agent's Lease has the latest one.
                format: date-time
                type: string
              conditions:
                description: |-
                  conditions holds Ready, which is true while the cluster is ready and
                  answers; TokenRenewal, which is false while the token cannot be renewed;
                  and Unsupported, which names fields that have no effect.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              connectionStatus:
                description: connectionStatus is Healthy or Down.
                enum:
                - Healthy
                - Down
                type: string
              facts:
                description: facts is what has been observed of the cluster. A fact
                  stays once it is known.
                properties:
                  architectures:
                    description: architectures lists the processor architectures of
                      the Nodes, in alphabetical order.
                    items:
                      maxLength: 63
                      type: string
                    maxItems: 8
                    type: array
                    x-kubernetes-list-type: atomic
                  distribution:
                    description: distribution is the make of Kubernetes, such as eks,
                      k3s or openshift.
                    maxLength: 63
                    type: string
                  provider:
                    description: provider is what runs the Nodes, such as aws, azure
                      or gcp.
                    maxLength: 63
                    type: string
                  region:
                    description: region is the region that all Nodes are in.
                    maxLength: 63
                    type: string
                type: object
              failureMessage:
                description: failureMessage says why the cluster is Down.
                type: string
              lastContactTime:
                description: lastContactTime is when a cluster that is Down last answered,
                  if that is known.
                format: date-time
                type: string
              lastReconciledTokenRequestAt:
                description: lastReconciledTokenRequestAt is when the token was last
                  renewed, in RFC 3339.
                type: string
              nextPause:
                description: nextPause is when activeWindow next closes.
                format: date-time
                type: string
              nextUnpause:
                description: nextUnpause is when activeWindow next opens.
                format: date-time
                type: string
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              ready:
                description: |-
                  ready turns true once the cluster answers and passes its readiness checks. It
                  stays true, so that an outage never makes the cluster stop matching.
                type: boolean
              version:
                description: version is the version of the cluster's API server.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
