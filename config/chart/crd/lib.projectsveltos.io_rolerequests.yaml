---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: rolerequests.lib.projectsveltos.io
spec:
  group: lib.projectsveltos.io
  names:
    categories:
    - pennant
    kind: RoleRequest
    listKind: RoleRequestList
    plural: rolerequests
    singular: rolerequest
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.progress
      name: Clusters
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
          RoleRequest gives a tenant rights in managed clusters. Profiles, triggers and
          checks with the tenant's labels act with those rights and no others.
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
            description: spec says who is to have which rights, and where.
            properties:
              clusterSelector:
                description: clusterSelector selects the clusters by label.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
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
              expirationSeconds:
                description: 'expirationSeconds has no effect: tenants are impersonated,
                  and no token is issued.'
                format: int64
                maximum: 4294967296
                minimum: 0
                type: integer
              roleRefs:
                description: roleRefs lists sources of Roles and ClusterRoles, which
                  are deployed and bound to the tenant.
                items:
                  description: RoleRef is an object of the management cluster that
                    holds Roles and ClusterRoles.
                  properties:
                    kind:
                      description: kind is ConfigMap or Secret.
                      enum:
                      - Secret
                      - ConfigMap
                      type: string
                    name:
                      description: name is the object's name.
                      type: string
                    namespace:
                      description: namespace is the object's namespace.
                      type: string
                  required:
                  - kind
                  - name
                  - namespace
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              serviceAccountName:
                description: serviceAccountName names the tenant's ServiceAccount
                  in the management cluster.
                type: string
              serviceAccountNamespace:
                description: serviceAccountNamespace is the namespace of that ServiceAccount.
                type: string
            required:
            - serviceAccountName
            - serviceAccountNamespace
            type: object
          status:
            default:
              observedGeneration: -1
            description: status says where the rights are in place.
            properties:
              conditions:
                description: conditions holds Ready, which is true when every matched
                  cluster runs the current revision.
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
              failedClusterCount:
                description: failedClusterCount counts the clusters where the current
                  revision failed.
                format: int32
                type: integer
              failures:
                description: failures gives the cause for the first few clusters that
                  failed.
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
              matchedClusters:
                description: matchedClusters counts the clusters that are selected.
                format: int32
                type: integer
              matchingClusters:
                description: matchingClusters lists the first clusters that are selected.
                items:
                  description: ObjectReference contains enough information to let
                    you inspect or modify the referred object.
                  properties:
                    apiVersion:
                      description: API version of the referent.
                      type: string
                    fieldPath:
                      description: |-
                        If referring to a piece of an object instead of an entire object, this string
                        should contain a valid JSON/Go field access statement, such as desiredState.manifest.containers[2].
                        For example, if the object reference is to a container within a pod, this would take on a value like:
                        "spec.containers{name}" (where "name" refers to the name of the container that triggered
                        the event) or if no container name is specified "spec.containers[2]" (container with
                        index 2 in this pod). This syntax is chosen only to have some well-defined way of
                        referencing a part of an object.
                      type: string
                    kind:
                      description: |-
                        Kind of the referent.
                        More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
                      type: string
                    name:
                      description: |-
                        Name of the referent.
                        More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                      type: string
                    namespace:
                      description: |-
                        Namespace of the referent.
                        More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/namespaces/
                      type: string
                    resourceVersion:
                      description: |-
                        Specific resourceVersion to which this reference is made, if any.
                        More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#concurrency-control-and-consistency
                      type: string
                    uid:
                      description: |-
                        UID of the referent.
                        More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#uids
                      type: string
                  type: object
                  x-kubernetes-map-type: atomic
                type: array
                x-kubernetes-list-type: atomic
              observedAnnotations:
                description: |-
                  observedAnnotations is a digest of the annotations under pennant.dev/
                  that this status describes, since they do not change the generation.
                type: string
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              progress:
                description: progress gives ready and matched clusters, such as 2/3.
                type: string
              readyClusters:
                description: readyClusters counts the clusters where the current revision
                  is ready.
                format: int32
                type: integer
              rollout:
                description: rollout says how far the latest change has come, and
                  what came before it.
                properties:
                  blocking:
                    description: blocking lists the first clusters that hold a slot,
                      each with what keeps it from being healthy.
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
                  heldWithdrawal:
                    description: heldWithdrawal is a removal that waits for approval.
                    properties:
                      clusters:
                        description: clusters lists the first clusters that would
                          lose something, as namespace/name.
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                      count:
                        description: count is the number of clusters, or for a trigger
                          of matches, that would lose something.
                        format: int32
                        type: integer
                      gone:
                        description: gone is the number that had been withdrawn just
                          before the threshold was reached.
                        format: int32
                        type: integer
                      id:
                        description: id is the value of the annotation pennant.dev/approve-withdrawal
                          that releases exactly this removal.
                        type: string
                      objects:
                        description: objects lists the first objects and releases
                          that would go from one of them.
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                      of:
                        description: of is the number that there were before the change.
                        format: int32
                        type: integer
                    required:
                    - count
                    - id
                    - of
                    type: object
                  history:
                    description: history lists the last revisions, oldest first.
                    items:
                      description: Revision is one entry of a rollout's history.
                      properties:
                        causes:
                          description: causes lists the first inputs that changed.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        clusters:
                          description: clusters counts the clusters for which it changed
                            something.
                          format: int32
                          type: integer
                        finishedAt:
                          description: finishedAt is when it was complete, superseded
                            or rolled back.
                          format: date-time
                          type: string
                        message:
                          description: message says why it was rejected.
                          type: string
                        number:
                          description: number counts up from 1.
                          format: int64
                          type: integer
                        phase:
                          description: phase is where the revision stands, or how
                            it ended.
                          type: string
                        startedAt:
                          description: startedAt is when the hub noticed the change.
                          format: date-time
                          type: string
                      required:
                      - number
                      - phase
                      - startedAt
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  holds:
                    description: holds counts the withdrawals that have been held,
                      so that no approval serves twice.
                    format: int64
                    type: integer
                  limit:
                    description: limit is maxUpdate as a number of clusters. It is
                      absent if there is no limit.
                    format: int32
                    type: integer
                  phase:
                    description: phase is Progressing, Paused, Complete, RollingBack
                      or RolledBack.
                    type: string
                  rejected:
                    description: rejected is the revision that was rolled back. No
                      change goes out while it is set.
                    properties:
                      bundle:
                        description: bundle is the key of the bundle in that cluster,
                          as in its AgentReport.
                        type: string
                      cluster:
                        description: cluster is the one whose inputs have to change,
                          as namespace/name.
                        type: string
                      inputs:
                        description: inputs is a digest of the rejected inputs of
                          that bundle.
                        type: string
                      message:
                        description: message says why it was rejected.
                        type: string
                      revision:
                        description: revision is its number.
                        format: int64
                        type: integer
                      source:
                        description: source is the cluster in which a trigger's event
                          occurred, if it is another.
                        type: string
                    required:
                    - message
                    - revision
                    type: object
                  revision:
                    description: |-
                      revision is the number of the latest revision. A change of any input
                      that changes what a cluster has makes a new one.
                    format: int64
                    type: integer
                  skipped:
                    description: skipped counts the clusters that are offline or paused.
                      Any that lacks a change catches up later.
                    format: int32
                    type: integer
                  updated:
                    description: updated counts the clusters that have taken their
                      latest change and reported it healthy.
                    format: int32
                    type: integer
                  updating:
                    description: updating counts the clusters that have taken a change
                      and have yet to report it healthy.
                    format: int32
                    type: integer
                  waiting:
                    description: waiting counts the clusters from which a change is
                      kept.
                    format: int32
                    type: integer
                type: object
              warnings:
                description: warnings points out likely mistakes that stop nothing.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
