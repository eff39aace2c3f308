package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

type bookkeepingKey struct{}

// Bookkeeping marks the requests by which an agent stores its own records. ReadOnly lets them pass.
func Bookkeeping(ctx context.Context) context.Context {
	return context.WithValue(ctx, bookkeepingKey{}, true)
}

// ReadOnly returns a copy of config whose writes are not sent. They fail as Forbidden, with reason as the message.
func ReadOnly(config *rest.Config, reason string) *rest.Config {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &readOnlyTransport{next: next, reason: reason} })
	return config
}

type readOnlyTransport struct {
	next   http.RoundTripper
	reason string
}

func (t *readOnlyTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet || request.Context().Value(bookkeepingKey{}) != nil {
		return t.next.RoundTrip(request)
	}
	if request.Body != nil {
		_ = request.Body.Close()
	}
	body, err := json.Marshal(metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Reason: metav1.StatusReasonForbidden, Code: http.StatusForbidden, Message: t.reason,
	})
	if err != nil {
		return nil, err
	}
	return &http.Response{
		StatusCode: http.StatusForbidden, Header: http.Header{"Content-Type": {"application/json"}},
		Body: io.NopCloser(bytes.NewReader(body)), Request: request,
	}, nil
}

// WrappedRoundTripper lets client-go find the transport underneath.
func (t *readOnlyTransport) WrappedRoundTripper() http.RoundTripper { return t.next }
