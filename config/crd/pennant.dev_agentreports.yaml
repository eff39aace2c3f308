---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: agentreports.pennant.dev
spec:
  group: pennant.dev
  names:
    categories:
    - pennant
    kind: AgentReport
    listKind: AgentReportList
    plural: agentreports
    singular: agentreport
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.total
      name: Bundles
      type: integer
    - jsonPath: .status.failed
      name: Failed
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .status.agentVersion
      name: Agent
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          AgentReport is what a cluster's agent says about the work assigned to it.
          It has the namespace and name of its SveltosCluster. The hub creates it, and
          only the agent writes its status.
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
          status:
            description: status is the agent's latest answer.
            properties:
              agentVersion:
                description: agentVersion is the version of the agent that wrote this
                  report.
                type: string
              audit:
                description: audit is the answer to the latest request in the annotation
                  pennant.dev/audit.
                properties:
                  findings:
                    description: findings lists the first findings of each type.
                    items:
                      description: AuditFinding is one thing that is not as the profiles
                        and triggers say. It names fields, and never holds their values.
                      properties:
                        bundle:
                          description: bundle names the profile, or the trigger and
                            match, that deployed it.
                          type: string
                        kind:
                          description: kind is the kind of an object. It is empty
                            for a Helm release.
                          type: string
                        message:
                          description: message says what was found.
                          type: string
                        name:
                          description: name is the name of the object or release.
                            It is empty if the finding is about a whole bundle, or
                            the cluster.
                          type: string
                        namespace:
                          description: namespace is that of the object, or where the
                            release is stored.
                          type: string
                        revision:
                          description: revision is the latest revision of a release.
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        type:
                          description: type is UnownedRelease, ChangedRelease, Drift,
                            Orphan or Unexamined.
                          type: string
                      required:
                      - type
                      type: object
                    maxItems: 200
                    type: array
                    x-kubernetes-list-type: atomic
                  objects:
                    description: objects counts the objects that were compared.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  omitted:
                    description: omitted counts the findings that are not listed.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  releases:
                    description: releases counts the Helm releases in the cluster.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  request:
                    description: request is the value of the annotation pennant.dev/audit
                      that this audit answers.
                    maxLength: 253
                    type: string
                  startedAt:
                    description: startedAt is when the agent began to examine the
                      cluster.
                    format: date-time
                    pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                    type: string
                required:
                - request
                - startedAt
                type: object
              bundles:
                description: |-
                  bundles holds the result of each bundle. When packed or pages is set, it
                  holds only the first few that are not ready.
                items:
                  description: BundleReport is the result of one bundle.
                  properties:
                    features:
                      description: features holds the result of each feature.
                      items:
                        description: FeatureReport is the result of one feature of
                          a bundle. Features progress independently.
                        properties:
                          changeCount:
                            description: changeCount counts all entries of the dry
                              run.
                            format: int32
                            maximum: 2147483647
                            minimum: 0
                            type: integer
                          changes:
                            description: changes lists the first changes that a dry
                              run would make.
                            items:
                              description: Change is what a dry run would do to one
                                object or Helm release.
                              properties:
                                action:
                                  description: |-
                                    action is Create, Update, Delete, No Action, Conflict or Error; for a
                                    release also Install, Upgrade or Update Values.
                                  type: string
                                apiVersion:
                                  description: apiVersion is the object's group and
                                    version. It is empty for a release.
                                  type: string
                                chartVersion:
                                  description: chartVersion is the version of a release's
                                    chart.
                                  type: string
                                kind:
                                  description: kind is the object's kind. It is empty
                                    for a release.
                                  type: string
                                message:
                                  description: message gives the cause of a conflict
                                    or error, or the fields that would change.
                                  type: string
                                name:
                                  description: name is the name of the object or release.
                                  type: string
                                namespace:
                                  description: namespace is the namespace of the object
                                    or release.
                                  type: string
                              required:
                              - action
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          failures:
                            description: failures counts the attempts at this revision
                              that failed in a row.
                            format: int32
                            maximum: 2147483647
                            minimum: 0
                            type: integer
                          kinds:
                            description: kinds lists the kinds of the deployed objects,
                              as Kind.version.group.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          lastAppliedTime:
                            description: lastAppliedTime is when the feature was last
                              applied in full.
                            format: date-time
                            pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                            type: string
                          message:
                            description: message says why the feature is not ready,
                              or what was kept on removal.
                            type: string
                          name:
                            description: name is Resources, Helm or Kustomize.
                            type: string
                          releases:
                            description: releases holds the result of each Helm release.
                            items:
                              description: ReleaseReport is the result of one Helm
                                release.
                              properties:
                                chartVersion:
                                  description: chartVersion is the version of the
                                    chart that is wanted.
                                  type: string
                                conflict:
                                  description: conflict is true when another bundle
                                    owns the release.
                                  type: boolean
                                message:
                                  description: message says why the release is not
                                    ready.
                                  type: string
                                name:
                                  description: name is the name of the release.
                                  type: string
                                namespace:
                                  description: namespace is where the release is stored.
                                  type: string
                                state:
                                  description: state says how far the release has
                                    come.
                                  type: string
                              required:
                              - name
                              - namespace
                              - state
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          revision:
                            description: revision is the revision of the feature that
                              this result describes.
                            type: string
                          state:
                            description: state says how far the feature has come.
                            type: string
                        required:
                        - name
                        - state
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    key:
                      description: key identifies the bundle in the cluster's Assignment.
                      type: string
                    message:
                      description: message says why the bundle is not ready, or what
                        its removal kept.
                      type: string
                    name:
                      description: name is the bundle's owner, and for a trigger its
                        match, in words.
                      type: string
                    revision:
                      description: revision is the revision of the bundle that this
                        result describes.
                      type: string
                    state:
                      description: state is the worst state among the features.
                      type: string
                  required:
                  - key
                  - name
                  - revision
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              conditions:
                description: conditions holds Ready, which is true when every bundle
                  is ready.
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
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: lastTransitionTime must be an RFC 3339 time from 1970 on
                  rule: self.all(c, c.lastTransitionTime >= timestamp('1970-01-01T00:00:00Z'))
              driftCorrections:
                description: driftCorrections counts the objects that were put back
                  after an edit or a deletion in the cluster.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              facts:
                description: facts is what the agent sees of the cluster's Nodes.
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
              failed:
                description: failed counts the bundles with a failed feature.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              kubernetesVersion:
                description: kubernetesVersion is the version of the cluster's API
                  server.
                type: string
              orphanCount:
                description: orphanCount counts all such bundles.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              orphans:
                description: |-
                  orphans names the first few bundles that are deployed in the cluster but
                  unknown to the hub. They are left as they are.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              packed:
                description: |-
                  packed holds all results when there are over 20, unless pages is set: lines of key
                  and JSON, compressed with Zstandard and in base64. `pennant status` shows them.
                type: string
              pages:
                description: pages lists the Secrets that hold all results, when they
                  outgrow this object.
                items:
                  description: Page points at one part of a document that outgrew
                    its object.
                  properties:
                    continued:
                      description: continued is true when the next page has to be
                        appended to this one.
                      type: boolean
                    digest:
                      description: |-
                        digest is the SHA-256 of the page. A page that differs is from another
                        version of the document.
                      type: string
                    name:
                      description: name is the Secret that holds the page.
                      type: string
                  required:
                  - digest
                  - name
                  type: object
                maxItems: 1024
                type: array
                x-kubernetes-list-type: atomic
              pagesWanted:
                description: pagesWanted asks the hub for overflow pages, which an
                  agent may not create.
                properties:
                  observation:
                    description: observation is the number of pages for event matches.
                    format: int32
                    maximum: 1024
                    minimum: 0
                    type: integer
                  report:
                    description: report is the number of pages for bundle results.
                    format: int32
                    maximum: 1024
                    minimum: 0
                    type: integer
                type: object
              ready:
                description: ready counts the bundles whose every feature is ready.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              total:
                description: total counts the bundles assigned to the cluster.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
