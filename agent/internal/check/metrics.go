package check

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
)

const (
	queryTimeout   = 15 * time.Second
	maxAnswerBytes = 1 << 20
)

// metricReader asks a Prometheus server, at most once for each recheck period.
type metricReader struct {
	runner   *Runner
	alarm    *alarm
	endpoint *url.URL
	secret   *corev1.SecretReference
	queries  []libv1.MetricQuery

	values  map[string]float64
	err     error
	expires time.Time
}

func newMetricReader(r *Runner, check libv1.Check, alarm *alarm) (*metricReader, error) {
	source := check.MetricSource
	base, err := url.Parse(source.URL)
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return nil, errors.New("url is not an http or https address")
	}
	return &metricReader{
		runner: r, alarm: alarm, secret: source.SecretRef, queries: check.MetricQueries,
		endpoint: base.JoinPath(source.GetPath()),
	}, nil
}

func (m *metricReader) read(ctx context.Context) (map[string]float64, error) {
	if !time.Now().Before(m.expires) {
		m.values, m.err = m.fetch(ctx)
		if ctx.Err() == nil {
			m.expires = time.Now().Add(m.runner.recheck)
		}
	}
	m.alarm.ringBy(m.expires)
	return m.values, m.err
}

func (m *metricReader) fetch(ctx context.Context) (map[string]float64, error) {
	credentials, err := m.credentials(ctx)
	if err != nil {
		return nil, fmt.Errorf("metricSource.secretRef: %w", err)
	}
	transport := m.runner.network.Transport(&http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: credentials.tls})
	defer transport.CloseIdleConnections()
	client := &http.Client{Transport: transport, Timeout: queryTimeout}

	values := make(map[string]float64, len(m.queries))
	for _, query := range m.queries {
		if values[query.Name], err = m.ask(ctx, client, credentials, query.Query); err != nil {
			return nil, fmt.Errorf("metric %q from %s: %w", query.Name, m.endpoint.Host, err)
		}
	}
	return values, nil
}

type credentials struct {
	token, username, password string
	tls                       *tls.Config
}

func (m *metricReader) credentials(ctx context.Context) (credentials, error) {
	if m.secret == nil {
		return credentials{}, nil
	}
	namespace := cmp.Or(m.secret.Namespace, metav1.NamespaceDefault)
	secrets := m.runner.client.Dynamic.Resource(corev1.SchemeGroupVersion.WithResource("secrets"))
	object, err := secrets.Namespace(namespace).Get(ctx, m.secret.Name, metav1.GetOptions{})
	if err != nil {
		return credentials{}, fmt.Errorf("read Secret %s/%s: %w", namespace, m.secret.Name, err)
	}
	var secret corev1.Secret
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &secret); err != nil {
		return credentials{}, fmt.Errorf("decode Secret %s/%s: %w", namespace, m.secret.Name, err)
	}

	found := credentials{
		token:    strings.TrimSpace(string(secret.Data["token"])),
		username: string(secret.Data["username"]), password: string(secret.Data["password"]),
	}
	if ca := secret.Data["ca.crt"]; len(ca) > 0 {
		found.tls = &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
		if !found.tls.RootCAs.AppendCertsFromPEM(ca) {
			return credentials{}, fmt.Errorf("key ca.crt of Secret %s/%s holds no PEM certificate", namespace, secret.Name)
		}
	}
	if found.token == "" && found.username == "" && found.tls == nil {
		return credentials{}, fmt.Errorf("no key token, username or ca.crt in Secret %s/%s", namespace, secret.Name)
	}
	return found, nil
}

func (m *metricReader) ask(ctx context.Context, client *http.Client, credentials credentials, query string) (float64, error) {
	address := *m.endpoint
	parameters := address.Query()
	parameters.Set("query", query)
	address.RawQuery = parameters.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), http.NoBody)
	if err != nil {
		return 0, withoutURL(err)
	}
	if credentials.token != "" {
		request.Header.Set("Authorization", "Bearer "+credentials.token)
	} else if credentials.username != "" {
		request.SetBasicAuth(credentials.username, credentials.password)
	}

	response, err := client.Do(request)
	if err != nil {
		return 0, withoutURL(err)
	}
	defer func() { _ = response.Body.Close() }()
	return readAnswer(response)
}

// withoutURL keeps the query, and any credentials in the address, out of status.
func withoutURL(err error) error {
	var wrapper *url.Error
	if errors.As(err, &wrapper) {
		return wrapper.Err
	}
	return err
}

// readAnswer quotes nothing that is not Prometheus's, because the address may lead anywhere.
func readAnswer(response *http.Response) (float64, error) {
	var answer struct {
		Status    string `json:"status"`
		ErrorType string `json:"errorType"`
		Error     string `json:"error"`
		Data      struct {
			ResultType string          `json:"resultType"`
			Result     json.RawMessage `json:"result"`
		} `json:"data"`
	}
	err := json.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes)).Decode(&answer)
	switch {
	case answer.Status == "error" && answer.ErrorType != "":
		return 0, fmt.Errorf("%s: %s", answer.ErrorType, answer.Error)
	case response.StatusCode != http.StatusOK:
		return 0, fmt.Errorf("HTTP status %d", response.StatusCode)
	case err != nil || answer.Status != "success":
		return 0, errors.New("the answer is not a Prometheus query result of at most 1 MiB")
	}
	return singleValue(answer.Data.ResultType, answer.Data.Result)
}

func singleValue(resultType string, result json.RawMessage) (float64, error) {
	type sample [2]any // the time, and the value as a string
	var only sample
	switch resultType {
	case "scalar":
		if err := json.Unmarshal(result, &only); err != nil {
			return 0, fmt.Errorf("read the scalar: %w", err)
		}
	case "vector":
		var series []struct {
			Value sample `json:"value"`
		}
		if err := json.Unmarshal(result, &series); err != nil {
			return 0, fmt.Errorf("read the vector: %w", err)
		}
		if len(series) != 1 {
			return 0, fmt.Errorf("the query gave %d series, and must give exactly one", len(series))
		}
		only = series[0].Value
	default:
		return 0, errors.New("the query must give a scalar or an instant vector")
	}

	text, _ := only[1].(string)
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, errors.New("the query gave no number")
	}
	// Every comparison with NaN is false, so a script such as "unhealthy if above 5%" would pass.
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("the query gave %v", value)
	}
	return value, nil
}
