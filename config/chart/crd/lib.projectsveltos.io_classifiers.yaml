---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: classifiers.lib.projectsveltos.io
spec:
  group: lib.projectsveltos.io
  names:
    categories:
    - pennant
    kind: Classifier
    listKind: ClassifierList
    plural: classifiers
    singular: classifier
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.matchingClusterCount
      name: Matching
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Classifier labels every cluster that meets its constraints, for
          as long as it does.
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
            description: spec says which clusters get which labels.
            properties:
              classifierLabels:
                description: |-
                  classifierLabels are set on the SveltosCluster of each cluster that matches,
                  and removed when it no longer does or the Classifier is deleted.
                items:
                  description: ClassifierLabel is a label for clusters.
                  properties:
                    key:
                      description: key is the label's key. On each cluster, one Classifier
                        at most owns it.
                      type: string
                    value:
                      description: value is the label's value.
                      type: string
                  required:
                  - key
                  - value
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              deployedResourceConstraint:
                description: deployedResourceConstraint is about the objects in the
                  cluster.
                properties:
                  aggregatedClassification:
                    description: |-
                      aggregatedClassification is Lua whose evaluate() reads all selected objects in
                      the global resources, and returns a table whose field matching decides.
                    type: string
                  resourceSelectors:
                    description: resourceSelectors must each select something, unless
                      aggregatedClassification is set.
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
                - resourceSelectors
                type: object
              kubernetesVersionConstraints:
                description: kubernetesVersionConstraints are compared with the cluster's
                  status.version.
                items:
                  description: KubernetesVersionConstraint compares major, minor and
                    patch version, and nothing after them.
                  properties:
                    comparison:
                      description: comparison has the cluster's version on its left.
                      enum:
                      - Equal
                      - NotEqual
                      - GreaterThan
                      - LessThan
                      - GreaterThanOrEqualTo
                      - LessThanOrEqualTo
                      type: string
                    version:
                      description: version is written as 1.30.2 or v1.30.2. 1.30 means
                        1.30.0.
                      type: string
                  required:
                  - comparison
                  - version
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            required:
            - classifierLabels
            type: object
          status:
            default:
              observedGeneration: -1
            description: status says how many clusters match, and where a label could
              not be set.
            properties:
              conditions:
                description: |-
                  conditions holds Ready, which is true when every ready cluster has been
                  judged, and those that match have the labels.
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
              conflictCount:
                description: conflictCount counts the matching clusters on which a
                  label belongs to somebody else.
                format: int32
                type: integer
              conflicts:
                description: conflicts lists the first of them, and names the owners.
                items:
                  description: ClusterFailure says what went wrong on one cluster.
                  properties:
                    cluster:
                      description: cluster is the cluster, as namespace/name.
                      type: string
                    message:
                      description: message is the cause.
                      type: string
                  required:
                  - cluster
                  - message
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              failureCount:
                description: failureCount counts the clusters that cannot be judged
                  or labelled. Their labels stay as they are.
                format: int32
                type: integer
              failures:
                description: failures lists the first of them.
                items:
                  description: ClusterFailure says what went wrong on one cluster.
                  properties:
                    cluster:
                      description: cluster is the cluster, as namespace/name.
                      type: string
                    message:
                      description: message is the cause.
                      type: string
                  required:
                  - cluster
                  - message
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              matchingClusterCount:
                description: matchingClusterCount counts the clusters that meet the
                  constraints, with or without a conflict.
                format: int32
                type: integer
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              pendingClusterCount:
                description: pendingClusterCount counts the ready clusters that have
                  yet to answer.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
