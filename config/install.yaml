# Generated from Pennant's Helm chart with its default values. DO NOT EDIT.
apiVersion: v1
kind: Namespace
metadata:
  name: pennant-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pennant-hub
  namespace: "pennant-system"
  labels:
    app.kubernetes.io/name: pennant-hub
    app.kubernetes.io/part-of: pennant
    app.kubernetes.io/version: "devel"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: pennant-hub
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: pennant-hub
  namespace: "pennant-system"
  labels:
    app.kubernetes.io/name: pennant-hub
    app.kubernetes.io/part-of: pennant
    app.kubernetes.io/version: "devel"
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clusterpromotions.config.projectsveltos.io
spec:
  group: config.projectsveltos.io
  names:
    categories:
    - pennant
    kind: ClusterPromotion
    listKind: ClusterPromotionList
    plural: clusterpromotions
    singular: clusterpromotion
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.revision
      name: Revision
      type: integer
    - jsonPath: .status.currentStageName
      name: Stage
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
          ClusterPromotion takes each change of some add-ons through stages of clusters,
          in order. A stage keeps its revision, sources included, until it is given the next.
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
            description: spec says what to deploy, and in which stages.
            properties:
              preserveClusterProfilesOnDelete:
                description: preserveClusterProfilesOnDelete keeps the stages' add-ons
                  when the promotion is deleted.
                type: boolean
              profileSpec:
                description: profileSpec is what every stage deploys.
                properties:
                  continueOnConflict:
                    default: false
                    description: |-
                      continueOnConflict goes on to the remaining objects and charts when one
                      belongs to somebody else. The conflict is still reported as a failure.
                    type: boolean
                  continueOnError:
                    default: false
                    description: continueOnError goes on to the remaining objects
                      and charts when one fails.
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
                          description: paths lists the fields as JSON pointers, such
                            as /spec/replicas.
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
                              description: group is a regular expression for the API
                                group.
                              type: string
                            kind:
                              description: kind is a regular expression for the kind.
                              type: string
                            labelSelector:
                              description: labelSelector is matched against labels,
                                in the syntax of kubectl's -l.
                              type: string
                            name:
                              description: name is a regular expression for the name.
                              type: string
                            namespace:
                              description: namespace is a regular expression for the
                                namespace.
                              type: string
                            version:
                              description: version is a regular expression for the
                                API version.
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
                    description: extraAnnotations is set on every deployed object.
                      Prefer patches.
                    type: object
                  extraLabels:
                    additionalProperties:
                      type: string
                    description: extraLabels is set on every deployed object. Prefer
                      patches.
                    type: object
                  helmCharts:
                    description: helmCharts lists Helm releases, which are installed
                      in order.
                    items:
                      description: HelmChart is one Helm release. Its names, version
                        and values may be templates.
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
                          description: helmChartAction is Install, or Uninstall to
                            make sure that the release is absent.
                          enum:
                          - Install
                          - Uninstall
                          type: string
                        options:
                          description: options tunes how Helm installs, upgrades and
                            uninstalls.
                          properties:
                            atomic:
                              default: false
                              description: atomic undoes an install or upgrade that
                                fails. It implies wait.
                              type: boolean
                            dependencyUpdate:
                              default: false
                              description: 'dependencyUpdate has no effect: a chart
                                has to contain its dependencies.'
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
                              description: disableOpenAPIValidation does not check
                                rendered objects against the cluster's schema.
                              type: boolean
                            enableClientCache:
                              default: false
                              description: enableClientCache asks for downloads to
                                be cached. The hub always caches them.
                              type: boolean
                            installOptions:
                              description: installOptions applies to installs only.
                              properties:
                                createNamespace:
                                  default: true
                                  description: createNamespace creates the release's
                                    namespace if it is missing.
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
                                  description: takeOwnership adopts existing objects
                                    that do not belong to the release.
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
                              description: runTests runs the chart's tests after an
                                install or upgrade.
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
                              description: uninstallOptions applies to uninstalls
                                only.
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
                                  description: maxHistory is the number of revisions
                                    to keep. Zero keeps all.
                                  format: int32
                                  maximum: 2147483647
                                  minimum: 0
                                  type: integer
                                recreate:
                                  default: false
                                  description: recreate has no effect, because Helm
                                    4 has no such option.
                                  type: boolean
                                resetThenReuseValues:
                                  default: false
                                  description: resetThenReuseValues does likewise,
                                    but takes defaults from the new chart.
                                  type: boolean
                                resetValues:
                                  default: false
                                  description: resetValues discards the values of
                                    the previous revision.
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
                                  description: takeOwnership adopts existing objects
                                    that do not belong to the release.
                                  type: boolean
                                upgradeCRDs:
                                  default: false
                                  description: upgradeCRDs applies the chart's crds
                                    folder on upgrades too.
                                  type: boolean
                              type: object
                            wait:
                              default: false
                              description: wait holds the release back from being
                                ready until its objects are.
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
                              description: keyringSecretRef names a Secret whose key
                                keyring.gpg holds the keys to trust.
                              properties:
                                name:
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
                                  type: string
                              type: object
                              x-kubernetes-map-type: atomic
                          required:
                          - keyringSecretRef
                          type: object
                        registryCredentialsConfig:
                          description: registryCredentialsConfig says how to reach
                            a private repository.
                          properties:
                            ca:
                              description: ca names a Secret whose key ca.crt holds
                                the certificates to trust.
                              properties:
                                name:
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
                                  type: string
                              type: object
                              x-kubernetes-map-type: atomic
                            credentials:
                              description: credentials names a Secret with username
                                and password, or a Docker configuration.
                              properties:
                                name:
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
                                  type: string
                              type: object
                              x-kubernetes-map-type: atomic
                            insecureSkipTLSVerify:
                              description: insecureSkipTLSVerify accepts any server
                                certificate.
                              type: boolean
                            key:
                              description: key is the key of the Docker configuration
                                in that Secret.
                              type: string
                            plainHTTP:
                              description: plainHTTP reaches an OCI registry without
                                TLS.
                              type: boolean
                          type: object
                        releaseName:
                          description: releaseName is the name of the release. An
                            existing release is adopted.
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
                              description: matchOIDCIdentity lists the signers that
                                Keyless accepts. It is not supported, and status says
                                so.
                              items:
                                description: OIDCIdentity describes a signer.
                                properties:
                                  issuer:
                                    description: issuer is a regular expression for
                                      the identity provider.
                                    type: string
                                  subject:
                                    description: subject is a regular expression for
                                      the signer.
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
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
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
                            description: ValueFrom names a ConfigMap or Secret that
                              holds values or patches.
                            properties:
                              kind:
                                description: kind is ConfigMap, or Secret for one
                                  of type addons.projectsveltos.io/cluster-profile.
                                enum:
                                - ConfigMap
                                - Secret
                                type: string
                              name:
                                description: name is the object's name, and may be
                                  a template.
                                minLength: 1
                                type: string
                              namespace:
                                description: |-
                                  namespace is the object's namespace, and may be a template. Empty means the
                                  cluster's. A Profile reads no namespace but its own.
                                type: string
                              optional:
                                default: false
                                description: optional skips the object while it does
                                  not exist.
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
                      - message: chartName and chartVersion are required for an HTTP
                          or OCI repository
                        rule: '!(self.repositoryURL.startsWith(''http'') || self.repositoryURL.startsWith(''oci://''))
                          || (has(self.chartName) && has(self.chartVersion))'
                    type: array
                    x-kubernetes-list-type: atomic
                  kustomizationRefs:
                    description: kustomizationRefs lists Kustomize folders, which
                      are built and applied in order.
                    items:
                      description: KustomizationRef is a folder to build with Kustomize.
                      properties:
                        components:
                          description: components lists Kustomize components to add,
                            relative to path.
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
                          description: optional skips the source while it does not
                            exist.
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
                              description: insecureSkipTLSVerify accepts any server
                                certificate.
                              type: boolean
                            interval:
                              description: interval is the time between downloads.
                                It defaults to 5m.
                              minLength: 1
                              pattern: ^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$
                              type: string
                            plainHTTP:
                              default: false
                              description: plainHTTP reaches an OCI registry without
                                TLS.
                              type: boolean
                            secretRef:
                              description: |-
                                secretRef names a Secret of type addons.projectsveltos.io/cluster-profile with
                                the key token, or username and password, and optionally caFile.
                              properties:
                                name:
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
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
                          description: values fills the placeholders in the output
                            of the build.
                          type: object
                        valuesFrom:
                          description: valuesFrom lists ConfigMaps and Secrets whose
                            keys are further values.
                          items:
                            description: ValueFrom names a ConfigMap or Secret that
                              holds values or patches.
                            properties:
                              kind:
                                description: kind is ConfigMap, or Secret for one
                                  of type addons.projectsveltos.io/cluster-profile.
                                enum:
                                - ConfigMap
                                - Secret
                                type: string
                              name:
                                description: name is the object's name, and may be
                                  a template.
                                minLength: 1
                                type: string
                              namespace:
                                description: |-
                                  namespace is the object's namespace, and may be a template. Empty means the
                                  cluster's. A Profile reads no namespace but its own.
                                type: string
                              optional:
                                default: false
                                description: optional skips the object while it does
                                  not exist.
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
                        rule: '!has(self.remoteURL) || !has(self.remoteURL.template)
                          || !self.remoteURL.template'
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
                    description: patches changes the rendered objects before they
                      are applied.
                    items:
                      description: Patch changes rendered objects.
                      properties:
                        patch:
                          description: patch is a strategic merge patch or a JSON
                            patch (RFC 6902), as YAML or JSON.
                          type: string
                        target:
                          description: target selects the objects to change.
                          properties:
                            annotationSelector:
                              description: annotationSelector is matched against annotations,
                                in the syntax of kubectl's -l.
                              type: string
                            group:
                              description: group is a regular expression for the API
                                group.
                              type: string
                            kind:
                              description: kind is a regular expression for the kind.
                              type: string
                            labelSelector:
                              description: labelSelector is matched against labels,
                                in the syntax of kubectl's -l.
                              type: string
                            name:
                              description: name is a regular expression for the name.
                              type: string
                            namespace:
                              description: namespace is a regular expression for the
                                namespace.
                              type: string
                            version:
                              description: version is a regular expression for the
                                API version.
                              type: string
                          type: object
                      required:
                      - patch
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  patchesFrom:
                    description: patchesFrom lists ConfigMaps and Secrets with one
                      more patch under each key.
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
                  policyRefs:
                    description: policyRefs lists sources of plain manifests, which
                      are applied in order.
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
                          description: optional skips the source while it does not
                            exist.
                          type: boolean
                        path:
                          description: path is the folder to read, with all below
                            it, in a Flux source.
                          type: string
                        remoteURL:
                          description: remoteURL fetches the content from a URL, instead
                            of kind and name.
                          properties:
                            insecureSkipTLSVerify:
                              default: false
                              description: insecureSkipTLSVerify accepts any server
                                certificate.
                              type: boolean
                            interval:
                              description: interval is the time between downloads.
                                It defaults to 5m.
                              minLength: 1
                              pattern: ^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$
                              type: string
                            plainHTTP:
                              default: false
                              description: plainHTTP reaches an OCI registry without
                                TLS.
                              type: boolean
                            secretRef:
                              description: |-
                                secretRef names a Secret of type addons.projectsveltos.io/cluster-profile with
                                the key token, or username and password, and optionally caFile.
                              properties:
                                name:
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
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
                    description: postDeleteChecks must pass after their feature is
                      removed, for the removal to finish.
                    items:
                      description: |-
                        Check is a condition in the cluster that a deployment or removal waits for.
                        Every selected object must pass both script and evaluateCEL. Finding no
                        object fails a deploy check and passes a delete check.
                      properties:
                        evaluateCEL:
                          description: evaluateCEL lists CEL rules over the variable
                            resource.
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
                        featureID:
                          description: featureID is the feature that waits for the
                            check.
                          enum:
                          - Resources
                          - Helm
                          - Kustomize
                          type: string
                        group:
                          description: group is the API group of the objects. Empty
                            means the core group.
                          type: string
                        jobCheck:
                          description: jobCheck runs a Job in the cluster, and passes
                            if it succeeds.
                          properties:
                            jobRef:
                              description: jobRef holds the Job's manifest, in the
                                management cluster.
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
                                    Empty means the cluster's.
                                  type: string
                              required:
                              - kind
                              - name
                              - namespace
                              type: object
                            timeout:
                              description: timeout is how long the Job may take. It
                                defaults to 5m.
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
                          description: labelFilters must all hold for an object to
                            be selected.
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
                        metricQueries:
                          description: metricQueries lists queries whose results script
                            can read.
                          items:
                            description: MetricQuery is a PromQL query that yields
                              one value.
                            properties:
                              name:
                                description: name is the key under which the script
                                  finds the value.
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
                          description: metricSource is the Prometheus server that
                            answers metricQueries.
                          properties:
                            path:
                              description: path is the query endpoint. It defaults
                                to /api/v1/query.
                              type: string
                            secretRef:
                              description: secretRef names a Secret with credentials,
                                in the managed cluster.
                              properties:
                                name:
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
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
                        rule: '!has(self.metricQueries) || size(self.metricQueries)
                          == 0 || has(self.metricSource)'
                    type: array
                    x-kubernetes-list-type: atomic
                  preDeleteChecks:
                    description: preDeleteChecks must pass before their feature is
                      removed.
                    items:
                      description: |-
                        Check is a condition in the cluster that a deployment or removal waits for.
                        Every selected object must pass both script and evaluateCEL. Finding no
                        object fails a deploy check and passes a delete check.
                      properties:
                        evaluateCEL:
                          description: evaluateCEL lists CEL rules over the variable
                            resource.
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
                        featureID:
                          description: featureID is the feature that waits for the
                            check.
                          enum:
                          - Resources
                          - Helm
                          - Kustomize
                          type: string
                        group:
                          description: group is the API group of the objects. Empty
                            means the core group.
                          type: string
                        jobCheck:
                          description: jobCheck runs a Job in the cluster, and passes
                            if it succeeds.
                          properties:
                            jobRef:
                              description: jobRef holds the Job's manifest, in the
                                management cluster.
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
                                    Empty means the cluster's.
                                  type: string
                              required:
                              - kind
                              - name
                              - namespace
                              type: object
                            timeout:
                              description: timeout is how long the Job may take. It
                                defaults to 5m.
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
                          description: labelFilters must all hold for an object to
                            be selected.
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
                        metricQueries:
                          description: metricQueries lists queries whose results script
                            can read.
                          items:
                            description: MetricQuery is a PromQL query that yields
                              one value.
                            properties:
                              name:
                                description: name is the key under which the script
                                  finds the value.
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
                          description: metricSource is the Prometheus server that
                            answers metricQueries.
                          properties:
                            path:
                              description: path is the query endpoint. It defaults
                                to /api/v1/query.
                              type: string
                            secretRef:
                              description: secretRef names a Secret with credentials,
                                in the managed cluster.
                              properties:
                                name:
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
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
                        rule: '!has(self.metricQueries) || size(self.metricQueries)
                          == 0 || has(self.metricSource)'
                    type: array
                    x-kubernetes-list-type: atomic
                  preDeployChecks:
                    description: preDeployChecks must pass before their feature is
                      applied.
                    items:
                      description: |-
                        Check is a condition in the cluster that a deployment or removal waits for.
                        Every selected object must pass both script and evaluateCEL. Finding no
                        object fails a deploy check and passes a delete check.
                      properties:
                        evaluateCEL:
                          description: evaluateCEL lists CEL rules over the variable
                            resource.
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
                        featureID:
                          description: featureID is the feature that waits for the
                            check.
                          enum:
                          - Resources
                          - Helm
                          - Kustomize
                          type: string
                        group:
                          description: group is the API group of the objects. Empty
                            means the core group.
                          type: string
                        jobCheck:
                          description: jobCheck runs a Job in the cluster, and passes
                            if it succeeds.
                          properties:
                            jobRef:
                              description: jobRef holds the Job's manifest, in the
                                management cluster.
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
                                    Empty means the cluster's.
                                  type: string
                              required:
                              - kind
                              - name
                              - namespace
                              type: object
                            timeout:
                              description: timeout is how long the Job may take. It
                                defaults to 5m.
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
                          description: labelFilters must all hold for an object to
                            be selected.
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
                        metricQueries:
                          description: metricQueries lists queries whose results script
                            can read.
                          items:
                            description: MetricQuery is a PromQL query that yields
                              one value.
                            properties:
                              name:
                                description: name is the key under which the script
                                  finds the value.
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
                          description: metricSource is the Prometheus server that
                            answers metricQueries.
                          properties:
                            path:
                              description: path is the query endpoint. It defaults
                                to /api/v1/query.
                              type: string
                            secretRef:
                              description: secretRef names a Secret with credentials,
                                in the managed cluster.
                              properties:
                                name:
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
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
                        rule: '!has(self.metricQueries) || size(self.metricQueries)
                          == 0 || has(self.metricSource)'
                    type: array
                    x-kubernetes-list-type: atomic
                  reloader:
                    default: false
                    description: |-
                      reloader restarts the deployed Deployments, StatefulSets and DaemonSets
                      when a ConfigMap or Secret that they mount changes.
                    type: boolean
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
                          description: identifier is the name by which templates ask
                            for the object.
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
                          description: watchFields lists the only fields, as dotted
                            paths, whose changes cause a deployment.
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
                    description: validateHealths must pass after their feature is
                      applied, for it to be ready.
                    items:
                      description: |-
                        Check is a condition in the cluster that a deployment or removal waits for.
                        Every selected object must pass both script and evaluateCEL. Finding no
                        object fails a deploy check and passes a delete check.
                      properties:
                        evaluateCEL:
                          description: evaluateCEL lists CEL rules over the variable
                            resource.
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
                        featureID:
                          description: featureID is the feature that waits for the
                            check.
                          enum:
                          - Resources
                          - Helm
                          - Kustomize
                          type: string
                        group:
                          description: group is the API group of the objects. Empty
                            means the core group.
                          type: string
                        jobCheck:
                          description: jobCheck runs a Job in the cluster, and passes
                            if it succeeds.
                          properties:
                            jobRef:
                              description: jobRef holds the Job's manifest, in the
                                management cluster.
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
                                    Empty means the cluster's.
                                  type: string
                              required:
                              - kind
                              - name
                              - namespace
                              type: object
                            timeout:
                              description: timeout is how long the Job may take. It
                                defaults to 5m.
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
                          description: labelFilters must all hold for an object to
                            be selected.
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
                        metricQueries:
                          description: metricQueries lists queries whose results script
                            can read.
                          items:
                            description: MetricQuery is a PromQL query that yields
                              one value.
                            properties:
                              name:
                                description: name is the key under which the script
                                  finds the value.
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
                          description: metricSource is the Prometheus server that
                            answers metricQueries.
                          properties:
                            path:
                              description: path is the query endpoint. It defaults
                                to /api/v1/query.
                              type: string
                            secretRef:
                              description: secretRef names a Secret with credentials,
                                in the managed cluster.
                              properties:
                                name:
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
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
                        rule: '!has(self.metricQueries) || size(self.metricQueries)
                          == 0 || has(self.metricSource)'
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              stages:
                description: stages lists groups of clusters in the order in which
                  they take a change.
                items:
                  description: Stage is a group of clusters that take a change together.
                  properties:
                    clusterSelector:
                      description: |-
                        clusterSelector selects the stage's clusters by label. A cluster that
                        several stages select belongs to the first.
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
                    name:
                      description: name identifies the stage.
                      type: string
                    trigger:
                      description: trigger says when the next stage may begin.
                      properties:
                        auto:
                          description: auto goes on by itself.
                          properties:
                            delay:
                              description: delay is how long to wait once the stage
                                is deployed.
                              minLength: 1
                              pattern: ^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$
                              type: string
                            postDelayHealthChecks:
                              description: postDelayHealthChecks must pass after that.
                              items:
                                description: |-
                                  Check is a condition in the cluster that a deployment or removal waits for.
                                  Every selected object must pass both script and evaluateCEL. Finding no
                                  object fails a deploy check and passes a delete check.
                                properties:
                                  evaluateCEL:
                                    description: evaluateCEL lists CEL rules over
                                      the variable resource.
                                    items:
                                      description: CELRule is a named CEL expression.
                                      properties:
                                        name:
                                          description: name identifies the rule in
                                            messages.
                                          type: string
                                        rule:
                                          description: rule is a boolean expression
                                            over the variable resource.
                                          type: string
                                      required:
                                      - name
                                      - rule
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  featureID:
                                    description: featureID is the feature that waits
                                      for the check.
                                    enum:
                                    - Resources
                                    - Helm
                                    - Kustomize
                                    type: string
                                  group:
                                    description: group is the API group of the objects.
                                      Empty means the core group.
                                    type: string
                                  jobCheck:
                                    description: jobCheck runs a Job in the cluster,
                                      and passes if it succeeds.
                                    properties:
                                      jobRef:
                                        description: jobRef holds the Job's manifest,
                                          in the management cluster.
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
                                            description: namespace is the object's
                                              namespace. Empty means the cluster's.
                                            type: string
                                        required:
                                        - kind
                                        - name
                                        - namespace
                                        type: object
                                      timeout:
                                        description: timeout is how long the Job may
                                          take. It defaults to 5m.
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
                                    description: labelFilters must all hold for an
                                      object to be selected.
                                    items:
                                      description: LabelFilter tests one label.
                                      properties:
                                        key:
                                          description: key is the label's key.
                                          type: string
                                        operation:
                                          description: operation is the test. Different
                                            also holds when the label is absent.
                                          enum:
                                          - Equal
                                          - Different
                                          - Has
                                          - DoesNotHave
                                          type: string
                                        value:
                                          description: value is what Equal and Different
                                            compare with.
                                          type: string
                                      required:
                                      - key
                                      - operation
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  metricQueries:
                                    description: metricQueries lists queries whose
                                      results script can read.
                                    items:
                                      description: MetricQuery is a PromQL query that
                                        yields one value.
                                      properties:
                                        name:
                                          description: name is the key under which
                                            the script finds the value.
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
                                    description: metricSource is the Prometheus server
                                      that answers metricQueries.
                                    properties:
                                      path:
                                        description: path is the query endpoint. It
                                          defaults to /api/v1/query.
                                        type: string
                                      secretRef:
                                        description: secretRef names a Secret with
                                          credentials, in the managed cluster.
                                        properties:
                                          name:
                                            description: name is unique within a namespace
                                              to reference a secret resource.
                                            type: string
                                          namespace:
                                            description: namespace defines the space
                                              within which the secret name must be
                                              unique.
                                            type: string
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      url:
                                        description: url is the server's address,
                                          as the cluster's agent reaches it.
                                        type: string
                                    required:
                                    - url
                                    type: object
                                  name:
                                    description: name identifies the check in status
                                      messages.
                                    type: string
                                  namespace:
                                    description: namespace is where to look. Empty
                                      means everywhere.
                                    type: string
                                  script:
                                    description: |-
                                      script is Lua whose evaluate() judges the global obj, and returns a table
                                      with healthy and message.
                                    type: string
                                  version:
                                    description: version is the API version of the
                                      objects.
                                    type: string
                                required:
                                - featureID
                                - name
                                type: object
                                x-kubernetes-validations:
                                - message: set kind, metricSource or jobCheck
                                  rule: has(self.kind) || has(self.metricSource) ||
                                    has(self.jobCheck)
                                - message: metricQueries needs metricSource
                                  rule: '!has(self.metricQueries) || size(self.metricQueries)
                                    == 0 || has(self.metricSource)'
                              maxItems: 100
                              type: array
                              x-kubernetes-list-type: atomic
                            preHealthCheckDeployment:
                              description: preHealthCheckDeployment lists manifests
                                to apply after the delay.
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
                                    description: name is the source's name, and may
                                      be a template.
                                    type: string
                                  namespace:
                                    description: |-
                                      namespace is the source's namespace, and may be a template. Empty means the
                                      cluster's. A Profile always reads its own namespace.
                                    type: string
                                  optional:
                                    default: false
                                    description: optional skips the source while it
                                      does not exist.
                                    type: boolean
                                  path:
                                    description: path is the folder to read, with
                                      all below it, in a Flux source.
                                    type: string
                                  remoteURL:
                                    description: remoteURL fetches the content from
                                      a URL, instead of kind and name.
                                    properties:
                                      insecureSkipTLSVerify:
                                        default: false
                                        description: insecureSkipTLSVerify accepts
                                          any server certificate.
                                        type: boolean
                                      interval:
                                        description: interval is the time between
                                          downloads. It defaults to 5m.
                                        minLength: 1
                                        pattern: ^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$
                                        type: string
                                      plainHTTP:
                                        default: false
                                        description: plainHTTP reaches an OCI registry
                                          without TLS.
                                        type: boolean
                                      secretRef:
                                        description: |-
                                          secretRef names a Secret of type addons.projectsveltos.io/cluster-profile with
                                          the key token, or username and password, and optionally caFile.
                                        properties:
                                          name:
                                            description: name is unique within a namespace
                                              to reference a secret resource.
                                            type: string
                                          namespace:
                                            description: namespace defines the space
                                              within which the secret name must be
                                              unique.
                                            type: string
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      template:
                                        description: template renders the content
                                          as a template. It is for policyRefs only.
                                        type: boolean
                                      url:
                                        description: url begins with http://, https://
                                          or oci://.
                                        minLength: 1
                                        type: string
                                    required:
                                    - url
                                    type: object
                                  skipNamespaceCreation:
                                    default: false
                                    description: skipNamespaceCreation leaves missing
                                      namespaces for somebody else to create.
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
                              maxItems: 100
                              type: array
                              x-kubernetes-list-type: atomic
                            promotionWindow:
                              description: promotionWindow is the recurring time in
                                which the next stage may begin.
                              properties:
                                from:
                                  description: from is when the window opens, as a
                                    five-field cron expression in UTC.
                                  minLength: 1
                                  type: string
                                to:
                                  description: to is when the window closes, as a
                                    five-field cron expression in UTC.
                                  minLength: 1
                                  type: string
                              required:
                              - from
                              - to
                              type: object
                          type: object
                        manual:
                          description: manual waits for approval.
                          properties:
                            approved:
                              description: |-
                                approved lets the revision go on that awaits approval at the moment when
                                it becomes true, and no other.
                              type: boolean
                            automaticReset:
                              default: true
                              description: |-
                                automaticReset clears approved once it has been seen, unless a tool such
                                as Flux manages the stages and would set it again.
                              type: boolean
                            delay:
                              description: delay is how long to wait once the stage
                                is deployed.
                              minLength: 1
                              pattern: ^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$
                              type: string
                            postDelayHealthChecks:
                              description: postDelayHealthChecks must pass after that.
                              items:
                                description: |-
                                  Check is a condition in the cluster that a deployment or removal waits for.
                                  Every selected object must pass both script and evaluateCEL. Finding no
                                  object fails a deploy check and passes a delete check.
                                properties:
                                  evaluateCEL:
                                    description: evaluateCEL lists CEL rules over
                                      the variable resource.
                                    items:
                                      description: CELRule is a named CEL expression.
                                      properties:
                                        name:
                                          description: name identifies the rule in
                                            messages.
                                          type: string
                                        rule:
                                          description: rule is a boolean expression
                                            over the variable resource.
                                          type: string
                                      required:
                                      - name
                                      - rule
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  featureID:
                                    description: featureID is the feature that waits
                                      for the check.
                                    enum:
                                    - Resources
                                    - Helm
                                    - Kustomize
                                    type: string
                                  group:
                                    description: group is the API group of the objects.
                                      Empty means the core group.
                                    type: string
                                  jobCheck:
                                    description: jobCheck runs a Job in the cluster,
                                      and passes if it succeeds.
                                    properties:
                                      jobRef:
                                        description: jobRef holds the Job's manifest,
                                          in the management cluster.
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
                                            description: namespace is the object's
                                              namespace. Empty means the cluster's.
                                            type: string
                                        required:
                                        - kind
                                        - name
                                        - namespace
                                        type: object
                                      timeout:
                                        description: timeout is how long the Job may
                                          take. It defaults to 5m.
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
                                    description: labelFilters must all hold for an
                                      object to be selected.
                                    items:
                                      description: LabelFilter tests one label.
                                      properties:
                                        key:
                                          description: key is the label's key.
                                          type: string
                                        operation:
                                          description: operation is the test. Different
                                            also holds when the label is absent.
                                          enum:
                                          - Equal
                                          - Different
                                          - Has
                                          - DoesNotHave
                                          type: string
                                        value:
                                          description: value is what Equal and Different
                                            compare with.
                                          type: string
                                      required:
                                      - key
                                      - operation
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  metricQueries:
                                    description: metricQueries lists queries whose
                                      results script can read.
                                    items:
                                      description: MetricQuery is a PromQL query that
                                        yields one value.
                                      properties:
                                        name:
                                          description: name is the key under which
                                            the script finds the value.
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
                                    description: metricSource is the Prometheus server
                                      that answers metricQueries.
                                    properties:
                                      path:
                                        description: path is the query endpoint. It
                                          defaults to /api/v1/query.
                                        type: string
                                      secretRef:
                                        description: secretRef names a Secret with
                                          credentials, in the managed cluster.
                                        properties:
                                          name:
                                            description: name is unique within a namespace
                                              to reference a secret resource.
                                            type: string
                                          namespace:
                                            description: namespace defines the space
                                              within which the secret name must be
                                              unique.
                                            type: string
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      url:
                                        description: url is the server's address,
                                          as the cluster's agent reaches it.
                                        type: string
                                    required:
                                    - url
                                    type: object
                                  name:
                                    description: name identifies the check in status
                                      messages.
                                    type: string
                                  namespace:
                                    description: namespace is where to look. Empty
                                      means everywhere.
                                    type: string
                                  script:
                                    description: |-
                                      script is Lua whose evaluate() judges the global obj, and returns a table
                                      with healthy and message.
                                    type: string
                                  version:
                                    description: version is the API version of the
                                      objects.
                                    type: string
                                required:
                                - featureID
                                - name
                                type: object
                                x-kubernetes-validations:
                                - message: set kind, metricSource or jobCheck
                                  rule: has(self.kind) || has(self.metricSource) ||
                                    has(self.jobCheck)
                                - message: metricQueries needs metricSource
                                  rule: '!has(self.metricQueries) || size(self.metricQueries)
                                    == 0 || has(self.metricSource)'
                              maxItems: 100
                              type: array
                              x-kubernetes-list-type: atomic
                            preHealthCheckDeployment:
                              description: preHealthCheckDeployment lists manifests
                                to apply after the delay.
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
                                    description: name is the source's name, and may
                                      be a template.
                                    type: string
                                  namespace:
                                    description: |-
                                      namespace is the source's namespace, and may be a template. Empty means the
                                      cluster's. A Profile always reads its own namespace.
                                    type: string
                                  optional:
                                    default: false
                                    description: optional skips the source while it
                                      does not exist.
                                    type: boolean
                                  path:
                                    description: path is the folder to read, with
                                      all below it, in a Flux source.
                                    type: string
                                  remoteURL:
                                    description: remoteURL fetches the content from
                                      a URL, instead of kind and name.
                                    properties:
                                      insecureSkipTLSVerify:
                                        default: false
                                        description: insecureSkipTLSVerify accepts
                                          any server certificate.
                                        type: boolean
                                      interval:
                                        description: interval is the time between
                                          downloads. It defaults to 5m.
                                        minLength: 1
                                        pattern: ^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$
                                        type: string
                                      plainHTTP:
                                        default: false
                                        description: plainHTTP reaches an OCI registry
                                          without TLS.
                                        type: boolean
                                      secretRef:
                                        description: |-
                                          secretRef names a Secret of type addons.projectsveltos.io/cluster-profile with
                                          the key token, or username and password, and optionally caFile.
                                        properties:
                                          name:
                                            description: name is unique within a namespace
                                              to reference a secret resource.
                                            type: string
                                          namespace:
                                            description: namespace defines the space
                                              within which the secret name must be
                                              unique.
                                            type: string
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      template:
                                        description: template renders the content
                                          as a template. It is for policyRefs only.
                                        type: boolean
                                      url:
                                        description: url begins with http://, https://
                                          or oci://.
                                        minLength: 1
                                        type: string
                                    required:
                                    - url
                                    type: object
                                  skipNamespaceCreation:
                                    default: false
                                    description: skipNamespaceCreation leaves missing
                                      namespaces for somebody else to create.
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
                              maxItems: 100
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                      type: object
                      x-kubernetes-validations:
                      - message: auto cannot be combined with manual
                        rule: '!(has(self.auto) && has(self.manual))'
                  required:
                  - name
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
            required:
            - stages
            type: object
          status:
            default:
              observedGeneration: -1
            description: status says which revision each stage has, and what it waits
              for.
            properties:
              conditions:
                description: conditions holds Ready, which is true when every stage
                  is complete with the latest revision.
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
              currentStageName:
                description: currentStageName is the last stage that the latest revision
                  has reached.
                type: string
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
                      description: phase is where the revision stands, or how it ended.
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
              revision:
                description: |-
                  revision is the number of the latest revision. A change of profileSpec,
                  or of a source that it refers to, makes a new one.
                format: int64
                type: integer
              stages:
                description: stages has an entry for each of spec.stages, in their
                  order.
                items:
                  description: StageStatus is one stage's progress.
                  properties:
                    approvedRevision:
                      description: approvedRevision is the last revision that was
                        approved to leave the stage.
                      format: int64
                      type: integer
                    approvedSeen:
                      description: |-
                        approvedSeen is true while trigger.manual.approved is true and has been
                        seen to be, so that it approves nothing further.
                      type: boolean
                    checksProfile:
                      description: checksProfile names the ClusterProfile that runs
                        the stage's checks, while there is one.
                      type: string
                    deployedAt:
                      description: deployedAt is when the revision became healthy
                        in the stage. The delay runs from then.
                      format: date-time
                      type: string
                    message:
                      description: message says what the stage waits for.
                      type: string
                    name:
                      description: name is that of the stage.
                      type: string
                    phase:
                      description: |-
                        phase is Pending, Deploying, Soaking, Checking, AwaitingWindow,
                        AwaitingApproval, Paused, Halted or Complete.
                      type: string
                    profile:
                      description: profile names the stage's ClusterProfile, which
                        exists once a revision has reached the stage.
                      type: string
                    progress:
                      description: progress gives ready and matched clusters, such
                        as 2/3.
                      type: string
                    promotedRevision:
                      description: promotedRevision is the last revision that the
                        stage handed to the next.
                      format: int64
                      type: integer
                    revision:
                      description: revision is the promotion's revision that the stage
                        has. Its profile counts revisions of its own.
                      format: int64
                      type: integer
                    verifiedRevision:
                      description: verifiedRevision is the last revision that passed
                        the stage's delay and checks.
                      format: int64
                      type: integer
                  required:
                  - name
                  - phase
                  - profile
                  type: object
                type: array
                x-kubernetes-list-type: atomic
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clustersummaries.config.projectsveltos.io
spec:
  group: config.projectsveltos.io
  names:
    categories:
    - pennant
    kind: ClusterSummary
    listKind: ClusterSummaryList
    plural: clustersummaries
    singular: clustersummary
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterName
      name: Cluster
      type: string
    - jsonPath: .status.featureSummaries[?(@.featureID=="Resources")].status
      name: Resources
      type: string
    - jsonPath: .status.featureSummaries[?(@.featureID=="Helm")].status
      name: Helm
      type: string
    - jsonPath: .status.featureSummaries[?(@.featureID=="Kustomize")].status
      name: Kustomize
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: |-
          ClusterSummary shows one profile on one cluster. The hub writes it for
          people and tools to read; changing or deleting it deploys and removes nothing.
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
            description: spec names the cluster and copies the profile.
            properties:
              clusterName:
                description: clusterName is the name of the cluster's registration.
                type: string
              clusterNamespace:
                description: clusterNamespace is the namespace of the cluster's registration.
                type: string
              clusterProfileSpec:
                description: clusterProfileSpec is a copy of the profile's spec.
                properties:
                  clusterRefs:
                    description: clusterRefs names further clusters. One that is absent
                      or not ready is waited for.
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
                  clusterSelector:
                    description: clusterSelector selects ready clusters by label.
                      Empty selects none.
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
                          description: paths lists the fields as JSON pointers, such
                            as /spec/replicas.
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
                              description: group is a regular expression for the API
                                group.
                              type: string
                            kind:
                              description: kind is a regular expression for the kind.
                              type: string
                            labelSelector:
                              description: labelSelector is matched against labels,
                                in the syntax of kubectl's -l.
                              type: string
                            name:
                              description: name is a regular expression for the name.
                              type: string
                            namespace:
                              description: namespace is a regular expression for the
                                namespace.
                              type: string
                            version:
                              description: version is a regular expression for the
                                API version.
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
                    description: extraAnnotations is set on every deployed object.
                      Prefer patches.
                    type: object
                  extraLabels:
                    additionalProperties:
                      type: string
                    description: extraLabels is set on every deployed object. Prefer
                      patches.
                    type: object
                  helmCharts:
                    description: helmCharts lists Helm releases, which are installed
                      in order.
                    items:
                      description: HelmChart is one Helm release. Its names, version
                        and values may be templates.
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
                          description: helmChartAction is Install, or Uninstall to
                            make sure that the release is absent.
                          enum:
                          - Install
                          - Uninstall
                          type: string
                        options:
                          description: options tunes how Helm installs, upgrades and
                            uninstalls.
                          properties:
                            atomic:
                              default: false
                              description: atomic undoes an install or upgrade that
                                fails. It implies wait.
                              type: boolean
                            dependencyUpdate:
                              default: false
                              description: 'dependencyUpdate has no effect: a chart
                                has to contain its dependencies.'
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
                              description: disableOpenAPIValidation does not check
                                rendered objects against the cluster's schema.
                              type: boolean
                            enableClientCache:
                              default: false
                              description: enableClientCache asks for downloads to
                                be cached. The hub always caches them.
                              type: boolean
                            installOptions:
                              description: installOptions applies to installs only.
                              properties:
                                createNamespace:
                                  default: true
                                  description: createNamespace creates the release's
                                    namespace if it is missing.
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
                                  description: takeOwnership adopts existing objects
                                    that do not belong to the release.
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
                              description: runTests runs the chart's tests after an
                                install or upgrade.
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
                              description: uninstallOptions applies to uninstalls
                                only.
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
                                  description: maxHistory is the number of revisions
                                    to keep. Zero keeps all.
                                  format: int32
                                  maximum: 2147483647
                                  minimum: 0
                                  type: integer
                                recreate:
                                  default: false
                                  description: recreate has no effect, because Helm
                                    4 has no such option.
                                  type: boolean
                                resetThenReuseValues:
                                  default: false
                                  description: resetThenReuseValues does likewise,
                                    but takes defaults from the new chart.
                                  type: boolean
                                resetValues:
                                  default: false
                                  description: resetValues discards the values of
                                    the previous revision.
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
                                  description: takeOwnership adopts existing objects
                                    that do not belong to the release.
                                  type: boolean
                                upgradeCRDs:
                                  default: false
                                  description: upgradeCRDs applies the chart's crds
                                    folder on upgrades too.
                                  type: boolean
                              type: object
                            wait:
                              default: false
                              description: wait holds the release back from being
                                ready until its objects are.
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
                              description: keyringSecretRef names a Secret whose key
                                keyring.gpg holds the keys to trust.
                              properties:
                                name:
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
                                  type: string
                              type: object
                              x-kubernetes-map-type: atomic
                          required:
                          - keyringSecretRef
                          type: object
                        registryCredentialsConfig:
                          description: registryCredentialsConfig says how to reach
                            a private repository.
                          properties:
                            ca:
                              description: ca names a Secret whose key ca.crt holds
                                the certificates to trust.
                              properties:
                                name:
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
                                  type: string
                              type: object
                              x-kubernetes-map-type: atomic
                            credentials:
                              description: credentials names a Secret with username
                                and password, or a Docker configuration.
                              properties:
                                name:
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
                                  type: string
                              type: object
                              x-kubernetes-map-type: atomic
                            insecureSkipTLSVerify:
                              description: insecureSkipTLSVerify accepts any server
                                certificate.
                              type: boolean
                            key:
                              description: key is the key of the Docker configuration
                                in that Secret.
                              type: string
                            plainHTTP:
                              description: plainHTTP reaches an OCI registry without
                                TLS.
                              type: boolean
                          type: object
                        releaseName:
                          description: releaseName is the name of the release. An
                            existing release is adopted.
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
                              description: matchOIDCIdentity lists the signers that
                                Keyless accepts. It is not supported, and status says
                                so.
                              items:
                                description: OIDCIdentity describes a signer.
                                properties:
                                  issuer:
                                    description: issuer is a regular expression for
                                      the identity provider.
                                    type: string
                                  subject:
                                    description: subject is a regular expression for
                                      the signer.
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
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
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
                            description: ValueFrom names a ConfigMap or Secret that
                              holds values or patches.
                            properties:
                              kind:
                                description: kind is ConfigMap, or Secret for one
                                  of type addons.projectsveltos.io/cluster-profile.
                                enum:
                                - ConfigMap
                                - Secret
                                type: string
                              name:
                                description: name is the object's name, and may be
                                  a template.
                                minLength: 1
                                type: string
                              namespace:
                                description: |-
                                  namespace is the object's namespace, and may be a template. Empty means the
                                  cluster's. A Profile reads no namespace but its own.
                                type: string
                              optional:
                                default: false
                                description: optional skips the object while it does
                                  not exist.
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
                      - message: chartName and chartVersion are required for an HTTP
                          or OCI repository
                        rule: '!(self.repositoryURL.startsWith(''http'') || self.repositoryURL.startsWith(''oci://''))
                          || (has(self.chartName) && has(self.chartVersion))'
                    type: array
                    x-kubernetes-list-type: atomic
                  kustomizationRefs:
                    description: kustomizationRefs lists Kustomize folders, which
                      are built and applied in order.
                    items:
                      description: KustomizationRef is a folder to build with Kustomize.
                      properties:
                        components:
                          description: components lists Kustomize components to add,
                            relative to path.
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
                          description: optional skips the source while it does not
                            exist.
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
                              description: insecureSkipTLSVerify accepts any server
                                certificate.
                              type: boolean
                            interval:
                              description: interval is the time between downloads.
                                It defaults to 5m.
                              minLength: 1
                              pattern: ^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$
                              type: string
                            plainHTTP:
                              default: false
                              description: plainHTTP reaches an OCI registry without
                                TLS.
                              type: boolean
                            secretRef:
                              description: |-
                                secretRef names a Secret of type addons.projectsveltos.io/cluster-profile with
                                the key token, or username and password, and optionally caFile.
                              properties:
                                name:
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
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
                          description: values fills the placeholders in the output
                            of the build.
                          type: object
                        valuesFrom:
                          description: valuesFrom lists ConfigMaps and Secrets whose
                            keys are further values.
                          items:
                            description: ValueFrom names a ConfigMap or Secret that
                              holds values or patches.
                            properties:
                              kind:
                                description: kind is ConfigMap, or Secret for one
                                  of type addons.projectsveltos.io/cluster-profile.
                                enum:
                                - ConfigMap
                                - Secret
                                type: string
                              name:
                                description: name is the object's name, and may be
                                  a template.
                                minLength: 1
                                type: string
                              namespace:
                                description: |-
                                  namespace is the object's namespace, and may be a template. Empty means the
                                  cluster's. A Profile reads no namespace but its own.
                                type: string
                              optional:
                                default: false
                                description: optional skips the object while it does
                                  not exist.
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
                        rule: '!has(self.remoteURL) || !has(self.remoteURL.template)
                          || !self.remoteURL.template'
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
                    description: patches changes the rendered objects before they
                      are applied.
                    items:
                      description: Patch changes rendered objects.
                      properties:
                        patch:
                          description: patch is a strategic merge patch or a JSON
                            patch (RFC 6902), as YAML or JSON.
                          type: string
                        target:
                          description: target selects the objects to change.
                          properties:
                            annotationSelector:
                              description: annotationSelector is matched against annotations,
                                in the syntax of kubectl's -l.
                              type: string
                            group:
                              description: group is a regular expression for the API
                                group.
                              type: string
                            kind:
                              description: kind is a regular expression for the kind.
                              type: string
                            labelSelector:
                              description: labelSelector is matched against labels,
                                in the syntax of kubectl's -l.
                              type: string
                            name:
                              description: name is a regular expression for the name.
                              type: string
                            namespace:
                              description: namespace is a regular expression for the
                                namespace.
                              type: string
                            version:
                              description: version is a regular expression for the
                                API version.
                              type: string
                          type: object
                      required:
                      - patch
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  patchesFrom:
                    description: patchesFrom lists ConfigMaps and Secrets with one
                      more patch under each key.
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
                  policyRefs:
                    description: policyRefs lists sources of plain manifests, which
                      are applied in order.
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
                          description: optional skips the source while it does not
                            exist.
                          type: boolean
                        path:
                          description: path is the folder to read, with all below
                            it, in a Flux source.
                          type: string
                        remoteURL:
                          description: remoteURL fetches the content from a URL, instead
                            of kind and name.
                          properties:
                            insecureSkipTLSVerify:
                              default: false
                              description: insecureSkipTLSVerify accepts any server
                                certificate.
                              type: boolean
                            interval:
                              description: interval is the time between downloads.
                                It defaults to 5m.
                              minLength: 1
                              pattern: ^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$
                              type: string
                            plainHTTP:
                              default: false
                              description: plainHTTP reaches an OCI registry without
                                TLS.
                              type: boolean
                            secretRef:
                              description: |-
                                secretRef names a Secret of type addons.projectsveltos.io/cluster-profile with
                                the key token, or username and password, and optionally caFile.
                              properties:
                                name:
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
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
                    description: postDeleteChecks must pass after their feature is
                      removed, for the removal to finish.
                    items:
                      description: |-
                        Check is a condition in the cluster that a deployment or removal waits for.
                        Every selected object must pass both script and evaluateCEL. Finding no
                        object fails a deploy check and passes a delete check.
                      properties:
                        evaluateCEL:
                          description: evaluateCEL lists CEL rules over the variable
                            resource.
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
                        featureID:
                          description: featureID is the feature that waits for the
                            check.
                          enum:
                          - Resources
                          - Helm
                          - Kustomize
                          type: string
                        group:
                          description: group is the API group of the objects. Empty
                            means the core group.
                          type: string
                        jobCheck:
                          description: jobCheck runs a Job in the cluster, and passes
                            if it succeeds.
                          properties:
                            jobRef:
                              description: jobRef holds the Job's manifest, in the
                                management cluster.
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
                                    Empty means the cluster's.
                                  type: string
                              required:
                              - kind
                              - name
                              - namespace
                              type: object
                            timeout:
                              description: timeout is how long the Job may take. It
                                defaults to 5m.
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
                          description: labelFilters must all hold for an object to
                            be selected.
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
                        metricQueries:
                          description: metricQueries lists queries whose results script
                            can read.
                          items:
                            description: MetricQuery is a PromQL query that yields
                              one value.
                            properties:
                              name:
                                description: name is the key under which the script
                                  finds the value.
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
                          description: metricSource is the Prometheus server that
                            answers metricQueries.
                          properties:
                            path:
                              description: path is the query endpoint. It defaults
                                to /api/v1/query.
                              type: string
                            secretRef:
                              description: secretRef names a Secret with credentials,
                                in the managed cluster.
                              properties:
                                name:
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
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
                        rule: '!has(self.metricQueries) || size(self.metricQueries)
                          == 0 || has(self.metricSource)'
                    type: array
                    x-kubernetes-list-type: atomic
                  preDeleteChecks:
                    description: preDeleteChecks must pass before their feature is
                      removed.
                    items:
                      description: |-
                        Check is a condition in the cluster that a deployment or removal waits for.
                        Every selected object must pass both script and evaluateCEL. Finding no
                        object fails a deploy check and passes a delete check.
                      properties:
                        evaluateCEL:
                          description: evaluateCEL lists CEL rules over the variable
                            resource.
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
                        featureID:
                          description: featureID is the feature that waits for the
                            check.
                          enum:
                          - Resources
                          - Helm
                          - Kustomize
                          type: string
                        group:
                          description: group is the API group of the objects. Empty
                            means the core group.
                          type: string
                        jobCheck:
                          description: jobCheck runs a Job in the cluster, and passes
                            if it succeeds.
                          properties:
                            jobRef:
                              description: jobRef holds the Job's manifest, in the
                                management cluster.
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
                                    Empty means the cluster's.
                                  type: string
                              required:
                              - kind
                              - name
                              - namespace
                              type: object
                            timeout:
                              description: timeout is how long the Job may take. It
                                defaults to 5m.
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
                          description: labelFilters must all hold for an object to
                            be selected.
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
                        metricQueries:
                          description: metricQueries lists queries whose results script
                            can read.
                          items:
                            description: MetricQuery is a PromQL query that yields
                              one value.
                            properties:
                              name:
                                description: name is the key under which the script
                                  finds the value.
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
                          description: metricSource is the Prometheus server that
                            answers metricQueries.
                          properties:
                            path:
                              description: path is the query endpoint. It defaults
                                to /api/v1/query.
                              type: string
                            secretRef:
                              description: secretRef names a Secret with credentials,
                                in the managed cluster.
                              properties:
                                name:
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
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
                        rule: '!has(self.metricQueries) || size(self.metricQueries)
                          == 0 || has(self.metricSource)'
                    type: array
                    x-kubernetes-list-type: atomic
                  preDeployChecks:
                    description: preDeployChecks must pass before their feature is
                      applied.
                    items:
                      description: |-
                        Check is a condition in the cluster that a deployment or removal waits for.
                        Every selected object must pass both script and evaluateCEL. Finding no
                        object fails a deploy check and passes a delete check.
                      properties:
                        evaluateCEL:
                          description: evaluateCEL lists CEL rules over the variable
                            resource.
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
                        featureID:
                          description: featureID is the feature that waits for the
                            check.
                          enum:
                          - Resources
                          - Helm
                          - Kustomize
                          type: string
                        group:
                          description: group is the API group of the objects. Empty
                            means the core group.
                          type: string
                        jobCheck:
                          description: jobCheck runs a Job in the cluster, and passes
                            if it succeeds.
                          properties:
                            jobRef:
                              description: jobRef holds the Job's manifest, in the
                                management cluster.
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
                                    Empty means the cluster's.
                                  type: string
                              required:
                              - kind
                              - name
                              - namespace
                              type: object
                            timeout:
                              description: timeout is how long the Job may take. It
                                defaults to 5m.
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
                          description: labelFilters must all hold for an object to
                            be selected.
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
                        metricQueries:
                          description: metricQueries lists queries whose results script
                            can read.
                          items:
                            description: MetricQuery is a PromQL query that yields
                              one value.
                            properties:
                              name:
                                description: name is the key under which the script
                                  finds the value.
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
                          description: metricSource is the Prometheus server that
                            answers metricQueries.
                          properties:
                            path:
                              description: path is the query endpoint. It defaults
                                to /api/v1/query.
                              type: string
                            secretRef:
                              description: secretRef names a Secret with credentials,
                                in the managed cluster.
                              properties:
                                name:
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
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
                        rule: '!has(self.metricQueries) || size(self.metricQueries)
                          == 0 || has(self.metricSource)'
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
                          description: identifier is the name by which templates ask
                            for the object.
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
                          description: watchFields lists the only fields, as dotted
                            paths, whose changes cause a deployment.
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
                    description: validateHealths must pass after their feature is
                      applied, for it to be ready.
                    items:
                      description: |-
                        Check is a condition in the cluster that a deployment or removal waits for.
                        Every selected object must pass both script and evaluateCEL. Finding no
                        object fails a deploy check and passes a delete check.
                      properties:
                        evaluateCEL:
                          description: evaluateCEL lists CEL rules over the variable
                            resource.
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
                        featureID:
                          description: featureID is the feature that waits for the
                            check.
                          enum:
                          - Resources
                          - Helm
                          - Kustomize
                          type: string
                        group:
                          description: group is the API group of the objects. Empty
                            means the core group.
                          type: string
                        jobCheck:
                          description: jobCheck runs a Job in the cluster, and passes
                            if it succeeds.
                          properties:
                            jobRef:
                              description: jobRef holds the Job's manifest, in the
                                management cluster.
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
                                    Empty means the cluster's.
                                  type: string
                              required:
                              - kind
                              - name
                              - namespace
                              type: object
                            timeout:
                              description: timeout is how long the Job may take. It
                                defaults to 5m.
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
                          description: labelFilters must all hold for an object to
                            be selected.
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
                        metricQueries:
                          description: metricQueries lists queries whose results script
                            can read.
                          items:
                            description: MetricQuery is a PromQL query that yields
                              one value.
                            properties:
                              name:
                                description: name is the key under which the script
                                  finds the value.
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
                          description: metricSource is the Prometheus server that
                            answers metricQueries.
                          properties:
                            path:
                              description: path is the query endpoint. It defaults
                                to /api/v1/query.
                              type: string
                            secretRef:
                              description: secretRef names a Secret with credentials,
                                in the managed cluster.
                              properties:
                                name:
                                  description: name is unique within a namespace to
                                    reference a secret resource.
                                  type: string
                                namespace:
                                  description: namespace defines the space within
                                    which the secret name must be unique.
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
                        rule: '!has(self.metricQueries) || size(self.metricQueries)
                          == 0 || has(self.metricSource)'
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              clusterType:
                description: clusterType is the kind of the cluster's registration.
                enum:
                - Sveltos
                - Capi
                type: string
            required:
            - clusterName
            - clusterNamespace
            - clusterType
            type: object
          status:
            description: status gives the result of each feature.
            properties:
              dependencies:
                description: dependencies says how the profiles in dependsOn stand.
                type: string
              deployedGVKs:
                description: deployedGVKs lists the kinds that each feature has deployed.
                items:
                  description: FeatureKinds lists the kinds that one feature has deployed.
                  properties:
                    deployedGroupVersionKind:
                      description: deployedGroupVersionKind lists the kinds, as Kind.version.group.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    featureID:
                      description: featureID is the feature.
                      enum:
                      - Resources
                      - Helm
                      - Kustomize
                      type: string
                  required:
                  - featureID
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              failureMessage:
                description: failureMessage gives a failure that concerns the whole
                  profile.
                type: string
              featureSummaries:
                description: featureSummaries gives the result of each feature.
                items:
                  description: FeatureSummary is the result of one feature.
                  properties:
                    consecutiveFailures:
                      description: consecutiveFailures counts the attempts that failed
                        in a row.
                      format: int32
                      type: integer
                    failureMessage:
                      description: failureMessage says why the feature is not provisioned.
                      type: string
                    featureID:
                      description: featureID is the feature.
                      enum:
                      - Resources
                      - Helm
                      - Kustomize
                      type: string
                    hash:
                      description: hash identifies the revision that the result describes.
                      format: byte
                      type: string
                    lastAppliedTime:
                      description: lastAppliedTime is when the feature was last applied
                        in full.
                      format: date-time
                      type: string
                    status:
                      description: status says how far the feature has come.
                      enum:
                      - Provisioning
                      - Provisioned
                      - Failed
                      - FailedNonRetriable
                      - Removing
                      - AgentRemoving
                      - Removed
                      type: string
                  required:
                  - featureID
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              helmReleaseSummaries:
                description: helmReleaseSummaries gives the result of each Helm release.
                items:
                  description: HelmReleaseSummary is the result of one Helm release.
                  properties:
                    chartVersion:
                      description: chartVersion is the version of the chart that is
                        wanted.
                      type: string
                    conflictMessage:
                      description: conflictMessage says who owns the release.
                      type: string
                    failureMessage:
                      description: failureMessage says why the last operation failed.
                      type: string
                    latestVersion:
                      description: 'latestVersion is left empty: the hub does not
                        look for versions beyond those asked for.'
                      type: string
                    releaseName:
                      description: releaseName is the name of the release.
                      type: string
                    releaseNamespace:
                      description: releaseNamespace is the namespace of the release.
                      type: string
                    status:
                      description: status says whether this profile owns the release.
                      enum:
                      - Managing
                      - Conflict
                      type: string
                  required:
                  - releaseName
                  - releaseNamespace
                  - status
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              reconciliationSuspended:
                description: reconciliationSuspended is true while the cluster or
                  the profile is paused.
                type: boolean
              suspensionReason:
                description: suspensionReason says what is paused.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    controller-gen.kubebuilder.io/version: v0.23.0
  name: profiles.config.projectsveltos.io
