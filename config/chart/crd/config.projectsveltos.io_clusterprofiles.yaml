---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clusterprofiles.config.projectsveltos.io
spec:
  group: config.projectsveltos.io
  names:
    categories:
    - pennant
    kind: ClusterProfile
    listKind: ClusterProfileList
    plural: clusterprofiles
    singular: clusterprofile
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
        description: ClusterProfile deploys add-ons to the clusters that it selects,
          in any namespace.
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
            description: spec says what to deploy and where.
            properties:
              clusterRefs:
                description: clusterRefs names further clusters. One that is absent
                  or not ready is waited for.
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
              clusterSelector:
                description: clusterSelector selects ready clusters by label. Empty
                  selects none.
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
              continueOnConflict:
                default: false
                description: |-
                  continueOnConflict goes on to the remaining objects and charts when one
                  belongs to somebody else. The conflict is still reported as a failure.
                type: boolean
              continueOnError:
                default: false
                description: |-
                  continueOnError goes on to the remaining objects and charts when one fails.
                  The failure is still reported.
                type: boolean
              dependsOn:
                description: |-
                  dependsOn names profiles that must be ready on a cluster first. They are
                  deployed to that cluster even if they do not select it, and removed last.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              driftExclusions:
                description: driftExclusions lists fields that are set at creation
                  and then left to others.
                items:
                  description: DriftExclusion leaves some fields of deployed objects
                    to other writers.
                  properties:
                    paths:
                      description: paths lists the fields as JSON pointers, such as
                        /spec/replicas.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    target:
                      description: target selects the objects. Unset means all.
                      properties:
                        annotationSelector:
                          description: annotationSelector is matched against annotations,
                            in the syntax of kubectl's -l.
                          type: string
                        group:
                          description: group is a regular expression for the API group.
                          type: string
                        kind:
                          description: kind is a regular expression for the kind.
                          type: string
                        labelSelector:
                          description: labelSelector is matched against labels, in
                            the syntax of kubectl's -l.
                          type: string
                        name:
                          description: name is a regular expression for the name.
                          type: string
                        namespace:
                          description: namespace is a regular expression for the namespace.
                          type: string
                        version:
                          description: version is a regular expression for the API
                            version.
                          type: string
                      type: object
                  required:
                  - paths
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              extraAnnotations:
                additionalProperties:
                  type: string
                description: extraAnnotations is set on every deployed object. Prefer
                  patches.
                type: object
              extraLabels:
                additionalProperties:
                  type: string
                description: extraLabels is set on every deployed object. Prefer patches.
                type: object
              helmCharts:
                description: helmCharts lists Helm releases, which are installed in
                  order.
                items:
                  description: HelmChart is one Helm release. Its names, version and
                    values may be templates.
                  properties:
                    chartName:
                      description: chartName is the chart, as name or repositoryName/name.
                        A Flux source needs none.
                      type: string
                    chartVersion:
                      description: chartVersion is a version or a range of versions.
                        A Flux source needs none.
                      type: string
                    helmChartAction:
                      default: Install
                      description: helmChartAction is Install, or Uninstall to make
                        sure that the release is absent.
                      enum:
                      - Install
                      - Uninstall
                      type: string
                    options:
                      description: options tunes how Helm installs, upgrades and uninstalls.
                      properties:
                        atomic:
                          default: false
                          description: atomic undoes an install or upgrade that fails.
                            It implies wait.
                          type: boolean
                        dependencyUpdate:
                          default: false
                          description: 'dependencyUpdate has no effect: a chart has
                            to contain its dependencies.'
                          type: boolean
                        description:
                          description: description is stored in the release record.
                          type: string
                        disableHooks:
                          default: false
                          description: disableHooks runs no hooks in any operation.
                          type: boolean
                        disableOpenAPIValidation:
                          default: false
                          description: disableOpenAPIValidation does not check rendered
                            objects against the cluster's schema.
                          type: boolean
                        enableClientCache:
                          default: false
                          description: enableClientCache asks for downloads to be
                            cached. The hub always caches them.
                          type: boolean
                        installOptions:
                          description: installOptions applies to installs only.
                          properties:
                            createNamespace:
                              default: true
                              description: createNamespace creates the release's namespace
                                if it is missing.
                              type: boolean
                            disableHooks:
                              default: false
                              description: disableHooks runs no install hooks.
                              type: boolean
                            recoverAfterConsecutiveFailures:
                              default: 5
                              description: |-
                                recoverAfterConsecutiveFailures is the number of failed attempts after
                                which a release that was never deployed is cleared away and installed afresh.
                              format: int32
                              maximum: 2147483647
                              minimum: 0
                              type: integer
                            replace:
                              default: true
                              description: replace reuses the name of an uninstalled
                                release whose history was kept.
                              type: boolean
                            takeOwnership:
                              default: false
                              description: takeOwnership adopts existing objects that
                                do not belong to the release.
                              type: boolean
                          type: object
                        labels:
                          additionalProperties:
                            type: string
                          description: labels is set on the release record.
                          type: object
                        passCredentialsAll:
                          description: |-
                            passCredentialsAll sends the repository's credentials also to other hosts
                            that its index points at.
                          type: boolean
                        postRenderStrategy:
                          description: |-
                            postRenderStrategy says whether patches see hooks together with the other
                            objects (combined, the default), apart from them (separate) or not at all (nohooks).
                          enum:
                          - combined
                          - separate
                          - nohooks
                          type: string
                        runTests:
                          default: false
                          description: runTests runs the chart's tests after an install
                            or upgrade.
                          type: boolean
                        skipCRDs:
                          default: false
                          description: skipCRDs leaves out the chart's crds folder.
                          type: boolean
                        skipSchemaValidation:
                          default: false
                          description: skipSchemaValidation does not check values
                            against the chart's schema.
                          type: boolean
                        timeout:
                          description: timeout limits each wait and hook. It defaults
                            to 5m.
                          minLength: 1
                          pattern: ^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$
                          type: string
                        uninstallOptions:
                          description: uninstallOptions applies to uninstalls only.
                          properties:
                            deletionPropagation:
                              description: |-
                                deletionPropagation says how the dependents of the release's objects are
                                deleted. It defaults to background.
                              enum:
                              - orphan
                              - foreground
                              - background
                              type: string
                            disableHooks:
                              default: false
                              description: disableHooks runs no delete hooks.
                              type: boolean
                            keepHistory:
                              description: keepHistory keeps the release's records.
                              type: boolean
                          type: object
                        upgradeOptions:
                          description: upgradeOptions applies to upgrades only.
                          properties:
                            cleanupOnFail:
                              default: false
                              description: cleanupOnFail deletes the objects that
                                a failed upgrade created.
                              type: boolean
                            disableHooks:
                              default: false
                              description: disableHooks runs no upgrade hooks.
                              type: boolean
                            force:
                              default: false
                              description: force replaces objects instead of patching
                                them.
                              type: boolean
                            maxHistory:
                              default: 2
                              description: maxHistory is the number of revisions to
                                keep. Zero keeps all.
                              format: int32
                              maximum: 2147483647
                              minimum: 0
                              type: integer
                            recreate:
                              default: false
                              description: recreate has no effect, because Helm 4
                                has no such option.
                              type: boolean
                            resetThenReuseValues:
                              default: false
                              description: resetThenReuseValues does likewise, but
                                takes defaults from the new chart.
                              type: boolean
                            resetValues:
                              default: false
                              description: resetValues discards the values of the
                                previous revision.
                              type: boolean
                            reuseValues:
                              default: false
                              description: reuseValues merges the new values over
                                those of the previous revision and its chart.
                              type: boolean
                            subNotes:
                              default: false
                              description: subNotes includes the notes of subcharts
                                in the release record.
                              type: boolean
                            takeOwnership:
                              default: false
                              description: takeOwnership adopts existing objects that
                                do not belong to the release.
                              type: boolean
                            upgradeCRDs:
                              default: false
                              description: upgradeCRDs applies the chart's crds folder
                                on upgrades too.
                              type: boolean
                          type: object
                        wait:
                          default: false
                          description: wait holds the release back from being ready
                            until its objects are.
                          type: boolean
                        waitForJobs:
                          default: false
                          description: waitForJobs makes wait include the completion
                            of Jobs.
                          type: boolean
                      type: object
                    provenanceVerification:
                      description: provenanceVerification demands a signed provenance
                        file for an HTTP chart.
                      properties:
                        keyringSecretRef:
                          description: keyringSecretRef names a Secret whose key keyring.gpg
                            holds the keys to trust.
                          properties:
                            name:
                              description: name is unique within a namespace to reference
                                a secret resource.
                              type: string
                            namespace:
                              description: namespace defines the space within which
                                the secret name must be unique.
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                      required:
                      - keyringSecretRef
                      type: object
                    registryCredentialsConfig:
                      description: registryCredentialsConfig says how to reach a private
                        repository.
                      properties:
                        ca:
                          description: ca names a Secret whose key ca.crt holds the
                            certificates to trust.
                          properties:
                            name:
                              description: name is unique within a namespace to reference
                                a secret resource.
                              type: string
                            namespace:
                              description: namespace defines the space within which
                                the secret name must be unique.
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                        credentials:
                          description: credentials names a Secret with username and
                            password, or a Docker configuration.
                          properties:
                            name:
                              description: name is unique within a namespace to reference
                                a secret resource.
                              type: string
                            namespace:
                              description: namespace defines the space within which
                                the secret name must be unique.
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                        insecureSkipTLSVerify:
                          description: insecureSkipTLSVerify accepts any server certificate.
                          type: boolean
                        key:
                          description: key is the key of the Docker configuration
                            in that Secret.
                          type: string
                        plainHTTP:
                          description: plainHTTP reaches an OCI registry without TLS.
                          type: boolean
                      type: object
                    releaseName:
                      description: releaseName is the name of the release. An existing
                        release is adopted.
                      minLength: 1
                      type: string
                    releaseNamespace:
                      description: releaseNamespace is the namespace of the release.
                      minLength: 1
                      type: string
                    repositoryName:
                      description: repositoryName is a short name for the repository,
                        which chartName may begin with.
                      type: string
                    repositoryURL:
                      description: |-
                        repositoryURL is an HTTP repository, an OCI registry (oci://host/path), or a
                        folder in a Flux source (gitrepository://namespace/name/path, and likewise
                        ocirepository:// and bucket://).
                      minLength: 1
                      type: string
                    signatureVerification:
                      description: signatureVerification demands a cosign signature
                        on an OCI chart.
                      properties:
                        matchOIDCIdentity:
                          description: matchOIDCIdentity lists the signers that Keyless
                            accepts. It is not supported, and status says so.
                          items:
                            description: OIDCIdentity describes a signer.
                            properties:
                              issuer:
                                description: issuer is a regular expression for the
                                  identity provider.
                                type: string
                              subject:
                                description: subject is a regular expression for the
                                  signer.
                                type: string
                            required:
                            - issuer
                            - subject
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        provider:
                          description: 'provider is PublicKey or Keyless. Keyless
                            is not supported: such a chart is refused.'
                          enum:
                          - PublicKey
                          - Keyless
                          type: string
                        secretRef:
                          description: secretRef names a Secret whose key cosign.pub
                            holds the public key.
                          properties:
                            name:
                              description: name is unique within a namespace to reference
                                a secret resource.
                              type: string
                            namespace:
                              description: namespace defines the space within which
                                the secret name must be unique.
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                      required:
                      - provider
                      type: object
                      x-kubernetes-validations:
                      - message: provider PublicKey needs secretRef
                        rule: self.provider != 'PublicKey' || has(self.secretRef)
                    values:
                      description: values is a YAML document of chart values.
                      type: string
                    valuesFrom:
                      description: |-
                        valuesFrom lists ConfigMaps and Secrets with a values document under each
                        key. They are merged over values, and later ones win.
                      items:
                        description: ValueFrom names a ConfigMap or Secret that holds
                          values or patches.
                        properties:
                          kind:
                            description: kind is ConfigMap, or Secret for one of type
                              addons.projectsveltos.io/cluster-profile.
                            enum:
                            - ConfigMap
                            - Secret
                            type: string
                          name:
                            description: name is the object's name, and may be a template.
                            minLength: 1
                            type: string
                          namespace:
                            description: |-
                              namespace is the object's namespace, and may be a template. Empty means the
                              cluster's. A Profile reads no namespace but its own.
                            type: string
                          optional:
                            default: false
                            description: optional skips the object while it does not
                              exist.
                            type: boolean
                        required:
                        - kind
                        - name
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - releaseName
                  - releaseNamespace
                  - repositoryURL
                  type: object
                  x-kubernetes-validations:
                  - message: chartName and chartVersion are required for an HTTP or
                      OCI repository
                    rule: '!(self.repositoryURL.startsWith(''http'') || self.repositoryURL.startsWith(''oci://''))
                      || (has(self.chartName) && has(self.chartVersion))'
                type: array
                x-kubernetes-list-type: atomic
              kustomizationRefs:
                description: kustomizationRefs lists Kustomize folders, which are
                  built and applied in order.
                items:
                  description: KustomizationRef is a folder to build with Kustomize.
                  properties:
                    components:
                      description: components lists Kustomize components to add, relative
                        to path.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    deploymentType:
                      default: Remote
                      description: |-
                        deploymentType is Remote to apply to the matched cluster, or Local to apply
                        to the management cluster on its behalf.
                      enum:
                      - Local
                      - Remote
                      type: string
                    force:
                      default: false
                      description: |-
                        force deletes and recreates an object whose update is rejected as invalid,
                        as when an immutable field changes.
                      type: boolean
                    kind:
                      description: |-
                        kind is a ConfigMap, a Secret of type addons.projectsveltos.io/cluster-profile,
                        or a Flux source. The first two hold the key kustomize.tar.gz.
                      enum:
                      - GitRepository
                      - OCIRepository
                      - Bucket
                      - ConfigMap
                      - Secret
                      type: string
                    name:
                      description: name is the source's name, and may be a template.
                      type: string
                    namespace:
                      description: |-
                        namespace is the source's namespace, and may be a template. Empty means the
                        cluster's. A Profile always reads its own namespace.
                      type: string
                    optional:
                      default: false
                      description: optional skips the source while it does not exist.
                      type: boolean
                    path:
                      description: path is the folder that holds kustomization.yaml.
                        Empty means the root.
                      type: string
                    remoteURL:
                      description: remoteURL fetches the content from a URL, instead
                        of kind and name.
                      properties:
                        insecureSkipTLSVerify:
                          default: false
                          description: insecureSkipTLSVerify accepts any server certificate.
                          type: boolean
                        interval:
                          description: interval is the time between downloads. It
                            defaults to 5m.
                          minLength: 1
                          pattern: ^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$
                          type: string
                        plainHTTP:
                          default: false
                          description: plainHTTP reaches an OCI registry without TLS.
                          type: boolean
                        secretRef:
                          description: |-
                            secretRef names a Secret of type addons.projectsveltos.io/cluster-profile with
                            the key token, or username and password, and optionally caFile.
                          properties:
                            name:
                              description: name is unique within a namespace to reference
                                a secret resource.
                              type: string
                            namespace:
                              description: namespace defines the space within which
                                the secret name must be unique.
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                        template:
                          description: template renders the content as a template.
                            It is for policyRefs only.
                          type: boolean
                        url:
                          description: url begins with http://, https:// or oci://.
                          minLength: 1
                          type: string
                      required:
                      - url
                      type: object
                    skipNamespaceCreation:
                      default: false
                      description: skipNamespaceCreation leaves missing namespaces
                        for somebody else to create.
                      type: boolean
                    targetNamespace:
                      description: targetNamespace replaces the namespace of every
                        object after the build.
                      type: string
                    tier:
                      default: 100
                      description: |-
                        tier settles which reference wins when several of one owner hold the same
                        object. The lowest does.
                      format: int32
                      maximum: 2147483647
                      minimum: 1
                      type: integer
                    values:
                      additionalProperties:
                        type: string
                      description: values fills the placeholders in the output of
                        the build.
                      type: object
                    valuesFrom:
                      description: valuesFrom lists ConfigMaps and Secrets whose keys
                        are further values.
                      items:
                        description: ValueFrom names a ConfigMap or Secret that holds
                          values or patches.
                        properties:
                          kind:
                            description: kind is ConfigMap, or Secret for one of type
                              addons.projectsveltos.io/cluster-profile.
                            enum:
                            - ConfigMap
                            - Secret
                            type: string
                          name:
                            description: name is the object's name, and may be a template.
                            minLength: 1
                            type: string
                          namespace:
                            description: |-
                              namespace is the object's namespace, and may be a template. Empty means the
                              cluster's. A Profile reads no namespace but its own.
                            type: string
                          optional:
                            default: false
                            description: optional skips the object while it does not
                              exist.
                            type: boolean
                        required:
                        - kind
                        - name
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                  type: object
                  x-kubernetes-validations:
                  - message: remoteURL.template is for policyRefs only
                    rule: '!has(self.remoteURL) || !has(self.remoteURL.template) ||
                      !self.remoteURL.template'
                  - message: set either kind and name, or remoteURL
                    rule: 'has(self.remoteURL) ? !has(self.kind) : has(self.kind)
                      && has(self.name)'
                type: array
                x-kubernetes-list-type: atomic
              maxConsecutiveFailures:
                description: |-
                  maxConsecutiveFailures is the number of failures in a row after which a
                  feature is left alone until an input changes. Unset means no limit.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              maxUpdate:
                anyOf:
                - type: integer
                - type: string
                description: |-
                  maxUpdate is how many clusters may take a change at once, as a count or a
                  percentage, whatever input caused it. Unset or zero means all.
                pattern: ^((100|\d{1,2})%|\d{1,9})$
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be a count from 0 to 2147483647, or a percentage
                  rule: type(self) == string || (self >= 0 && self <= 2147483647)
              patches:
                description: patches changes the rendered objects before they are
                  applied.
                items:
                  description: Patch changes rendered objects.
                  properties:
                    patch:
                      description: patch is a strategic merge patch or a JSON patch
                        (RFC 6902), as YAML or JSON.
                      type: string
                    target:
                      description: target selects the objects to change.
                      properties:
                        annotationSelector:
                          description: annotationSelector is matched against annotations,
                            in the syntax of kubectl's -l.
                          type: string
                        group:
                          description: group is a regular expression for the API group.
                          type: string
                        kind:
                          description: kind is a regular expression for the kind.
                          type: string
                        labelSelector:
                          description: labelSelector is matched against labels, in
                            the syntax of kubectl's -l.
                          type: string
                        name:
                          description: name is a regular expression for the name.
                          type: string
                        namespace:
                          description: namespace is a regular expression for the namespace.
                          type: string
                        version:
                          description: version is a regular expression for the API
                            version.
                          type: string
                      type: object
                  required:
                  - patch
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              patchesFrom:
                description: patchesFrom lists ConfigMaps and Secrets with one more
                  patch under each key.
                items:
                  description: ValueFrom names a ConfigMap or Secret that holds values
                    or patches.
                  properties:
                    kind:
                      description: kind is ConfigMap, or Secret for one of type addons.projectsveltos.io/cluster-profile.
                      enum:
                      - ConfigMap
                      - Secret
                      type: string
                    name:
                      description: name is the object's name, and may be a template.
                      minLength: 1
                      type: string
                    namespace:
                      description: |-
                        namespace is the object's namespace, and may be a template. Empty means the
                        cluster's. A Profile reads no namespace but its own.
                      type: string
                    optional:
                      default: false
                      description: optional skips the object while it does not exist.
                      type: boolean
                  required:
                  - kind
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              policyRefs:
                description: policyRefs lists sources of plain manifests, which are
                  applied in order.
                items:
                  description: PolicyRef is a source of plain manifests.
                  properties:
                    deploymentType:
                      default: Remote
                      description: |-
                        deploymentType is Remote to apply to the matched cluster, or Local to apply
                        to the management cluster on its behalf.
                      enum:
                      - Local
                      - Remote
                      type: string
                    force:
                      default: false
                      description: |-
                        force deletes and recreates an object whose update is rejected as invalid,
                        as when an immutable field changes.
                      type: boolean
                    kind:
                      description: |-
                        kind is a ConfigMap, a Secret of type addons.projectsveltos.io/cluster-profile,
                        or a Flux source.
                      enum:
                      - GitRepository
                      - OCIRepository
                      - Bucket
                      - ConfigMap
                      - Secret
                      type: string
                    name:
                      description: name is the source's name, and may be a template.
                      type: string
                    namespace:
                      description: |-
                        namespace is the source's namespace, and may be a template. Empty means the
                        cluster's. A Profile always reads its own namespace.
                      type: string
                    optional:
                      default: false
                      description: optional skips the source while it does not exist.
                      type: boolean
                    path:
                      description: path is the folder to read, with all below it,
                        in a Flux source.
                      type: string
                    remoteURL:
                      description: remoteURL fetches the content from a URL, instead
                        of kind and name.
                      properties:
                        insecureSkipTLSVerify:
                          default: false
                          description: insecureSkipTLSVerify accepts any server certificate.
                          type: boolean
                        interval:
                          description: interval is the time between downloads. It
                            defaults to 5m.
                          minLength: 1
                          pattern: ^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$
                          type: string
                        plainHTTP:
                          default: false
                          description: plainHTTP reaches an OCI registry without TLS.
                          type: boolean
                        secretRef:
                          description: |-
                            secretRef names a Secret of type addons.projectsveltos.io/cluster-profile with
                            the key token, or username and password, and optionally caFile.
                          properties:
                            name:
                              description: name is unique within a namespace to reference
                                a secret resource.
                              type: string
                            namespace:
                              description: namespace defines the space within which
                                the secret name must be unique.
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                        template:
                          description: template renders the content as a template.
                            It is for policyRefs only.
                          type: boolean
                        url:
                          description: url begins with http://, https:// or oci://.
                          minLength: 1
                          type: string
                      required:
                      - url
                      type: object
                    skipNamespaceCreation:
                      default: false
                      description: skipNamespaceCreation leaves missing namespaces
                        for somebody else to create.
                      type: boolean
                    tier:
                      default: 100
                      description: |-
                        tier settles which reference wins when several of one owner hold the same
                        object. The lowest does.
                      format: int32
                      maximum: 2147483647
                      minimum: 1
                      type: integer
                  type: object
                  x-kubernetes-validations:
                  - message: set either kind and name, or remoteURL
                    rule: 'has(self.remoteURL) ? !has(self.kind) : has(self.kind)
                      && has(self.name)'
                type: array
                x-kubernetes-list-type: atomic
              postDeleteChecks:
                description: postDeleteChecks must pass after their feature is removed,
                  for the removal to finish.
                items:
                  description: |-
                    Check is a condition in the cluster that a deployment or removal waits for.
                    Every selected object must pass both script and evaluateCEL. Finding no
                    object fails a deploy check and passes a delete check.
                  properties:
                    evaluateCEL:
                      description: evaluateCEL lists CEL rules over the variable resource.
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
                    featureID:
                      description: featureID is the feature that waits for the check.
                      enum:
                      - Resources
                      - Helm
                      - Kustomize
                      type: string
                    group:
                      description: group is the API group of the objects. Empty means
                        the core group.
                      type: string
                    jobCheck:
                      description: jobCheck runs a Job in the cluster, and passes
                        if it succeeds.
                      properties:
                        jobRef:
                          description: jobRef holds the Job's manifest, in the management
                            cluster.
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
                              description: namespace is the object's namespace. Empty
                                means the cluster's.
                              type: string
                          required:
                          - kind
                          - name
                          - namespace
                          type: object
                        timeout:
                          description: timeout is how long the Job may take. It defaults
                            to 5m.
                          minLength: 1
                          pattern: ^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$
                          type: string
                      required:
                      - jobRef
                      type: object
                    kind:
                      description: kind is the kind of the objects.
                      type: string
                    labelFilters:
                      description: labelFilters must all hold for an object to be
                        selected.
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
                    metricQueries:
                      description: metricQueries lists queries whose results script
                        can read.
                      items:
                        description: MetricQuery is a PromQL query that yields one
                          value.
                        properties:
                          name:
                            description: name is the key under which the script finds
                              the value.
                            type: string
                          query:
                            description: query is the PromQL expression.
                            type: string
                        required:
                        - name
                        - query
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    metricSource:
                      description: metricSource is the Prometheus server that answers
                        metricQueries.
                      properties:
                        path:
                          description: path is the query endpoint. It defaults to
                            /api/v1/query.
                          type: string
                        secretRef:
                          description: secretRef names a Secret with credentials,
                            in the managed cluster.
                          properties:
                            name:
                              description: name is unique within a namespace to reference
                                a secret resource.
                              type: string
                            namespace:
                              description: namespace defines the space within which
                                the secret name must be unique.
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                        url:
                          description: url is the server's address, as the cluster's
                            agent reaches it.
                          type: string
                      required:
                      - url
                      type: object
                    name:
                      description: name identifies the check in status messages.
                      type: string
                    namespace:
                      description: namespace is where to look. Empty means everywhere.
                      type: string
                    script:
                      description: |-
                        script is Lua whose evaluate() judges the global obj, and returns a table
                        with healthy and message.
                      type: string
                    version:
                      description: version is the API version of the objects.
                      type: string
                  required:
                  - featureID
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set kind, metricSource or jobCheck
                    rule: has(self.kind) || has(self.metricSource) || has(self.jobCheck)
                  - message: metricQueries needs metricSource
                    rule: '!has(self.metricQueries) || size(self.metricQueries) ==
                      0 || has(self.metricSource)'
                type: array
                x-kubernetes-list-type: atomic
              preDeleteChecks:
                description: preDeleteChecks must pass before their feature is removed.
                items:
                  description: |-
                    Check is a condition in the cluster that a deployment or removal waits for.
                    Every selected object must pass both script and evaluateCEL. Finding no
                    object fails a deploy check and passes a delete check.
                  properties:
                    evaluateCEL:
                      description: evaluateCEL lists CEL rules over the variable resource.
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
                    featureID:
                      description: featureID is the feature that waits for the check.
                      enum:
                      - Resources
                      - Helm
                      - Kustomize
                      type: string
                    group:
                      description: group is the API group of the objects. Empty means
                        the core group.
                      type: string
                    jobCheck:
                      description: jobCheck runs a Job in the cluster, and passes
                        if it succeeds.
                      properties:
                        jobRef:
                          description: jobRef holds the Job's manifest, in the management
                            cluster.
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
                              description: namespace is the object's namespace. Empty
                                means the cluster's.
                              type: string
                          required:
                          - kind
                          - name
                          - namespace
                          type: object
                        timeout:
                          description: timeout is how long the Job may take. It defaults
                            to 5m.
                          minLength: 1
                          pattern: ^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$
                          type: string
                      required:
                      - jobRef
                      type: object
                    kind:
                      description: kind is the kind of the objects.
                      type: string
                    labelFilters:
                      description: labelFilters must all hold for an object to be
                        selected.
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
                    metricQueries:
                      description: metricQueries lists queries whose results script
                        can read.
                      items:
                        description: MetricQuery is a PromQL query that yields one
                          value.
                        properties:
                          name:
                            description: name is the key under which the script finds
                              the value.
                            type: string
                          query:
                            description: query is the PromQL expression.
                            type: string
                        required:
                        - name
                        - query
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    metricSource:
                      description: metricSource is the Prometheus server that answers
                        metricQueries.
                      properties:
                        path:
                          description: path is the query endpoint. It defaults to
                            /api/v1/query.
                          type: string
                        secretRef:
                          description: secretRef names a Secret with credentials,
                            in the managed cluster.
                          properties:
                            name:
                              description: name is unique within a namespace to reference
                                a secret resource.
                              type: string
                            namespace:
                              description: namespace defines the space within which
                                the secret name must be unique.
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                        url:
                          description: url is the server's address, as the cluster's
                            agent reaches it.
                          type: string
                      required:
                      - url
                      type: object
                    name:
                      description: name identifies the check in status messages.
                      type: string
                    namespace:
                      description: namespace is where to look. Empty means everywhere.
                      type: string
                    script:
                      description: |-
                        script is Lua whose evaluate() judges the global obj, and returns a table
                        with healthy and message.
                      type: string
                    version:
                      description: version is the API version of the objects.
                      type: string
                  required:
                  - featureID
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set kind, metricSource or jobCheck
                    rule: has(self.kind) || has(self.metricSource) || has(self.jobCheck)
                  - message: metricQueries needs metricSource
                    rule: '!has(self.metricQueries) || size(self.metricQueries) ==
                      0 || has(self.metricSource)'
                type: array
                x-kubernetes-list-type: atomic
              preDeployChecks:
                description: preDeployChecks must pass before their feature is applied.
                items:
                  description: |-
                    Check is a condition in the cluster that a deployment or removal waits for.
                    Every selected object must pass both script and evaluateCEL. Finding no
                    object fails a deploy check and passes a delete check.
                  properties:
                    evaluateCEL:
                      description: evaluateCEL lists CEL rules over the variable resource.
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
                    featureID:
                      description: featureID is the feature that waits for the check.
                      enum:
                      - Resources
                      - Helm
                      - Kustomize
                      type: string
                    group:
                      description: group is the API group of the objects. Empty means
                        the core group.
                      type: string
                    jobCheck:
                      description: jobCheck runs a Job in the cluster, and passes
                        if it succeeds.
                      properties:
                        jobRef:
                          description: jobRef holds the Job's manifest, in the management
                            cluster.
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
                              description: namespace is the object's namespace. Empty
                                means the cluster's.
                              type: string
                          required:
                          - kind
                          - name
                          - namespace
                          type: object
                        timeout:
                          description: timeout is how long the Job may take. It defaults
                            to 5m.
                          minLength: 1
                          pattern: ^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$
                          type: string
                      required:
                      - jobRef
                      type: object
                    kind:
                      description: kind is the kind of the objects.
                      type: string
                    labelFilters:
                      description: labelFilters must all hold for an object to be
                        selected.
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
                    metricQueries:
                      description: metricQueries lists queries whose results script
                        can read.
                      items:
                        description: MetricQuery is a PromQL query that yields one
                          value.
                        properties:
                          name:
                            description: name is the key under which the script finds
                              the value.
                            type: string
                          query:
                            description: query is the PromQL expression.
                            type: string
                        required:
                        - name
                        - query
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    metricSource:
                      description: metricSource is the Prometheus server that answers
                        metricQueries.
                      properties:
                        path:
                          description: path is the query endpoint. It defaults to
                            /api/v1/query.
                          type: string
                        secretRef:
                          description: secretRef names a Secret with credentials,
                            in the managed cluster.
                          properties:
                            name:
                              description: name is unique within a namespace to reference
                                a secret resource.
                              type: string
                            namespace:
                              description: namespace defines the space within which
                                the secret name must be unique.
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                        url:
                          description: url is the server's address, as the cluster's
                            agent reaches it.
                          type: string
                      required:
                      - url
                      type: object
                    name:
                      description: name identifies the check in status messages.
                      type: string
                    namespace:
                      description: namespace is where to look. Empty means everywhere.
                      type: string
                    script:
                      description: |-
                        script is Lua whose evaluate() judges the global obj, and returns a table
                        with healthy and message.
                      type: string
                    version:
                      description: version is the API version of the objects.
                      type: string
                  required:
                  - featureID
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set kind, metricSource or jobCheck
                    rule: has(self.kind) || has(self.metricSource) || has(self.jobCheck)
                  - message: metricQueries needs metricSource
                    rule: '!has(self.metricQueries) || size(self.metricQueries) ==
                      0 || has(self.metricSource)'
                type: array
                x-kubernetes-list-type: atomic
              reloader:
                default: false
                description: |-
                  reloader restarts the deployed Deployments, StatefulSets and DaemonSets
                  when a ConfigMap or Secret that they mount changes.
                type: boolean
              setRefs:
                description: |-
                  setRefs names sets whose selected clusters are selected too: ClusterSets
                  for a ClusterProfile, and Sets of its namespace for a Profile. While one is
                  missing, the profile is withdrawn from no cluster.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              stopMatchingBehavior:
                default: WithdrawPolicies
                description: |-
                  stopMatchingBehavior says whether add-ons are removed (WithdrawPolicies) or
                  kept (LeavePolicies) when a cluster stops matching or their owner is deleted.
                enum:
                - WithdrawPolicies
                - LeavePolicies
                type: string
              syncMode:
                default: Continuous
                description: |-
                  syncMode is Continuous to follow every input, ContinuousWithDriftDetection
                  to also revert changes made in the cluster, OneTime to deploy once to each
                  cluster, or DryRun to only report what would change.
                enum:
                - OneTime
                - Continuous
                - ContinuousWithDriftDetection
                - DryRun
                type: string
              templateResourceRefs:
                description: templateResourceRefs lists objects of the management
                  cluster that templates can read.
                items:
                  description: TemplateResourceRef makes an object of the management
                    cluster readable by templates.
                  properties:
                    identifier:
                      description: identifier is the name by which templates ask for
                        the object.
                      type: string
                    ignoreStatusChanges:
                      default: false
                      description: ignoreStatusChanges keeps changes to the object's
                        status from causing a deployment.
                      type: boolean
                    optional:
                      default: false
                      description: optional lets rendering go on while the object
                        does not exist.
                      type: boolean
                    resource:
                      description: |-
                        resource is the object. Its name and namespace may be templates, and an
                        empty namespace means the cluster's.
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
                    watchFields:
                      description: watchFields lists the only fields, as dotted paths,
                        whose changes cause a deployment.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - identifier
                  - resource
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              tier:
                default: 100
                description: |-
                  tier settles who owns an object or release that several want. The current
                  owner gives way only to a strictly lower tier.
                format: int32
                maximum: 2147483647
                minimum: 1
                type: integer
              validateHealths:
                description: validateHealths must pass after their feature is applied,
                  for it to be ready.
                items:
                  description: |-
                    Check is a condition in the cluster that a deployment or removal waits for.
                    Every selected object must pass both script and evaluateCEL. Finding no
                    object fails a deploy check and passes a delete check.
                  properties:
                    evaluateCEL:
                      description: evaluateCEL lists CEL rules over the variable resource.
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
                    featureID:
                      description: featureID is the feature that waits for the check.
                      enum:
                      - Resources
                      - Helm
                      - Kustomize
                      type: string
                    group:
                      description: group is the API group of the objects. Empty means
                        the core group.
                      type: string
                    jobCheck:
                      description: jobCheck runs a Job in the cluster, and passes
                        if it succeeds.
                      properties:
                        jobRef:
                          description: jobRef holds the Job's manifest, in the management
                            cluster.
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
                              description: namespace is the object's namespace. Empty
                                means the cluster's.
                              type: string
                          required:
                          - kind
                          - name
                          - namespace
                          type: object
                        timeout:
                          description: timeout is how long the Job may take. It defaults
                            to 5m.
                          minLength: 1
                          pattern: ^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$
                          type: string
                      required:
                      - jobRef
                      type: object
                    kind:
                      description: kind is the kind of the objects.
                      type: string
                    labelFilters:
                      description: labelFilters must all hold for an object to be
                        selected.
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
                    metricQueries:
                      description: metricQueries lists queries whose results script
                        can read.
                      items:
                        description: MetricQuery is a PromQL query that yields one
                          value.
                        properties:
                          name:
                            description: name is the key under which the script finds
                              the value.
                            type: string
                          query:
                            description: query is the PromQL expression.
                            type: string
                        required:
                        - name
                        - query
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    metricSource:
                      description: metricSource is the Prometheus server that answers
                        metricQueries.
                      properties:
                        path:
                          description: path is the query endpoint. It defaults to
                            /api/v1/query.
                          type: string
                        secretRef:
                          description: secretRef names a Secret with credentials,
                            in the managed cluster.
                          properties:
                            name:
                              description: name is unique within a namespace to reference
                                a secret resource.
                              type: string
                            namespace:
                              description: namespace defines the space within which
                                the secret name must be unique.
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                        url:
                          description: url is the server's address, as the cluster's
                            agent reaches it.
                          type: string
                      required:
                      - url
                      type: object
                    name:
                      description: name identifies the check in status messages.
                      type: string
                    namespace:
                      description: namespace is where to look. Empty means everywhere.
                      type: string
                    script:
                      description: |-
                        script is Lua whose evaluate() judges the global obj, and returns a table
                        with healthy and message.
                      type: string
                    version:
                      description: version is the API version of the objects.
                      type: string
                  required:
                  - featureID
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set kind, metricSource or jobCheck
                    rule: has(self.kind) || has(self.metricSource) || has(self.jobCheck)
                  - message: metricQueries needs metricSource
                    rule: '!has(self.metricQueries) || size(self.metricQueries) ==
                      0 || has(self.metricSource)'
                type: array
                x-kubernetes-list-type: atomic
            type: object
          status:
            default:
              observedGeneration: -1
            description: status sums up the deployments.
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
              failedClusters:
                description: failedClusters lists the first clusters to which the
                  hub could not hand the profile.
                items:
                  description: FailedCluster is a cluster to which the hub could not
                    hand a profile.
                  properties:
                    clusterRef:
                      description: clusterRef is the cluster.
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
                    failureMessage:
                      description: failureMessage is the cause.
                      type: string
                  required:
                  - clusterRef
                  type: object
                type: array
                x-kubernetes-list-type: atomic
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
              updatedClusters:
                description: updatedClusters lists the first clusters that run the
                  current revision.
                properties:
                  clusters:
                    description: clusters refers to the clusters.
                    items:
                      description: ObjectReference contains enough information to
                        let you inspect or modify the referred object.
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
                  hash:
                    description: hash identifies the revision.
                    format: byte
                    type: string
                type: object
              updatingClusters:
                description: updatingClusters lists the first clusters that are taking
                  the current revision.
                properties:
                  clusters:
                    description: clusters refers to the clusters.
                    items:
                      description: ObjectReference contains enough information to
                        let you inspect or modify the referred object.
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
                  hash:
                    description: hash identifies the revision.
                    format: byte
                    type: string
                type: object
              warnings:
                description: warnings points out likely mistakes that stop nothing.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
