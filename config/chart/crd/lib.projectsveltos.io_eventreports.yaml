---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: eventreports.lib.projectsveltos.io
spec:
  group: lib.projectsveltos.io
  names:
    categories:
    - pennant
    kind: EventReport
    listKind: EventReportList
    plural: eventreports
    singular: eventreport
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterName
      name: Cluster
      type: string
    - jsonPath: .spec.eventSourceName
      name: Source
      type: string
    - jsonPath: .status.matchCount
      name: Matches
      type: integer
    - jsonPath: .status.failureMessage
      name: Error
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: EventReport shows what one EventSource matches in one cluster.
          The hub writes it.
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
            description: spec lists the matches.
            properties:
              cloudEvents:
                description: |-
                  cloudEvents is always empty, because events may hold confidential data.
                  matchingResources shows their sources and subjects.
                items:
                  format: byte
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              clusterName:
                description: clusterName is the name of the cluster's registration.
                type: string
              clusterNamespace:
                description: clusterNamespace is the namespace of the cluster's registration.
                type: string
              clusterType:
                description: clusterType is the kind of the cluster's registration.
                enum:
                - Sveltos
                - Capi
                type: string
              eventSourceName:
                description: eventSourceName is the EventSource.
                type: string
              matchingResources:
                description: matchingResources refers to the first matches.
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
              resources:
                description: |-
                  resources is left empty. Collected objects can be Secrets, so they never
                  appear in a report.
                format: byte
                type: string
            required:
            - clusterName
            - clusterNamespace
            - clusterType
            - eventSourceName
            type: object
          status:
            description: status says whether the evaluation succeeded.
            properties:
              failureMessage:
                description: failureMessage says why the last evaluation failed. The
                  matches are then the last good ones.
                type: string
              matchCount:
                description: matchCount counts all matches.
                format: int32
                type: integer
              phase:
                description: phase is Processed once the hub has acted on the matches.
                enum:
                - WaitingForDelivery
                - Delivering
                - Processed
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
