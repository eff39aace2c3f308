---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: healthchecks.lib.projectsveltos.io
spec:
  group: lib.projectsveltos.io
  names:
    categories:
    - pennant
    kind: HealthCheck
    listKind: HealthCheckList
    plural: healthchecks
    singular: healthcheck
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: |-
          HealthCheck says when objects in a cluster are healthy. It is evaluated in
          each cluster that a ClusterHealthCheck which refers to it selects.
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
            description: spec says which objects are judged, and how.
            properties:
              collectResources:
                default: false
                description: 'collectResources has no effect, and status says so:
                  the objects stay in their cluster.'
                type: boolean
              evaluateHealth:
                description: |-
                  evaluateHealth is Lua whose evaluate() reads the global resources, and returns
                  a table whose resources lists entries of resource, status and message. A
                  status is Healthy, Progressing, Degraded or Suspended.
                minLength: 1
                type: string
              evaluateIndependently:
                default: true
                description: |-
                  evaluateIndependently lets the script be given the objects in batches. Set it
                  to false if the script compares objects with each other.
                type: boolean
              resourceSelectors:
                description: resourceSelectors selects the objects to judge.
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
                      description: evaluateCEL lists CEL rules over the variable resource.
                        One true rule is a match.
                      items:
                        description: CELRule is a named CEL expression.
                        properties:
                          name:
                            description: name identifies the rule in messages.
                            type: string
                          rule:
                            description: rule is a boolean expression over the variable
                              resource.
                            type: string
                        required:
                        - name
                        - rule
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    group:
                      description: group is the API group. Empty means the core group.
                      type: string
                    kind:
                      description: kind is the kind. One that the cluster lacks selects
                        nothing until it appears.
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
                            description: operation is the test. Different also holds
                              when the label is absent.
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
                      description: selector is a label selector that must hold as
                        well.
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
            - evaluateHealth
            - resourceSelectors
            type: object
          status:
            default:
              observedGeneration: -1
            description: status says whether the check can be evaluated.
            properties:
              conditions:
                description: conditions holds Ready, which is false when a selector
                  or script is faulty.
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
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
