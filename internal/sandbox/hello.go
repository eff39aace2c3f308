package sandbox

import (
	"errors"
	"strings"

	"github.com/pennant-fleet/pennant/examples"
	"github.com/pennant-fleet/pennant/internal/sandbox/chartrepo"
)

// hello names the example's chart, release, namespace, objects, trigger and label.
const hello = "hello"

const helloTemplate = `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  greeting: {{ .Values.greeting | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
    spec:
      containers:
        - name: hello
          image: example.com/hello:{{ .Values.tag }}
          envFrom:
            - configMapRef:
                name: {{ .Release.Name }}
`

func helloChart() chartrepo.Chart { return helloVersion("1.0.0", "stable") }

func helloVersion(version, tag string) chartrepo.Chart {
	return chartrepo.Chart{Name: hello, Version: version, Files: map[string]string{
		"values.yaml":          "greeting: Hello\ntag: " + tag + "\n",
		"templates/hello.yaml": helloTemplate,
	}}
}

// publishHello offers a version that works, and one whose Deployment never gets ready.
func (f *Fleet) publishHello() error {
	return errors.Join(f.Charts.Publish(helloChart()), f.Charts.Publish(helloVersion("2.0.0", "broken")))
}

// canary returns the manifests of that example, pointed at this fleet's charts.
func (f *Fleet) canary() string {
	return strings.ReplaceAll(examples.Canary(), examples.ChartRepository, f.Charts.URL())
}

// example returns the label-to-helmrelease manifests, pointed at this fleet's charts.
func (f *Fleet) example() string {
	return strings.ReplaceAll(examples.LabelToHelmRelease(), examples.ChartRepository, f.Charts.URL())
}
