package membership

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"
)

// wire stands for a connection that takes a while to be ready.
type wire struct {
	delay time.Duration
	sent  int
}

func (w *wire) RoundTrip(request *http.Request) (*http.Response, error) {
	time.Sleep(w.delay)
	if request.Body != nil {
		if _, err := io.ReadAll(request.Body); err != nil {
			return nil, err
		}
	}
	w.sent++
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

func TestNoWritePassesAfterTheDeadline(t *testing.T) {
	const deadline = time.Minute
	for name, c := range map[string]struct {
		method, body string
		// frozen is the time before the request is made, and delay that before it is sent.
		frozen, delay time.Duration
		passes        bool
	}{
		"a write in time":             {method: http.MethodPut, body: "{}", frozen: deadline - time.Second, passes: true},
		"a late write":                {method: http.MethodPut, body: "{}", frozen: deadline},
		"a late delete":               {method: http.MethodDelete, frozen: deadline},
		"a write that had to wait":    {method: http.MethodPatch, body: "{}", delay: deadline},
		"a read, which harms nothing": {method: http.MethodGet, frozen: deadline, passes: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var fence Fence
				fence.extend(time.Now().Add(deadline))
				connection := &wire{delay: c.delay}
				request, err := http.NewRequestWithContext(t.Context(), c.method, "https://hub.example.com", strings.NewReader(c.body))
				if err != nil {
					t.Fatal(err)
				}
				time.Sleep(c.frozen)
				response, err := fence.Guard(&rest.Config{}).WrapTransport(connection).RoundTrip(request)
				if err == nil {
					_ = response.Body.Close()
				}
				if (connection.sent == 1) != c.passes || errors.Is(err, errFenced) == c.passes {
					t.Errorf("%d requests were sent, with the error %v", connection.sent, err)
				}
			})
		})
	}
}

func TestALateRenewalDoesNotOpenTheFenceAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var fence Fence
		fence.extend(time.Now().Add(time.Second))
		time.Sleep(time.Second)
		if fence.extend(time.Now().Add(time.Minute)); fence.open() {
			t.Error("it is open")
		}
	})
}