spec:
  group: config.projectsveltos.io
  names:
    categories:
    - pennant
    kind: Profile
    listKind: ProfileList
    plural: profiles
    singular: profile
  scope: Namespaced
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
        description: Profile is a ClusterProfile that sees only the clusters and sources
          of its own namespace.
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clusterhealthchecks.lib.projectsveltos.io
spec:
  group: lib.projectsveltos.io
  names:
    categories:
    - pennant
    kind: ClusterHealthCheck
    listKind: ClusterHealthCheckList
    plural: clusterhealthchecks
    singular: clusterhealthcheck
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
        description: ClusterHealthCheck runs checks on clusters, and sends notifications
          when their state changes.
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
            description: spec says what is checked where, and who is told.
            properties:
              clusterSelector:
                description: clusterSelector selects clusters by label, ready or not.
                  Empty selects none.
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
              livenessChecks:
                description: livenessChecks are run on each selected cluster.
                items:
                  description: LivenessCheck is one check of a ClusterHealthCheck.
                  properties:
                    livenessSourceRef:
                      description: livenessSourceRef names the HealthCheck, for that
                        type.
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
                    name:
                      description: name identifies the check in status and notifications.
                      maxLength: 253
                      minLength: 1
                      type: string
                    type:
                      description: type says what the check looks at.
                      enum:
                      - Addons
                      - HealthCheck
                      type: string
                  required:
                  - name
                  - type
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              notifications:
                description: notifications are each told when a check changes its
                  state.
                items:
                  description: Notification is one recipient of changes.
                  properties:
                    name:
                      description: name identifies the notification in status.
                      maxLength: 253
                      minLength: 1
                      type: string
                    notificationRef:
                      description: |-
                        notificationRef gives the namespace and name of a Secret, of type
                        addons.projectsveltos.io/cluster-profile, with the address and credentials.
                        Every type but KubernetesEvent needs one.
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
                    type:
                      description: type says how it is sent.
                      enum:
                      - KubernetesEvent
                      - Slack
                      - Webex
                      - Discord
                      - Teams
                      - Telegram
                      - SMTP
                      type: string
                  required:
                  - name
                  - type
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            required:
            - livenessChecks
            - notifications
            type: object
          status:
            default:
              observedGeneration: -1
            description: status holds the results.
            properties:
              clusterCondition:
                description: clusterCondition has the results of up to 50 clusters,
                  failing ones first.
                items:
                  description: ClusterCondition holds the results of one cluster.
                  properties:
                    clusterInfo:
                      description: clusterInfo names the cluster, and says whether
                        its checks could be evaluated.
                      properties:
                        cluster:
                          description: cluster is the source cluster.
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
                          description: failureMessage says why the evaluation failed.
                          type: string
                        hash:
                          description: hash identifies the version of the EventSource.
                          format: byte
                          type: string
                        status:
                          description: status is Provisioned once the cluster has
                            reported on that version.
                          enum:
                          - Provisioning
                          - Provisioned
                          - Failed
                          - FailedNonRetriable
                          - Removing
                          - AgentRemoving
                          - Removed
                          type: string
                      required:
                      - cluster
                      type: object
                    conditions:
                      description: conditions has an entry for each check.
                      items:
                        description: LivenessCondition is the result of one check
                          on one cluster.
                        properties:
                          findingCount:
                            description: findingCount counts all such objects.
                            format: int32
                            type: integer
                          findings:
                            description: findings are the first 10 objects that a
                              HealthCheck did not find healthy.
                            items:
                              description: HealthFinding is what a HealthCheck's script
                                says of one object.
                              properties:
                                message:
                                  description: message is the script's.
                                  type: string
                                resource:
                                  description: resource names the object.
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
                                status:
                                  description: status is Progressing, Degraded or
                                    Suspended.
                                  type: string
                              required:
                              - status
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          lastTransitionTime:
                            description: lastTransitionTime is when status last changed.
                            format: date-time
                            type: string
                          message:
                            description: message gives the cause.
                            type: string
                          name:
                            description: name is that of the check.
                            type: string
                          reason:
                            description: reason is the state of the check.
                            type: string
                          severity:
                            description: 'severity is set if status is False: Warning
                              for an unhealthy cluster, and Error if the check cannot
                              be made.'
                            type: string
                          status:
                            description: status is True if the check passes, False
                              if it fails, and Unknown while a result is waited for.
                            type: string
                          type:
                            description: type is the check's type and name, joined
                              by a colon.
                            type: string
                        required:
                        - lastTransitionTime
                        - name
                        - status
                        - type
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    notificationSummaries:
                      description: notificationSummaries has an entry for each notification,
                        except while it has news of the cluster on the way.
                      items:
                        description: NotificationSummary says how one notification
                          stands.
                        properties:
                          failureMessage:
                            description: failureMessage gives the cause of a failure,
                              and says whether it is tried again.
                            type: string
                          name:
                            description: name is that of the notification.
                            type: string
                          status:
                            description: status is Delivered if nothing is left to
                              tell.
                            enum:
                            - Delivered
                            - FailedToDeliver
                            type: string
                        required:
                        - name
                        - status
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - clusterInfo
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              conditions:
                description: conditions holds Ready, which is true when every matched
                  cluster passes and no notification fails.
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
                description: failedClusterCount counts the clusters that fail a check.
                format: int32
                type: integer
              matchedClusters:
                description: matchedClusters counts the clusters that are selected.
                format: int32
                type: integer
              matchingClusters:
                description: matchingClusters lists the first 50 clusters that are
                  selected.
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
              notificationFailures:
                description: notificationFailures lists the notifications that cannot
                  be sent.
                items:
                  description: NotificationSummary says how one notification stands.
                  properties:
                    failureMessage:
                      description: failureMessage gives the cause of a failure, and
                        says whether it is tried again.
                      type: string
                    name:
                      description: name is that of the notification.
                      type: string
                    status:
                      description: status is Delivered if nothing is left to tell.
                      enum:
                      - Delivered
                      - FailedToDeliver
                      type: string
                  required:
                  - name
                  - status
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              progress:
                description: progress gives ready and matched clusters, such as 2/3.
                type: string
              readyClusters:
                description: readyClusters counts the clusters that pass every check.
                format: int32
                type: integer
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clustersets.lib.projectsveltos.io
spec:
  group: lib.projectsveltos.io
  names:
    categories:
    - pennant
    kind: ClusterSet
    listKind: ClusterSetList
    plural: clustersets
    singular: clusterset
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .spec.maxReplicas
      name: Max
      type: integer
    - jsonPath: .status.selectedClusterCount
      name: Selected
      type: integer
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
        description: |-
          ClusterSet picks some of the clusters that match, in any namespace, and
          replaces one that goes down. ClusterProfiles and EventTriggers refer to it.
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
            description: spec says which clusters to pick from, and how many.
            properties:
              clusterRefs:
                description: clusterRefs names further clusters that match.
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
                description: clusterSelector matches clusters by label. Empty matches
                  none.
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
              maxReplicas:
                description: |-
                  maxReplicas is the most clusters to select. Zero or unset selects none.
                  It is limited so that status can list every one.
                format: int32
                maximum: 2000
                minimum: 0
                type: integer
            type: object
          status:
            default:
              observedGeneration: -1
            description: status holds the selection.
            properties:
              conditions:
                description: conditions holds Ready, which is false while the set
                  is left with a cluster that is not healthy.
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
              matchingClusterCount:
                description: matchingClusterCount counts the clusters that match and
                  are ready or selected.
                format: int32
                type: integer
              matchingClusterRefs:
                description: matchingClusterRefs lists the first of them.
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
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              selectedClusterCount:
                description: selectedClusterCount counts the clusters that are selected.
                format: int32
                type: integer
              selectedClusterRefs:
                description: selectedClusterRefs lists all of them, in the order in
                  which they were selected.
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
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    controller-gen.kubebuilder.io/version: v0.23.0
  name: eventsources.lib.projectsveltos.io
