{{ define "owner" }}{{ .Labels.team }}/{{ .Name }}{{ end }}
