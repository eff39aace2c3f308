---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clusterreports.config.projectsveltos.io
spec:
  group: config.projectsveltos.io
  names:
    categories:
    - pennant
    kind: ClusterReport
    listKind: ClusterReportList
    plural: clusterreports
    singular: clusterreport
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterName
      name: Cluster
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: ClusterReport shows what a profile in DryRun mode would do to
          one cluster.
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
            description: spec names the cluster.
            properties:
              clusterName:
                description: clusterName is the name of the cluster's registration.
                type: string
              clusterNamespace:
                description: clusterNamespace is the namespace of the cluster's registration.
                type: string
            required:
            - clusterName
            - clusterNamespace
            type: object
          status:
            description: status lists the changes.
            properties:
              kustomizeResourceReports:
                description: kustomizeResourceReports covers the objects from kustomizationRefs.
                items:
                  description: ResourceReport says what would happen to one object.
                  properties:
                    action:
                      description: action is Create, Update, Delete, No Action, Conflict
                        or Error.
                      type: string
                    message:
                      description: message gives the details.
                      type: string
                    resource:
                      description: resource is the object.
                      properties:
                        group:
                          description: group is the API group. Empty means the core
                            group.
                          type: string
                        kind:
                          description: kind is the kind.
                          type: string
                        name:
                          description: name is the name.
                          type: string
                        namespace:
                          description: namespace is empty for a cluster-scoped object.
                          type: string
                        version:
                          description: version is the API version.
                          type: string
                      required:
                      - group
                      - kind
                      - name
                      - version
                      type: object
                  required:
                  - action
                  - resource
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              omitted:
                description: omitted counts the entries that the lists have no room
                  for.
                format: int32
                type: integer
              releaseReports:
                description: releaseReports covers the Helm releases.
                items:
                  description: ReleaseReport says what would happen to one Helm release.
                  properties:
                    action:
                      description: action is Install, Upgrade, Update Values, Delete,
                        No Action, Conflict or Error.
                      type: string
                    chartName:
                      description: chartName is the name of the release. Sveltos gives
                        it this key.
                      type: string
                    chartVersion:
                      description: chartVersion is the version of the chart.
                      type: string
                    message:
                      description: message gives the details.
                      type: string
                    releaseNamespace:
                      description: releaseNamespace is the namespace of the release.
                      type: string
                  required:
                  - action
                  - chartName
                  - releaseNamespace
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              resourceReports:
                description: resourceReports covers the objects from policyRefs.
                items:
                  description: ResourceReport says what would happen to one object.
                  properties:
                    action:
                      description: action is Create, Update, Delete, No Action, Conflict
                        or Error.
                      type: string
                    message:
                      description: message gives the details.
                      type: string
                    resource:
                      description: resource is the object.
                      properties:
                        group:
                          description: group is the API group. Empty means the core
                            group.
                          type: string
                        kind:
                          description: kind is the kind.
                          type: string
                        name:
                          description: name is the name.
                          type: string
                        namespace:
                          description: namespace is empty for a cluster-scoped object.
                          type: string
                        version:
                          description: version is the API version.
                          type: string
                      required:
                      - group
                      - kind
                      - name
                      - version
                      type: object
                  required:
                  - action
                  - resource
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
