package kube

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// deadlineTransport keeps a silent server from hanging its callers.
// http.Client.Timeout cannot do that, because it would also end watches.
type deadlineTransport struct {
	next    http.RoundTripper
	timeout time.Duration
}

func (t *deadlineTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	timer := time.AfterFunc(t.timeout, func() {
		cancel(fmt.Errorf("the API server did not answer within %s", t.timeout))
	})
	release := func() {
		timer.Stop()
		cancel(nil)
	}

	var query url.Values
	if request.Method == http.MethodGet {
		query = request.URL.Query()
	}
	isWatch := query.Get("watch") == "true"
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		if cause := context.Cause(ctx); cause != nil {
			err = cause
		}
		release()
		if isWatch {
			// client-go turns a bare network timeout into an empty watch, which would hide the failure.
			err = fmt.Errorf("open watch: %w", err)
		}
		return nil, err
	}

	if isWatch && response.StatusCode == http.StatusOK {
		timer.Stop()
		if seconds, err := strconv.Atoi(query.Get("timeoutSeconds")); err == nil && seconds > 0 {
			timer.Reset(time.Duration(seconds)*time.Second + t.timeout)
		}
	}
	response.Body = &releasingBody{ReadCloser: response.Body, release: release}
	return response, nil
}

// WrappedRoundTripper lets client-go find the transport underneath.
func (t *deadlineTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

type releasingBody struct {
	io.ReadCloser
	release func()
}

func (b *releasingBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
