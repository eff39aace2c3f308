package apischema

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"

	"github.com/pennant-fleet/pennant/internal/suggest"
)

func mappingOf(values props) props {
	return props{Type: "object", AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Schema: &values}}
}

// open is the schema of fields that may hold anything.
func open(names ...string) map[string]props {
	fields := map[string]props{}
	for _, name := range names {
		fields[name] = props{XPreserveUnknownFields: new(true)}
	}
	return fields
}

func (c *checker) metadata(object *unstructured.Unstructured) {
	c.value("metadata", object.Object["metadata"], &props{Type: "object", Properties: open(
		"name", "generateName", "namespace", "labels", "annotations", "finalizers", "ownerReferences", "uid", "resourceVersion",
		"generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "managedFields", "selfLink")})
	if len(utilvalidation.IsDNS1123Subdomain(object.GetName())) > 0 {
		c.fail("metadata.name", "must be at most 253 lower-case letters, digits, - and ., with a letter or digit at each end")
	}
	if namespace := object.GetNamespace(); namespace != "" && len(utilvalidation.IsDNS1123Label(namespace)) > 0 {
		c.fail("metadata.namespace", "must be at most 63 lower-case letters, digits and -, with a letter or digit at each end")
	}
	const word = "at most 63 letters, digits, -, _ and ., with a letter or digit at each end"
	labels, annotations := object.GetLabels(), object.GetAnnotations()
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if len(utilvalidation.IsQualifiedName(key)) > 0 {
			c.fail("metadata.labels["+key+"]", "must have a key of %s, after an optional domain and /", word)
		} else if len(utilvalidation.IsValidLabelValue(labels[key])) > 0 {
			c.fail("metadata.labels["+key+"]", "must be %s", word)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if len(utilvalidation.IsQualifiedName(strings.ToLower(key))) > 0 {
			c.fail("metadata.annotations["+key+"]", "must have a key of %s, after an optional domain and /", word)
		}
	}
	if validation.ValidateAnnotationsSize(annotations) != nil {
		c.fail("metadata.annotations", "must hold at most %d KiB", validation.TotalAnnotationSizeLimitB>>10)
	}
}

// dataObject checks a ConfigMap or a Secret.
func (c *checker) dataObject(object *unstructured.Unstructured) {
	text, binary := props{Type: "string"}, props{Type: "string", Format: "byte"}
	fields := open("apiVersion", "kind", "metadata")
	fields["immutable"] = props{Type: "boolean"}
	encoded := "binaryData"
	if object.GetKind() == "Secret" {
		fields["type"], fields["stringData"], encoded = text, mappingOf(text), "data"
	} else {
		fields["data"] = mappingOf(text)
	}
	fields[encoded] = mappingOf(binary)
	present := maps.Clone(object.Object)
	maps.DeleteFunc(present, func(_ string, value any) bool { return value == nil })
	c.value("", present, &props{Type: "object", Properties: fields})

	size := 0
	for _, field := range []string{"data", "binaryData"} {
		values, _ := object.Object[field].(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(values)) {
			if len(utilvalidation.IsConfigMapKey(key)) > 0 {
				c.fail(field+"["+key+"]", "must have a key of letters, digits, -, _ and .")
			}
			if value, _ := values[key].(string); field == encoded {
				size += base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(value, "=")))
			} else {
				size += len(value)
			}
		}
	}
	if size > corev1.MaxSecretSize {
		c.fail("data", "must hold at most 1 MiB")
	}
}

// unknownKind reports a kind that is meant for the hub, but that it will never see.
func (c *checker) unknownKind(kind schema.GroupVersionKind) {
	apiVersions := map[string]string{"ConfigMap": "v1", "Secret": "v1"}
	var groups []string
	for known, d := range c.kinds {
		apiVersions[known.Kind] = known.Group + "/" + d.version
		groups = append(groups, known.Group)
	}
	// Names such as Profile and Set are other projects' too, so the group must resemble one of Pennant's.
	own := strings.HasSuffix(kind.Group, "projectsveltos.io") || suggest.Nearest(kind.Group, groups) != ""
	meant := suggest.Nearest(kind.Kind, slices.Collect(maps.Keys(apiVersions)))
	switch {
	case !own && (kind.Group != "" || meant == ""):
	case meant == kind.Kind:
		c.fail("apiVersion", "must be %s", apiVersions[meant])
	case own && slices.Contains(foreignKinds(), kind.Kind):
		c.faults = append(c.faults, Fault{Field: "kind", Warning: true, Message: "Pennant does not act on this kind of Sveltos, and has no CRD for it"})
	case meant != "":
		c.faults = append(c.faults, Fault{Field: "kind", Message: fmt.Sprintf("unknown kind %q; did you mean %s?", kind.Kind, meant)})
	default:
		c.faults = append(c.faults, Fault{Field: "kind", Message: fmt.Sprintf("unknown kind %q in %s", kind.Kind, kind.Group)})
	}
}

// foreignKinds are those that only Sveltos and its tools define.
func foreignKinds() []string {
	return []string{
		"AccessRequest", "ClassifierReport", "ClusterConfiguration", "ConfigurationBundle", "ConfigurationGroup", "DebuggingConfiguration",
		"HealthCheckReport", "Reloader", "ReloaderReport", "ResourceSummary", "Snapshot", "SveltosLicense", "Techsupport",
	}
}