spec:
  group: lib.projectsveltos.io
  names:
    categories:
    - pennant
    kind: EventSource
    listKind: EventSourceList
    plural: eventsources
    singular: eventsource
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
          EventSource describes objects to look for. Its events are the objects that
          match now, in each cluster where an EventTrigger refers to it.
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
            description: spec says which objects match.
            properties:
              aggregatedSelection:
                description: |-
                  aggregatedSelection is Lua whose evaluate() reads all selected objects in the
                  global resources, and returns a table whose resources are the matches.
                type: string
              collectResources:
                default: false
                description: |-
                  collectResources sends whole objects to the hub, Secret data included, so
                  that templates can read .Resource and .Resources.
                type: boolean
              messagingMatchCriteria:
                description: |-
                  messagingMatchCriteria selects CloudEvents from the NATS or JetStream
                  server that Secret projectsveltos/sveltos-nats of the watched cluster
                  names. An event that fits any entry matches.
                items:
                  description: |-
                    MessagingMatchCriteria selects CloudEvents. Every field that is set must
                    match. The expressions are not anchored.
                  properties:
                    cloudEventSource:
                      description: cloudEventSource is a regular expression for the
                        event's source.
                      type: string
                    cloudEventSubject:
                      description: cloudEventSubject is a regular expression for the
                        event's subject.
                      type: string
                    cloudEventType:
                      description: cloudEventType is a regular expression for the
                        event's type.
                      type: string
                    subject:
                      description: |-
                        subject is a regular expression for the subject or stream as the Secret
                        lists it, not for the subject that a message was published to.
                      type: string
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              resourceSelectors:
                description: resourceSelectors selects objects. One that is being
                  deleted never matches.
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
            type: object
          status:
            default:
              observedGeneration: -1
            description: status says whether the source can be evaluated.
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
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    controller-gen.kubebuilder.io/version: v0.23.0
  name: eventtriggers.lib.projectsveltos.io
