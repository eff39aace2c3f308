{{- /*
Helm never upgrades what is in a chart's crds folder, so these are templates.
Deleting a CRD would delete every profile, and with them the fleet's add-ons.
*/}}
{{- if .Values.crds.install }}
{{- $head := "\nmetadata:\n  annotations:\n" }}
{{- $keep := "    argocd.argoproj.io/sync-options: Delete=false,Prune=false,ServerSideApply=true\n    helm.sh/resource-policy: keep\n    kustomize.toolkit.fluxcd.io/prune: disabled\n" }}
{{- range $path, $_ := .Files.Glob "crd/*.yaml" }}
{{ $.Files.Get $path | replace $head (print $head $keep) | trim }}
{{- end }}
{{- end }}
