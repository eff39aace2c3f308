package compile

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/manifest"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/script"
	"github.com/pennant-fleet/pennant/internal/source"
)

func (i *instance) resourceUnits() ([]placed, error) {
	finish, err := i.finishing()
	if err != nil {
		return nil, err
	}
	list := i.newUnitList(libv1.FeatureResources, len(i.owner.addons.PolicyRefs))
	for _, entry := range i.owner.addons.PolicyRefs {
		r := reference{entry.Kind, entry.Namespace, entry.Name, entry.RemoteURL, entry.Optional, i.originNamespace()}
		ref, err := i.identify(r)
		if err != nil {
			return nil, err
		}
		u := list.start(ref, entry.GetDeploymentType(), entry.Path)
		u.Options.Tier, u.Options.Force, u.Options.SkipNamespaceCreation = entry.GetTier(), entry.Force, entry.SkipNamespaceCreation
		err = i.renderPolicy(&u, r, entry.Path, finish)
		list.add(u, err)
	}
	return list.finish()
}

func (i *instance) renderPolicy(u *placed, r reference, path string, finish *finishing) error {
	c, err := i.open(&u.Unit, r)
	if err != nil {
		return err
	} else if c == nil {
		return errSkipped
	}
	u.Options.Subresources = subresourcesOf(c.annotations)
	if _, misspelt := c.annotations[misspeltSubresources]; misspelt && len(u.Options.Subresources) == 0 {
		i.outcome.warn(fmt.Sprintf("%s has the annotation %s, which has no effect; write %s", u.Source, misspeltSubresources, names.SubresourcesAnnotation))
	}
	if path, err = i.renderer(i.ctx).both(path); err != nil {
		return fmt.Errorf("the path in %s: %w", u.Source, err)
	}
	i.usesOnly(u.Source, path)
	var prelude string
	if c.switches.Lua {
		if prelude, err = i.luaMethods(); err != nil {
			return err
		}
	}

	ref := u.Source
	memo, err := i.memoized(recipe{
		id: u.ID, spec: digest.Of(path, prelude, finish.digest), source: c.digest, reads: max(i.reachOf(c.switches), finish.reads),
		prepare: func() (renderFunc, error) {
			files, err := policyFiles(ref, c, r.remote != nil, path)
			return func(r *renderer) (any, error) {
				items, err := r.manifests(ref, files, c.switches, prelude)
				if err != nil {
					return nil, err
				}
				return finish.apply(r, ref, items)
			}, err
		},
	})
	u.takeRender(memo)
	return err
}

func (i *instance) reachOf(on switches) reach {
	switch {
	case on.Template || (on.Instantiate && i.event != nil):
		return everything
	case on.Lua:
		return resourcesOnly
	}
	return nothing
}

func policyFiles(ref assignment.Ref, c *content, remote bool, path string) ([]source.File, error) {
	if c.data != nil {
		return c.data.files, nil
	}
	files, err := c.files()
	if err != nil {
		return nil, err
	}
	if remote {
		return files.Manifests(), nil
	}
	under, err := files.Under(path)
	if err != nil {
		return nil, missing("%s: %w", ref, err)
	}
	return under, nil
}

// misspeltSubresources stands in published manifests.
const misspeltSubresources = "projectsveltos.io/subressources"

func subresourcesOf(annotations map[string]string) []string {
	return sortedSet(append([]string(nil), strings.FieldsFunc(annotations[names.SubresourcesAnnotation], func(r rune) bool { return r == ',' || r == ' ' })...))
}

func (i *instance) luaMethods() (string, error) {
	if i.options.LuaMethods == "" {
		return "", nil
	}
	data, err := i.data(assignment.Ref{Kind: libv1.ConfigMapKind, Namespace: names.SveltosNamespace, Name: i.options.LuaMethods})
	if err != nil {
		return "", fmt.Errorf("--lua-methods: %w", err)
	}
	var prelude strings.Builder
	for _, file := range data.files {
		prelude.Write(file.Data)
		prelude.WriteByte('\n')
	}
	return prelude.String(), nil
}