spec:
  group: lib.projectsveltos.io
  names:
    categories:
    - pennant
    kind: EventTrigger
    listKind: EventTriggerList
    plural: eventtriggers
    singular: eventtrigger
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
        description: EventTrigger deploys add-ons for as long as an EventSource has
          matches.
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
            description: spec says what to watch, what to deploy and where.
            properties:
              cloudEventAction:
                default: Create
                description: |-
                  cloudEventAction says whether a CloudEvent deploys (Create) or withdraws
                  (Delete) the add-ons of its source and subject. It may be a template over
                  .CloudEvent, and has no effect without oneForEvent.
                type: string
              clusterSetRefs:
                description: |-
                  clusterSetRefs names ClusterSets whose selected clusters are watched too.
                  While one is missing, no cluster that stops being a source loses its add-ons.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              configMapGenerator:
                description: |-
                  configMapGenerator lists ConfigMaps to render with the event into the
                  namespace projectsveltos, where other references can find them.
                items:
                  description: Generator names a ConfigMap or Secret to render with
                    an event.
                  properties:
                    name:
                      description: name is the source's name, and may be a template.
                      minLength: 1
                      type: string
                    nameFormat:
                      description: nameFormat is a template for the name of the output.
                      minLength: 1
                      type: string
                    namespace:
                      description: namespace is the source's namespace. Empty means
                        the source cluster's.
                      type: string
                    optional:
                      default: false
                      description: optional skips the source while it does not exist.
                      type: boolean
                  required:
                  - name
                  - nameFormat
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              continueOnConflict:
                default: false
                description: |-
                  continueOnConflict goes on to the remaining objects and charts when one
                  belongs to somebody else. The conflict is still reported as a failure.
                type: boolean
              dependsOn:
                description: |-
                  dependsOn names profiles that must be ready on a cluster first. They are
                  deployed to that cluster even if they do not select it, and removed last.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              destinationCluster:
                description: |-
                  destinationCluster is a cluster to deploy to, beside any selected ones.
                  Its fields may be templates over the event.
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
              destinationClusterSelector:
                description: |-
                  destinationClusterSelector selects the clusters to deploy to. With neither
                  this nor destinationCluster, add-ons go to the source cluster.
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
              eventSourceName:
                description: eventSourceName names the EventSource. It may be a template
                  over the source cluster.
                minLength: 1
                type: string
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
              oneForEvent:
                description: |-
                  oneForEvent deploys once for each match, instead of once for all matches of
                  a source cluster. It cannot be changed.
                type: boolean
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
              profileNameFormat:
                description: profileNameFormat is a template for the name of each
                  resulting bundle.
                type: string
              reloader:
                default: false
                description: |-
                  reloader restarts the deployed Deployments, StatefulSets and DaemonSets
                  when a ConfigMap or Secret that they mount changes.
                type: boolean
              secretGenerator:
                description: secretGenerator does likewise for Secrets.
                items:
                  description: Generator names a ConfigMap or Secret to render with
                    an event.
                  properties:
                    name:
                      description: name is the source's name, and may be a template.
                      minLength: 1
                      type: string
                    nameFormat:
                      description: nameFormat is a template for the name of the output.
                      minLength: 1
                      type: string
                    namespace:
                      description: namespace is the source's namespace. Empty means
                        the source cluster's.
                      type: string
                    optional:
                      default: false
                      description: optional skips the source while it does not exist.
                      type: boolean
                  required:
                  - name
                  - nameFormat
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              sourceClusterSelector:
                description: sourceClusterSelector selects the clusters to watch.
                  Empty selects none.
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
            required:
            - eventSourceName
            - sourceClusterSelector
            type: object
            x-kubernetes-validations:
            - fieldPath: .oneForEvent
              message: oneForEvent cannot be changed; create another EventTrigger
              rule: (has(self.oneForEvent) && self.oneForEvent) == (has(oldSelf.oneForEvent)
                && oldSelf.oneForEvent)
          status:
            default:
              observedGeneration: -1
            description: status sums up the deployments.
            properties:
              clusterInfo:
                description: clusterInfo says, for the first source clusters, whether
                  the EventSource is evaluated there.
                items:
                  description: ClusterInfo says whether an EventSource is evaluated
                    in one cluster.
                  properties:
                    cluster:
                      description: cluster is the source cluster.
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
                      description: failureMessage says why the evaluation failed.
                      type: string
                    hash:
                      description: hash identifies the version of the EventSource.
                      format: byte
                      type: string
                    status:
                      description: status is Provisioned once the cluster has reported
                        on that version.
                      enum:
                      - Provisioning
                      - Provisioned
                      - Failed
                      - FailedNonRetriable
                      - Removing
                      - AgentRemoving
                      - Removed
                      type: string
                  required:
                  - cluster
                  type: object
                type: array
                x-kubernetes-list-type: atomic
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
              destinationMatchingClusterRefs:
                description: |-
                  destinationMatchingClusterRefs lists the first clusters that
                  destinationClusterSelector selects.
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
    controller-gen.kubebuilder.io/version: v0.23.0
  name: sets.lib.projectsveltos.io
