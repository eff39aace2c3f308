package template

import "strings"

// causeKey is the only key of an Unreadable object. No Kubernetes object has it.
const causeKey = ""

// cause keeps an error's fingerprint free of addresses.
type cause struct{ error }

// GoString is what a fingerprint takes of it.
func (c cause) GoString() string { return c.Error() }

// Unreadable stands in for .Cluster, .InfrastructureProvider or
// .KubeadmControlPlane when the object should exist but cannot be had. A
// template that may read it fails with err, and so cannot take it for absent.
func Unreadable(err error) Object { return Object{causeKey: cause{err}} }

// unreadable returns the cause if object is Unreadable and reads reach its top-level name.
func unreadable(name string, object Object, reads []string) error {
	c, found := object[causeKey].(cause)
	if !found {
		return nil
	}
	for _, pointer := range reads {
		if first, _, _ := strings.Cut(strings.TrimPrefix(pointer, "/"), "/"); pointer == "" || first == name {
			return c.error
		}
	}
	return nil
}
