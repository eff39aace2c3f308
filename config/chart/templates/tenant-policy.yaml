{{- if .Values.tenants.admissionPolicy }}
# The hub takes tenant labels on trust, and an object without them has every right.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pennant-tenant-identity
  labels:
    {{- include "pennant.labels" . | nindent 4 }}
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
        'system:serviceaccount:{{ .Release.Namespace }}:pennant-hub',
        'system:serviceaccount:kube-system:generic-garbage-collector',
        'system:serviceaccount:kube-system:namespace-controller',
        'system:kube-controller-manager'])
    # Whoever may create RoleRequests can give themselves any right anyway.
    - name: not-an-administrator
      expression: "!authorizer.group('lib.projectsveltos.io').resource('rolerequests').check('create').allowed()"
  variables:
    {{- range $object := list "object" "oldObject" }}
    - name: {{ $object }}Namespace
      expression: {{ $object }}.metadata.?labels[?'projectsveltos.io/serviceaccount-namespace'].orValue('')
    - name: {{ $object }}Name
      expression: {{ $object }}.metadata.?labels[?'projectsveltos.io/serviceaccount-name'].orValue('')
    - name: {{ $object }}IsOwn
      expression: >-
        variables.{{ $object }}Namespace != '' && !(variables.{{ $object }}Name in ['', 'kubernetes-admin']) &&
        (request.userInfo.username == 'system:serviceaccount:' + variables.{{ $object }}Namespace + ':' + variables.{{ $object }}Name ||
        authorizer.group('').resource('serviceaccounts').namespace(variables.{{ $object }}Namespace).name(variables.{{ $object }}Name).check('impersonate').allowed())
    {{- end }}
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
    {{- include "pennant.labels" . | nindent 4 }}
spec:
  policyName: pennant-tenant-identity
  validationActions: [Deny]
{{- end }}