spec:
  group: lib.projectsveltos.io
  names:
    categories:
    - pennant
    kind: Set
    listKind: SetList
    plural: sets
    singular: set
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .spec.maxReplicas
      name: Max
      type: integer
    - jsonPath: .status.selectedClusterCount
      name: Selected
      type: integer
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
        description: Set is a ClusterSet that sees only the clusters of its own namespace.
          Profiles there refer to it.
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
            description: spec says which clusters to pick from, and how many.
            properties:
              clusterRefs:
                description: clusterRefs names further clusters that match.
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
                description: clusterSelector matches clusters by label. Empty matches
                  none.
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
              maxReplicas:
                description: |-
                  maxReplicas is the most clusters to select. Zero or unset selects none.
                  It is limited so that status can list every one.
                format: int32
                maximum: 2000
                minimum: 0
                type: integer
            type: object
          status:
            default:
              observedGeneration: -1
            description: status holds the selection.
            properties:
              conditions:
                description: conditions holds Ready, which is false while the set
                  is left with a cluster that is not healthy.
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
              matchingClusterCount:
                description: matchingClusterCount counts the clusters that match and
                  are ready or selected.
                format: int32
                type: integer
              matchingClusterRefs:
                description: matchingClusterRefs lists the first of them.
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
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              selectedClusterCount:
                description: selectedClusterCount counts the clusters that are selected.
                format: int32
                type: integer
              selectedClusterRefs:
                description: selectedClusterRefs lists all of them, in the order in
                  which they were selected.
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
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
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
---
# Add-ons for the management cluster bring their own CRDs and roles, so whatever installs them is an administrator.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pennant-hub-admin
  labels:
    app.kubernetes.io/name: pennant-hub
    app.kubernetes.io/part-of: pennant
    app.kubernetes.io/version: "devel"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cluster-admin
