package cli

import (
	"fmt"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/pennant-fleet/pennant/internal/explain"
)

// explanationText gives each owner one row, or if detailed all that is known of it.
func explanationText(e *explain.Explanation, detailed bool) string {
	head := "Cluster " + e.Cluster + " has no labels"
	if len(e.Labels) > 0 {
		head = "Cluster " + e.Cluster + " has the labels " + labels.Set(e.Labels).String()
	}
	texts := []string{printable(head) + "\n"}
	var rows [][]string
	for i := range e.Owners {
		if o := &e.Owners[i]; detailed {
			texts = append(texts, ownerText(o))
		} else {
			rows = append(rows, []string{o.String(), o.State, o.Summary})
		}
	}
	if len(e.Owners) == 0 {
		texts = append(texts, "There are no profiles or triggers.\n")
	}
	return sections(append(texts, table([]string{"PROFILE OR TRIGGER", "STATE", "WHY"}, cleanRows(rows)), list("Notes:", e.Notes))...)
}

func ownerText(o *explain.Owner) string {
	var criteria, waits [][]string
	for _, c := range o.Criteria {
		holds := "no"
		if c.Holds {
			holds = "yes"
		}
		criteria = append(criteria, []string{c.Field, holds, c.Message})
	}
	for _, wait := range o.Waits {
		waits = append(waits, []string{string(wait.Cause), string(wait.State), wait.Message})
	}
	return sections(printable(o.String()+": "+o.State)+"\n",
		table([]string{"SELECTED BY", "HOLDS", "DETAIL"}, cleanRows(criteria)),
		table([]string{"WAITS FOR", "STATE", "DETAIL"}, cleanRows(waits)), list("Warnings:", o.Warnings))
}

func valuesText(v *explain.Values) string {
	var texts []string
	for i := range v.Releases {
		texts = append(texts, releaseValuesText(&v.Releases[i]))
	}
	if len(texts) == 0 && len(v.Errors) == 0 {
		texts = append(texts, printable("Cluster "+v.Cluster+" gets no such Helm release; 'pennant explain "+v.Cluster+"' says why.")+"\n")
	}
	return sections(append(texts, list("Notes:", v.Notes), list("Errors:", v.Errors))...)
}

func releaseValuesText(r *explain.Release) string {
	head := fmt.Sprintf("Release %s/%s", r.Namespace, r.Name)
	if r.Chart != "" {
		head += " of chart " + r.Chart
	}
	var rows [][]string
	for _, value := range r.Values {
		rows = append(rows, []string{printable(value.Path), valueText(value.Setting), printable(value.Layer)})
		for _, lost := range value.Overrides {
			label := "  overrides"
			if lost.Path != value.Path {
				label += " " + printable(lost.Path)
			}
			rows = append(rows, []string{label, valueText(lost), printable(lost.Layer)})
		}
	}
	var warnings []string
	for _, warning := range r.Warnings {
		warnings = append(warnings, warning.Message)
	}
	return sections(printable(head+", from "+r.Bundle+", "+r.Place)+"\n", table([]string{"KEY", "VALUE", "LAYER"}, rows), list("Warnings:", warnings))
}

func valueText(s explain.Setting) string { return escapeInvisible(shorten(s.Text())) }
