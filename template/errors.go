package template

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/pennant-fleet/pennant/internal/wording"
)

// maxQuoted bounds the expression that an error quotes.
const maxQuoted = 120

// Error is a fault in a template. It quotes the template's text but no value
// from the data, unless the author passes one to fail, so it may go into
// status. It wraps a *script.LimitError if the template exceeded a limit.
type Error struct {
	Line int
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

func (e *Error) Unwrap() error { return e.Err }

// text/template gives positions only inside its messages.
var (
	parseMessage     = regexp.MustCompile(`(?s)^template: ` + regexp.QuoteMeta(rootName) + `:(\d+): (.*)$`)
	executionMessage = regexp.MustCompile(`(?s)^template: ` + regexp.QuoteMeta(rootName) + `:(\d+):\d+: executing ".*?" at <(.*?)>: (.*)$`)
	builtinCall      = regexp.MustCompile(`^error calling (index|len|eq|ne|lt|le|gt|ge): `)
	eventField       = regexp.MustCompile(`^can't evaluate field (Resource|MatchingResource|CloudEvent)s? in type template\.ProfileData$`)
	// harmless matches the messages of text/template that quote only the
	// template's text and the names of types.
	harmless = regexp.MustCompile(`^(map has no entry for key|nil data; no entry|nil pointer evaluating|can't evaluate|can't give argument|` +
		`can't handle|wrong number of args|wrong type for value|invalid value; expected|cannot assign nil|expected \w+( integer)?; found|` +
		`nil is not a command|undefined variable|template ".*" not defined|\w+ (is not a method|has arguments|is an unexported field)|` +
		`index of |can't index item|cannot index slice|value has type|value is nil|len of |invalid type for comparison|` +
		`missing argument for comparison|incompatible types for comparison)`)
)

// errWithheld stands for any message that is not known to be free of data.
var errWithheld = errors.New("invalid argument (details are withheld, because they could quote a Secret)")

var errBadRegexp = errors.New("error parsing regexp")

func parseError(err error) error {
	parts := parseMessage.FindStringSubmatch(err.Error())
	if parts == nil {
		return &Error{Line: 1, Err: err}
	}
	line, _ := strconv.Atoi(parts[1])
	return &Error{Line: line, Err: errors.New(strings.ReplaceAll(parts[2], rootName+":", "line "))}
}

// executionError rewrites an error of Execute. cause, if not nil, is the
// failure behind it, and line is the position to give if it has none.
func executionError(err, cause error, line int) error {
	var expression, message string
	if parts := executionMessage.FindStringSubmatch(err.Error()); parts != nil {
		line, _ = strconv.Atoi(parts[1])
		expression, message = parts[2], parts[3]
	}
	if cause == nil {
		cause = withoutData(message)
	}
	if expression == "" || strings.HasPrefix(expression, hookPrefix) {
		return &Error{Line: line, Err: cause}
	}
	expression = strings.NewReplacer(" | "+hookInspect, "", " | "+hookProduced, "").Replace(expression)
	return &Error{Line: line, Err: fmt.Errorf("at <%s>: %w", wording.Shorten(expression, maxQuoted), cause)}
}

func withoutData(message string) error {
	switch message = builtinCall.ReplaceAllString(message, ""); {
	case eventField.MatchString(message):
		return errors.New(message + "; event data needs a trigger, and the annotation projectsveltos.io/instantiate on the source")
	case harmless.MatchString(message):
		return errors.New(message)
	case strings.HasPrefix(message, "range can't iterate over"):
		return errors.New("range needs a list, a dictionary or an integer")
	case strings.HasPrefix(message, "can't use"):
		return errors.New("range over an integer takes one variable")
	case strings.HasPrefix(message, "non-comparable type"):
		return errors.New("lists and dictionaries cannot be compared; use deepEqual")
	case strings.HasPrefix(message, "index out of range"):
		return errors.New("index out of range")
	}
	return errWithheld
}

// harmlessInSprig matches the start of those errors and panics of Sprig's
// functions that quote at most the names of types.
var harmlessInSprig = regexp.MustCompile(`^(interface conversion: .*|Cannot [a-zA-Z ]+ type \w+( as list)?$|dig needs at least three arguments|` +
	`runtime error: [a-z ]*[a-z]|assignment to entry in nil map|(?i:invalid semantic version)|improper constraint|error parsing regexp: [a-z ]*[a-z]|` +
	`illegal base64 data|unable to decode base64 [a-z ]*[a-z]|error parsing (certificate|private key|ip|alternate DNS name))`)

func sprigErrorWithoutData(cause any) error {
	message := fmt.Sprint(cause)
	if strings.HasPrefix(message, "regexp: Compile(") {
		return errBadRegexp
	}
	if known := harmlessInSprig.FindString(message); known != "" {
		return errors.New(known)
	}
	return errWithheld
}
