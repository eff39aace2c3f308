package compile

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
)

// shortestSecret is the length below which a value would be found in a message by accident.
const shortestSecret = 4

var (
	// literal also matches one that a shortened message leaves open.
	literal = regexp.MustCompile(`"(?:[^"\\]|\\.)*"?|` + "`[^`]*`?")
	// authorsWords matches the errors of the functions whose message a template chooses.
	authorsWords = regexp.MustCompile(`at <(fail|lua)\b`)
)

// rewordedError is an error with a message that may be shown.
type rewordedError struct {
	message string
	cause   error
}

func (e *rewordedError) Error() string { return e.message }

func (e *rewordedError) Unwrap() error { return e.cause }

// Discreet takes the error of a template or script in a source of some kind.
// For a Secret it drops what the message quotes, which may be a password with {{ in it.
func Discreet(kind string, err error) error {
	if err == nil || kind != libv1.SecretKind {
		return err
	}
	return &rewordedError{literal.ReplaceAllLiteralString(err.Error(), `"..."`), err}
}

// withoutSecrets hides the values of the templateResourceRefs' Secrets in an error whose words an author chose.
func (r *renderer) withoutSecrets(err error) error {
	if err == nil {
		return nil
	}
	var values []string
	for _, object := range r.data.MgmtResources {
		if object["kind"] != libv1.SecretKind {
			continue
		}
		data, _ := object["data"].(Object)
		for _, value := range data {
			encoded, _ := value.(string)
			plain, _ := base64.StdEncoding.DecodeString(encoded) // An API server stores nothing else.
			if text := strings.TrimSpace(string(plain)); len(text) >= shortestSecret {
				values = append(values, encoded, text)
			}
		}
	}
	// The longest go first, since one value may hold another.
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var pairs []string
	for _, value := range values {
		pairs = append(pairs, value, "(secret)")
	}
	return &rewordedError{strings.NewReplacer(pairs...).Replace(err.Error()), err}
}