// manifests renders and parses each file of a source.
func (r *renderer) manifests(ref assignment.Ref, files []source.File, on switches, prelude string) ([]assignment.Item, error) {
	var items []assignment.Item
	for _, file := range files {
		original := string(file.Data)
		earlier := r.memo.Warning
		r.doubt(ref, file.Path, original, on)
		text, err := r.stages(original, on)
		if err == nil && on.Lua {
			text, err = r.lua(text, prelude)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", place(ref, file.Path), Discreet(ref.Kind, err))
		}
		documents, err := r.parse(text, file.Data, on)
		switch {
		case err == nil:
			items = append(items, itemsOf(file.Path, documents)...)
			if r.memo.Warning != earlier && shipsTemplates(documents) {
				r.memo.Warning = earlier
			}
		case text != original:
			return nil, fmt.Errorf("%s, after rendering: %w", place(ref, file.Path), err)
		case r.memo.Warning != "":
			return nil, fmt.Errorf("%s: %w (%s)", place(ref, file.Path), err, r.memo.Warning)
		default:
			return nil, fmt.Errorf("%s: %w", place(ref, file.Path), err)
		}
	}
	return items, nil
}

// parse keeps nothing of a source that is rendered only once for all clusters.
func (r *renderer) parse(text string, original []byte, on switches) ([]manifest.Document, error) {
	if on.Template || (on.Instantiate && r.event != nil) {
		return r.renders.Parse([]byte(text), original)
	}
	return manifest.Parse([]byte(text))
}

func (r *renderer) lua(text, prelude string) (string, error) {
	var result struct {
		Resources string `json:"resources"`
	}
	meta, err := r.scripts.Lua(r.ctx, script.Call{Script: text, Prelude: prelude, Input: "resources", Value: r.data.MgmtResources}, &result)
	r.memo.Reads = append(r.memo.Reads, resourcesPath)
	r.memo.UsesClock = r.memo.UsesClock || meta.UsesClock
	return result.Resources, r.withoutSecrets(err)
}

var clusterAction = regexp.MustCompile(`\{\{-?\s*\.Cluster\b`)

// doubt warns of a source that looks like a template and will not be rendered.
func (r *renderer) doubt(ref assignment.Ref, file, text string, on switches) {
	if r.memo.Warning != "" || on.Template || on.Lua || (on.Instantiate && r.event != nil) || !isTemplate(text) {
		return
	}
	if at := clusterAction.FindStringIndex(text); at != nil {
		remedy := "the annotation " + names.TemplateAnnotation
		if ref.Kind == urlKind {
			remedy = "remoteURL.template"
		}
		r.memo.Warning = fmt.Sprintf("%s, line %d holds {{ .Cluster but is not rendered without %s",
			place(ref, file), strings.Count(text[:at[0]], "\n")+1, remedy)
	}
}

// shipsTemplates reports whether all that looks like a template is in objects that a hub will render in their turn.
func shipsTemplates(documents []manifest.Document) bool {
	shipped := false
	for _, d := range documents {
		if !clusterAction.Match(d.JSON) {
			continue
		}
		var head metav1.PartialObjectMetadata
		_ = json.Unmarshal(d.JSON, &head)
		if group := head.GroupVersionKind().Group; switchesOf(head.Annotations) == (switches{}) && !strings.HasSuffix(group, ".projectsveltos.io") {
			return false
		}
		shipped = true
	}
	return shipped
}

func itemsOf(file string, documents []manifest.Document) []assignment.Item {
	items := make([]assignment.Item, len(documents))
	for n, d := range documents {
		items[n] = assignment.Item{APIVersion: d.APIVersion, Kind: d.Kind, Namespace: d.Namespace, Name: d.Name, File: file, Object: d.JSON}
	}
	return items
}
