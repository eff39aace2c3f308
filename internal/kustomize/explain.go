package kustomize

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pennant-fleet/pennant/internal/wording"
)

const maxMessageLength = 1000

var (
	errHelm = errors.New("inflating Helm charts is not supported; list the chart under the profile's helmCharts")

	userInfo = regexp.MustCompile(`://[^/]*@`)
	// wrapping is what Kustomize adds at each level of bases, and while it tries
	// an entry first as a file and then as a folder.
	wrapping = regexp.MustCompile(`accumulating (resources|components): |accumulation err='accumulating resources from '[^']*': is a folder': |` +
		`recursed accumulation of path '[^']*': |': (must build at directory: |new root ).*`)
	// quotation starts where Kustomize or its parsers go on to print content,
	// which may be a Secret's.
	quotation = regexp.MustCompile("(?s)(SM or JSON patch|illegally qualifies as both|literal source|invalid map key|unknown anchor|" +
		"cannot unmarshal !!\\w+|cannot decode !!\\w+|invalid utf8 bytes|missing metadata.name|missing kind|is not a valid key name|node contents|\\[patch: ).*")
	// configDump is a transformer's whole configuration, inline patches included.
	configDump = regexp.MustCompile("(?s) with config: `\n.*?\n`")
	configPath = regexp.MustCompile(`(?m)^path: .*`)
)

func remoteError(reference string) error {
	reference, _, _ = strings.Cut(userInfo.ReplaceAllString(reference, "://"), "?")
	return fmt.Errorf("remote resource %s is not supported; copy it into the source, or deploy it with a reference of its own", reference)
}

// explain turns Kustomize's error into a short line that is fit for a status.
func explain(err error) error {
	text := err.Error()
	if strings.Contains(text, "must specify --enable-helm") {
		return errHelm
	}
	text = strings.ReplaceAll(text, "external plugins disabled; unable to load external plugin", "plugins are not supported; found")
	text = configDump.ReplaceAllStringFunc(text, func(dump string) string {
		return strings.TrimRight(" "+configPath.FindString(dump), " ")
	})
	text = strings.TrimSuffix(quotation.ReplaceAllString(text, "$1"), "[patch: ")
	text = wrapping.ReplaceAllString(text, "")
	text = strings.NewReplacer("accumulation err='", "", "accumulating resources from", "resource", " "+mount+"/", " ", "'"+mount+"/", "'").Replace(text)
	text = strings.Join(strings.Fields(strings.TrimPrefix(text, mount+"/")), " ")
	return errors.New(wording.Shorten(text, maxMessageLength))
}
