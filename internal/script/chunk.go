package script

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"

	"github.com/pennant-fleet/pennant/internal/isolate"
	"github.com/pennant-fleet/pennant/internal/wording"
)

const (
	chunkName = "script"
	// maxMessage bounds what a script can put into status with error().
	maxMessage = 1024
)

var (
	chunkPosition = regexp.MustCompile(chunkName + `:(\d+): ?`)
	quotedKey     = regexp.MustCompile(`(?s) with key '(.*)'$`)
)

// scriptError is a fault of a script or rule. Zero positions are unknown.
type scriptError struct {
	Line, Column int
	PreludeLine  int
	Message      string
	Limit        *LimitError
}

func (e *scriptError) Error() string {
	text := e.Message
	if e.Limit != nil {
		text = e.Limit.Error()
	}
	if e.PreludeLine > 0 {
		text = fmt.Sprintf("prelude line %d: %s", e.PreludeLine, text)
	}
	switch {
	case e.Column > 0:
		return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, text)
	case e.Line > 0:
		return fmt.Sprintf("line %d: %s", e.Line, text)
	}
	return text
}

func (e *scriptError) Unwrap() error {
	if e.Limit == nil {
		return nil
	}
	return e.Limit
}

// CheckLua reports the first syntax error in script, with line and column.
// It runs nothing.
func CheckLua(script string) error {
	if _, failure := parseLua(script); failure != nil {
		return failure
	}
	return nil
}

func parseLua(text string) ([]ast.Stmt, *scriptError) {
	statements, err := parse.Parse(strings.NewReader(text), chunkName)
	if err == nil {
		return statements, nil
	}
	syntax, ok := errors.AsType[*parse.Error](err)
	switch {
	case !ok:
		return nil, &scriptError{Message: err.Error()}
	case syntax.Pos.Line == parse.EOF:
		text = strings.TrimRight(text, " \t\r\n")
		column := len(text) - strings.LastIndexByte(text, '\n')
		return nil, &scriptError{Line: countLines(text), Column: column, Message: syntax.Message + " at the end of the script"}
	}
	return nil, &scriptError{Line: syntax.Pos.Line, Column: syntax.Pos.Column, Message: fmt.Sprintf("%s near %.40q", syntax.Message, syntax.Token)}
}

func countLines(text string) int { return strings.Count(text, "\n") + 1 }

type source struct {
	Script, Prelude string
}

// chunk is a compiled script with its prelude. The prelude runs first, but its
// lines are numbered after the script's, so that those stay as the author sees them.
type chunk struct {
	source
	proto *lua.FunctionProto
}

func compileChunk(src source) (*chunk, error) {
	c := &chunk{source: src}
	prelude, failure := parseLua(strings.Repeat("\n", countLines(src.Script)) + src.Prelude)
	if failure != nil {
		return nil, c.errorAt(failure.Line, failure.Message)
	}
	script, failure := parseLua(src.Script)
	if failure != nil {
		return nil, failure
	}
	var err error
	c.proto, err = lua.Compile(append(prelude, script...), chunkName)
	if invalid, ok := errors.AsType[*lua.CompileError](err); ok {
		return nil, c.errorAt(invalid.Line, invalid.Message)
	}
	return c, err
}

func (c *chunk) errorAt(line int, message string) *scriptError {
	if last := countLines(c.Script); line > last {
		return &scriptError{PreludeLine: line - last, Message: message}
	}
	return &scriptError{Line: line, Message: message}
}

// explain describes an error from running the chunk.
func (c *chunk) explain(err error) *scriptError {
	raised, ok := errors.AsType[*lua.ApiError](err)
	if !ok {
		return &scriptError{Message: err.Error()}
	}
	message, line := raised.Object.String(), 0
	if !lua.LVCanConvToString(raised.Object) {
		message = "error raised with a " + raised.Object.Type().String()
	}
	if position := chunkPosition.FindStringSubmatch(message); position != nil && strings.HasPrefix(message, position[0]) {
		line, _ = strconv.Atoi(position[1])
		message = message[len(position[0]):]
	}
	failure := c.errorAt(line, c.withoutData(strings.TrimSpace(message)))
	for _, frame := range chunkPosition.FindAllStringSubmatch(raised.StackTrace, -1) {
		if caller, _ := strconv.Atoi(frame[1]); failure.Line == 0 && caller <= countLines(c.Script) {
			failure.Line = caller
		}
	}
	switch failure.Message {
	case "stack overflow", "lua callstack overflow":
		failure.Limit = &LimitError{Limit: isolate.LimitDepth, Max: fmt.Sprintf("%d nested calls", luaCallDepth)}
	case "registry overflow":
		failure.Limit = &LimitError{Limit: isolate.LimitMemory, Max: fmt.Sprintf("%d values on the stack", luaStackSize)}
	}
	return failure
}

// withoutData drops a key that the interpreter quotes, unless the author wrote
// it: a computed key may come from a Secret.
func (c *chunk) withoutData(message string) string {
	if key := quotedKey.FindStringSubmatch(message); key != nil && !strings.Contains(c.Script, key[1]) && !strings.Contains(c.Prelude, key[1]) {
		message = strings.TrimSuffix(message, key[0])
	}
	return wording.Shorten(message, maxMessage)
}