subjects:
  - kind: ServiceAccount
    name: pennant-hub
    namespace: "pennant-system"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pennant-hub
  namespace: "pennant-system"
  labels:
    app.kubernetes.io/name: pennant-hub
    app.kubernetes.io/part-of: pennant
    app.kubernetes.io/version: "devel"
spec:
  replicas: 2
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: pennant-hub
  template:
    metadata:
      labels:
        app.kubernetes.io/name: pennant-hub
        app.kubernetes.io/part-of: pennant
        app.kubernetes.io/version: devel
    spec:
      serviceAccountName: pennant-hub
      # The hub gives its work 30 seconds to end, and then frees the Lease.
      terminationGracePeriodSeconds: 45
      enableServiceLinks: false
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: pennant-hub
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: hub
          image: "pennant-hub:devel"
          imagePullPolicy: IfNotPresent
          args:
            - --namespace=pennant-system
            - --leader-elect
            - --metrics-bind-address=:8080
            - --health-probe-bind-address=:8081
            - "--agent-token-duration=1h"
            - "--allow-kubeconfig-exec=false"
            - "--auto-deploy-dependencies=true"
            - "--cluster-summaries=auto"
            - "--guard-count=10"
            - "--guard-percent=50"
            - "--guard-window=5m"
            - "--heartbeat-period=30s"
            - "--lease-duration=20s"
            - "--log-level=info"
            - "--per-cluster-metrics=false"
            - "--read-only-management=false"
            - "--sharding=false"
          env:
            - name: GOMEMLIMIT
              value: 1536MiB
          ports:
            - name: metrics
              containerPort: 8080
            - name: health
              containerPort: 8081
          startupProbe:
            httpGet:
              path: /healthz
              port: health
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            limits:
              memory: 2Gi
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        # The hub writes no files, but a kubeconfig's credential plugin may.
        - name: tmp
          emptyDir:
            sizeLimit: 64Mi
