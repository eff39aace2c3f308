package manifest

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pennant-fleet/pennant/internal/jsontext"
)

// objectVisitor receives each object of a document.
type objectVisitor func(Document, position)

// visitObjects visits the object that value is, or the objects that it lists.
func visitObjects(value any, at position, visit objectVisitor) error {
	switch v := value.(type) {
	case []any:
		return visitItems(v, at, visit)
	case map[string]any:
		if isList(v) {
			return visitList(v, at.field("items"), visit)
		}
		document, err := newDocument(v, at)
		if err == nil {
			visit(document, at)
		}
		return err
	}
	return at.fault(fmt.Errorf("expected a Kubernetes object, found %s", typeName(value)))
}

func visitItems(items []any, at position, visit objectVisitor) error {
	for i, item := range items {
		if item == nil {
			continue
		}
		if err := visitObjects(item, at.item(i), visit); err != nil {
			return err
		}
	}
	return nil
}

// isList tells a List or a typed list from a custom kind such as AllowList,
// which has a name and no objects among its items.
func isList(object map[string]any) bool {
	kind, _ := object["kind"].(string)
	if !strings.HasSuffix(kind, "List") {
		return false
	}
	_, hasItems := object["items"]
	metadata, _ := object["metadata"].(map[string]any)
	if kind == "List" || hasItems && metadata["name"] == nil {
		return true
	}
	items, _ := object["items"].([]any)
	if len(items) == 0 {
		return false
	}
	first, _ := items[0].(map[string]any)
	return first["metadata"] != nil
}

func visitList(list map[string]any, at position, visit objectVisitor) error {
	value, present := list["items"]
	items, ok := value.([]any)
	switch {
	case !present:
		return at.fault(errors.New("the List has no items field"))
	case !ok && value != nil:
		return at.fault(fmt.Errorf("items must be a list, not %s", typeName(value)))
	}
	// The API server leaves the type out of a typed list's items.
	if kind, _ := list["kind"].(string); kind != "List" {
		for _, item := range items {
			if object, ok := item.(map[string]any); ok && object["kind"] == nil && object["apiVersion"] == nil {
				object["apiVersion"], object["kind"] = list["apiVersion"], strings.TrimSuffix(kind, "List")
			}
		}
	}
	return visitItems(items, at, visit)
}

func newDocument(object map[string]any, at position) (Document, error) {
	metadata, ok := object["metadata"].(map[string]any)
	if !ok && object["metadata"] != nil {
		return Document{}, at.field("metadata").fault(fmt.Errorf("metadata must be a mapping, not %s", typeName(object["metadata"])))
	}
	fields := fieldReader{at: at}
	document := Document{
		Line:       at.line(),
		APIVersion: fields.text(object["apiVersion"], "apiVersion"),
		Kind:       fields.text(object["kind"], "kind"),
		Namespace:  fields.text(metadata["namespace"], "metadata", "namespace"),
		Name:       fields.text(metadata["name"], "metadata", "name"),
	}
	fields.textMapping(metadata, "labels")
	fields.textMapping(metadata, "annotations")
	if fields.err != nil {
		return Document{}, fields.err
	}
	err := checkIdentity(document, metadata["generateName"] != nil)
	if err == nil {
		document.JSON, err = jsontext.AppendValue(make([]byte, 0, 256), object)
	}
	if err != nil {
		return Document{}, at.fault(err)
	}
	return document, nil
}

func checkIdentity(d Document, generateName bool) error {
	switch {
	case d.APIVersion == "" && d.Kind == "":
		return errors.New("the document is not a Kubernetes object: it has no apiVersion and no kind")
	case d.APIVersion == "":
		return errors.New("the object has no apiVersion")
	case d.Kind == "":
		return errors.New("the object has no kind")
	case strings.Count(d.APIVersion, "/") > 1:
		return errors.New("apiVersion must be a version or group/version")
	case d.Name == "" && generateName:
		return errors.New("metadata.generateName is not supported, because the object could not be found again; set metadata.name")
	case d.Name == "":
		return errors.New("the object has no metadata.name")
	}
	return nil
}

// fieldReader checks the types of an object's fields and keeps the first fault.
type fieldReader struct {
	at  position
	err error
}

func (r *fieldReader) text(value any, path ...string) string {
	text, ok := value.(string)
	if !ok && value != nil {
		r.fail(path, fmt.Sprintf("must be text, not %s; put it in quotes", typeName(value)))
	}
	return text
}

func (r *fieldReader) textMapping(metadata map[string]any, field string) {
	mapping, ok := metadata[field].(map[string]any)
	if !ok && metadata[field] != nil {
		r.fail([]string{"metadata", field}, "must be a mapping, not "+typeName(metadata[field]))
	}
	// Report the least key, so that the message is the same on every pass.
	faulty, found := "", false
	for key, value := range mapping {
		if _, ok := value.(string); !ok && value != nil && (!found || key < faulty) {
			faulty, found = key, true
		}
	}
	if found {
		r.text(mapping[faulty], "metadata", field, faulty)
	}
}

func (r *fieldReader) fail(path []string, problem string) {
	if r.err != nil {
		return
	}
	at := r.at
	for _, name := range path {
		at = at.field(name)
	}
	r.err = at.fault(fmt.Errorf("%s %s", strings.Join(path, "."), problem))
}
