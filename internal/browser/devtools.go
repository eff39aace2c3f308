package browser

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"time"
)

// patience is long, because Chromium starts slowly on a loaded machine.
const patience = 2 * time.Minute

// devtools speaks the DevTools protocol over --remote-debugging-pipe, as JSON ended by NUL.
// The tests need a few of its methods, and a library's bindings for all would slow every cold build.
type devtools struct {
	to, from *os.File
	answers  *bufio.Reader
	session  string
	lastID   int
	// complaints holds uncaught exceptions and what the content security policy refused.
	complaints []string
}

type request struct {
	ID      int    `json:"id"`
	Session string `json:"sessionId,omitempty"`
	Method  string `json:"method"`
	Params  any    `json:"params,omitempty"`
}

// message is an answer or an event.
type message struct {
	ID     int
	Result json.RawMessage
	Error  *struct{ Message string }
	Method string
	Params struct {
		Entry            struct{ Source, Text string }
		ExceptionDetails exception
	}
}

type exception struct {
	Exception struct{ Description string }
}

// call decodes the answer into result, unless that is nil.
func (d *devtools) call(method string, params, result any) error {
	d.lastID++
	text, err := json.Marshal(request{ID: d.lastID, Session: d.session, Method: method, Params: params})
	if err != nil {
		return err
	}
	if _, err := d.to.Write(append(text, 0)); err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	for {
		m, err := d.read()
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", method, err)
		case m.Method == "Runtime.exceptionThrown":
			d.complaints = append(d.complaints, m.Params.ExceptionDetails.Exception.Description)
		case m.Method == "Log.entryAdded" && m.Params.Entry.Source == "security":
			d.complaints = append(d.complaints, m.Params.Entry.Text)
		case m.ID != d.lastID:
		case m.Error != nil:
			return fmt.Errorf("%s: %s", method, m.Error.Message)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(m.Result, result)
		}
	}
}

func (d *devtools) read() (m message, err error) {
	if err := d.from.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return m, err
	}
	text, err := d.answers.ReadBytes(0)
	if err != nil {
		return m, err
	}
	err = json.Unmarshal(text[:len(text)-1], &m)
	return m, err
}
