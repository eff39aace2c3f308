package template

import "cmp"

// Object is a Kubernetes object or a CloudEvent, in JSON types.
type Object = map[string]any

// Data is what a template sees as its dot. Its type also decides which object
// functions exist. Rendering never changes it, so goroutines may share it.
type Data interface {
	context() contextKind
	// dot is the value to execute the template on.
	dot() any
	// fields returns a new map of the top-level names.
	fields() map[string]any
	// private returns a copy that a template may change.
	private() Data
	// fault says why a template with these reads cannot be rendered, if it cannot.
	fault(reads []string) error
}

type contextKind int

const (
	nameContext contextKind = iota
	profileContext
	eventContext
	eventsContext
	valuesContext
	contextKinds
)

// hasField reports whether data of this kind can have a top-level name.
func (k contextKind) hasField(name string) bool {
	if k == valuesContext || name == factsName {
		return true
	}
	_, ok := [...]Data{NameData{}, ProfileData{}, EventData{}, EventsData{}}[k].fields()[name]
	return ok
}

const factsName = "Facts"

// withFacts leaves out facts that are not given, which so count in no fingerprint.
func withFacts(facts Object, fields map[string]any) map[string]any {
	if facts != nil {
		fields[factsName] = facts
	}
	return fields
}

// Reference identifies an object that an EventSource matched.
type Reference struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
}

func (r Reference) fields() map[string]any {
	return map[string]any{"APIVersion": r.APIVersion, "Kind": r.Kind, "Namespace": r.Namespace, "Name": r.Name}
}

// NameData renders the names and namespaces of references.
type NameData struct {
	Cluster, Facts                Object
	ClusterNamespace, ClusterName string
}

func (NameData) context() contextKind { return nameContext }
func (d NameData) dot() any           { return d }

func (d NameData) fields() map[string]any {
	return withFacts(d.Facts, map[string]any{"Cluster": d.Cluster, "ClusterNamespace": d.ClusterNamespace, "ClusterName": d.ClusterName})
}

func (d NameData) fault(reads []string) error { return unreadable("Cluster", d.Cluster, reads) }

func (d NameData) private() Data {
	d.Cluster, d.Facts = copyObject(d.Cluster), copyObject(d.Facts)
	return d
}

// ProfileData renders a profile's content for one cluster.
type ProfileData struct {
	Cluster, Facts, InfrastructureProvider, KubeadmControlPlane Object
	// MgmtResources holds the objects of templateResourceRefs by identifier.
	MgmtResources map[string]Object
}

func (ProfileData) context() contextKind { return profileContext }
func (d ProfileData) dot() any           { return d }

func (d ProfileData) fields() map[string]any {
	return withFacts(d.Facts, map[string]any{
		"Cluster":                d.Cluster,
		"InfrastructureProvider": d.InfrastructureProvider,
		"KubeadmControlPlane":    d.KubeadmControlPlane,
		"MgmtResources":          d.MgmtResources,
	})
}

func (d ProfileData) fault(reads []string) error {
	return cmp.Or(
		unreadable("Cluster", d.Cluster, reads),
		unreadable("InfrastructureProvider", d.InfrastructureProvider, reads),
		unreadable("KubeadmControlPlane", d.KubeadmControlPlane, reads),
	)
}

func (d ProfileData) private() Data {
	return ProfileData{
		Cluster:                copyObject(d.Cluster),
		Facts:                  copyObject(d.Facts),
		InfrastructureProvider: copyObject(d.InfrastructureProvider),
		KubeadmControlPlane:    copyObject(d.KubeadmControlPlane),
		MgmtResources:          copyMap(d.MgmtResources, copyObject),
	}
}

// EventData renders a trigger with oneForEvent for one match.
type EventData struct {
	Cluster, Facts       Object
	MatchingResource     Reference
	Resource, CloudEvent Object
}

func (EventData) context() contextKind { return eventContext }
func (d EventData) dot() any           { return d }

func (d EventData) fields() map[string]any {
	return withFacts(d.Facts, map[string]any{
		"Cluster":          d.Cluster,
		"MatchingResource": d.MatchingResource.fields(),
		"Resource":         d.Resource,
		"CloudEvent":       d.CloudEvent,
	})
}

func (d EventData) fault(reads []string) error { return unreadable("Cluster", d.Cluster, reads) }

func (d EventData) private() Data {
	d.Cluster, d.Facts = copyObject(d.Cluster), copyObject(d.Facts)
	d.Resource, d.CloudEvent = copyObject(d.Resource), copyObject(d.CloudEvent)
	return d
}

// EventsData renders a trigger without oneForEvent for all matches at once.
type EventsData struct {
	Cluster, Facts         Object
	MatchingResources      []Reference
	Resources, CloudEvents []Object
}

func (EventsData) context() contextKind { return eventsContext }
func (d EventsData) dot() any           { return d }

func (d EventsData) fields() map[string]any {
	return withFacts(d.Facts, map[string]any{
		"Cluster":           d.Cluster,
		"MatchingResources": mapList(d.MatchingResources, Reference.fields),
		"Resources":         d.Resources,
		"CloudEvents":       d.CloudEvents,
	})
}

func (d EventsData) fault(reads []string) error { return unreadable("Cluster", d.Cluster, reads) }

func (d EventsData) private() Data {
	d.Cluster, d.Facts = copyObject(d.Cluster), copyObject(d.Facts)
	d.Resources, d.CloudEvents = mapList(d.Resources, copyObject), mapList(d.CloudEvents, copyObject)
	return d
}

// ValuesData renders the output of Kustomize. Each key is a top-level name.
type ValuesData map[string]string

func (ValuesData) context() contextKind { return valuesContext }
func (d ValuesData) dot() any           { return map[string]string(d) }

func (d ValuesData) fields() map[string]any {
	return copyMap(d, func(value string) any { return value })
}

func (ValuesData) fault([]string) error { return nil }

// private needs no copy: no function can change a map of strings.
func (d ValuesData) private() Data { return d }