---
# The hub takes tenant labels on trust, and an object without them has every right.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pennant-tenant-identity
  labels:
    app.kubernetes.io/name: pennant-hub
    app.kubernetes.io/part-of: pennant
    app.kubernetes.io/version: "devel"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [config.projectsveltos.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE, DELETE]
        resources: [clusterprofiles, profiles, clusterpromotions]
      - apiGroups: [lib.projectsveltos.io]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE, DELETE]
        resources: [eventtriggers, eventsources, healthchecks, clusterhealthchecks]
  matchConditions:
    - name: not-the-hub-or-kubernetes
      expression: >-
        !(request.userInfo.username in [
        'system:serviceaccount:pennant-system:pennant-hub',
        'system:serviceaccount:kube-system:generic-garbage-collector',
        'system:serviceaccount:kube-system:namespace-controller',
        'system:kube-controller-manager'])
    # Whoever may create RoleRequests can give themselves any right anyway.
    - name: not-an-administrator
      expression: "!authorizer.group('lib.projectsveltos.io').resource('rolerequests').check('create').allowed()"
  variables:
    - name: objectNamespace
      expression: object.metadata.?labels[?'projectsveltos.io/serviceaccount-namespace'].orValue('')
    - name: objectName
      expression: object.metadata.?labels[?'projectsveltos.io/serviceaccount-name'].orValue('')
    - name: objectIsOwn
      expression: >-
        variables.objectNamespace != '' && !(variables.objectName in ['', 'kubernetes-admin']) &&
        (request.userInfo.username == 'system:serviceaccount:' + variables.objectNamespace + ':' + variables.objectName ||
        authorizer.group('').resource('serviceaccounts').namespace(variables.objectNamespace).name(variables.objectName).check('impersonate').allowed())
    - name: oldObjectNamespace
      expression: oldObject.metadata.?labels[?'projectsveltos.io/serviceaccount-namespace'].orValue('')
    - name: oldObjectName
      expression: oldObject.metadata.?labels[?'projectsveltos.io/serviceaccount-name'].orValue('')
    - name: oldObjectIsOwn
      expression: >-
        variables.oldObjectNamespace != '' && !(variables.oldObjectName in ['', 'kubernetes-admin']) &&
        (request.userInfo.username == 'system:serviceaccount:' + variables.oldObjectNamespace + ':' + variables.oldObjectName ||
        authorizer.group('').resource('serviceaccounts').namespace(variables.oldObjectNamespace).name(variables.oldObjectName).check('impersonate').allowed())
  validations:
    - expression: request.operation == 'CREATE' || variables.oldObjectIsOwn
      reason: Forbidden
      message: it belongs to another tenant or to an administrator
    - expression: request.operation == 'DELETE' || variables.objectIsOwn
      reason: Forbidden
      message: >-
        the labels projectsveltos.io/serviceaccount-namespace and projectsveltos.io/serviceaccount-name
        must name a ServiceAccount that you are or may impersonate; only somebody who may create
        RoleRequests can leave them out or use kubernetes-admin
    # A promotion takes the profiles with its label for its own, and passes their content on.
    - expression: >-
        request.operation == 'DELETE' || object.metadata.?labels[?'config.projectsveltos.io/promotionname'].orValue('') in
        ['', request.operation == 'CREATE' ? '' : oldObject.metadata.?labels[?'config.projectsveltos.io/promotionname'].orValue('')]
      reason: Forbidden
      message: only the hub sets the label config.projectsveltos.io/promotionname
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pennant-tenant-identity
  labels:
    app.kubernetes.io/name: pennant-hub
    app.kubernetes.io/part-of: pennant
    app.kubernetes.io/version: "devel"
spec:
  policyName: pennant-tenant-identity
  validationActions: [Deny]
