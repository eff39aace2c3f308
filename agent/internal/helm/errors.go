package helm

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/pennant-fleet/pennant/internal/wording"
)

const (
	// minConcealed is the length below which a value would match ordinary words too often.
	minConcealed = 4
	maxMessage   = 2000
)

// Terminal reports whether retrying with the same input is useless or forbidden.
func Terminal(err error) bool {
	_, isTerminal := errors.AsType[*terminalError](err)
	_, isTooLarge := errors.AsType[*tooLargeError](err)
	return isTerminal || isTooLarge
}

type terminalError struct{ error }

func terminal(err error) error { return &terminalError{err} }

func (e *terminalError) Unwrap() error { return e.error }

type tooLargeError struct{ size int }

func (e *tooLargeError) Error() string {
	return fmt.Sprintf("the release is too large: its record of chart, values and manifest takes %d KiB, and the size limit of a Secret is 1 MiB", e.size>>10)
}

// withCancellation lets errors.Is find a cancellation that Helm turned into text.
func withCancellation(ctx context.Context, err error) error {
	if err == nil || ctx.Err() == nil || errors.Is(err, ctx.Err()) {
		return err
	}
	return fmt.Errorf("%w: %w", ctx.Err(), err)
}

type rewordedError struct {
	message string
	cause   error
}

func (e *rewordedError) Error() string { return e.message }

func (e *rewordedError) Unwrap() error { return e.cause }

// conceal makes err fit for a status: one bounded line without the release's
// values, which templates, schemas and the API server all like to quote. Any of
// them may come from a Secret, unless it is also in the chart or in a name.
func (d *deployment) conceal(err error) error {
	if err == nil {
		return nil
	}
	return &rewordedError{message: d.concealText(err.Error()), cause: err}
}

func (d *deployment) concealText(message string) string {
	values, _ := d.release.Values()
	chart, _ := d.chart()
	texts := appendStrings(nil, values)
	slices.SortFunc(texts, func(a, b string) int { return len(b) - len(a) })
	for _, text := range texts {
		if len(text) < minConcealed {
			continue
		}
		quoted := strconv.Quote(text)
		for _, form := range []string{text, quoted[1 : len(quoted)-1], base64.StdEncoding.EncodeToString([]byte(text))} {
			if strings.Contains(message, form) && !d.isName(text) && !mentions(chart, []byte(text)) {
				message = strings.ReplaceAll(message, form, "***")
			}
		}
	}
	message = strings.Join(strings.Fields(message), " ")
	return wording.Shorten(message, maxMessage)
}

func (d *deployment) isName(text string) bool {
	spec := d.release.Spec
	return text == spec.ReleaseName || text == spec.TargetNamespace || text == spec.StorageNamespace
}

func mentions(chart *chartv2.Chart, text []byte) bool {
	if chart == nil {
		return false
	}
	for _, file := range chart.Raw {
		if bytes.Contains([]byte(file.Name), text) || bytes.Contains(file.Data, text) {
			return true
		}
	}
	return slices.ContainsFunc(chart.Dependencies(), func(sub *chartv2.Chart) bool { return mentions(sub, text) })
}

// appendStrings adds every string in value, and each line of those that have several.
func appendStrings(texts []string, value any) []string {
	switch v := value.(type) {
	case map[string]any:
		for _, field := range v {
			texts = appendStrings(texts, field)
		}
	case []any:
		for _, item := range v {
			texts = appendStrings(texts, item)
		}
	case string:
		texts = append(texts, v)
		for line := range strings.Lines(v) {
			if line = strings.TrimSpace(line); line != v {
				texts = append(texts, line)
			}
		}
	}
	return texts
}
