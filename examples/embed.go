// Package examples embeds the manifests that the sandbox's demo applies, so
// that it also works from an installed binary.
package examples

import _ "embed" // for go:embed

//go:embed label-to-helmrelease/manifests.yaml
var labelToHelmRelease string

// ChartRepository is the placeholder for the chart repository's address in the manifests.
const ChartRepository = "https://charts.example.com"

// LabelToHelmRelease returns the manifests that install a chart on each cluster labelled hello=required.
func LabelToHelmRelease() string { return labelToHelmRelease }

//go:embed canary/manifests.yaml
var canary string

// Canary returns the profile that rolls a bad chart version back from the first cluster.
func Canary() string { return canary }
