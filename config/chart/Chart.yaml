apiVersion: v2
name: pennant
description: A hub that keeps add-ons on a fleet of Kubernetes clusters
type: application
# A release sets both versions when it packages the chart.
version: 0.0.0-devel
appVersion: devel
kubeVersion: ">=1.30.0-0"
keywords: [add-ons, fleet, multi-cluster]
