package check

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

const errorRateQuery = `sum(rate(errors{app="a+b"}[5m]))`

func errorRateCheck(url string) Check {
	return Check{Check: libv1.Check{
		Name:          "errors",
		MetricSource:  &libv1.MetricSource{URL: url},
		MetricQueries: []libv1.MetricQuery{{Name: "rate", Query: errorRateQuery}},
		Script:        `function evaluate() return {healthy = not (metrics.rate > 0.05), message = "rate is " .. metrics.rate} end`,
	}}
}

func vector(values ...string) string {
	series := make([]string, len(values))
	for i, value := range values {
		series[i] = fmt.Sprintf(`{"metric": {}, "value": [1700000000.5, %q]}`, value)
	}
	return `{"status": "success", "data": {"resultType": "vector", "result": [` + strings.Join(series, ",") + `]}}`
}

// prometheus answers instant queries as Prometheus's HTTP API does.
func prometheus(answer func(*http.Request) (status int, body string)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/v1/query" || r.FormValue("query") != errorRateQuery {
			http.NotFound(w, r)
			return
		}
		status, body := answer(r)
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	})
}

func TestMetricAnswers(t *testing.T) {
	f := newFixture(t)
	for _, tc := range []struct {
		status     int
		body, want string
	}{
		{200, vector("0.01"), ""},
		{200, vector("0.5"), `check "errors": not healthy: rate is 0.5`},
		{200, `{"status": "success", "data": {"resultType": "scalar", "result": [1700000000, "2"]}}`, "rate is 2"},
		{200, vector(), "gave 0 series"},
		{200, vector("0", "0"), "gave 2 series"},
		{200, vector("NaN"), "gave NaN"},
		{200, `{"status": "success", "data": {"resultType": "matrix", "result": []}}`, "a scalar or an instant vector"},
		{400, `{"status": "error", "errorType": "bad_data", "error": "unclosed bracket"}`, "bad_data: unclosed bracket"},
		{503, "private page", "HTTP status 503"},
		{200, "private page", "not a Prometheus query result"},
	} {
		server := httptest.NewServer(prometheus(func(*http.Request) (int, string) { return tc.status, tc.body }))
		w := f.open(Deploy, "run", errorRateCheck(server.URL))
		w.expect(tc.want)
		if strings.Contains(fmt.Sprint(w.answer), "private") {
			t.Errorf("the error quotes the page: %v", w.answer)
		}
		server.Close()
	}
	f.open(Deploy, "run", errorRateCheck("prometheus:9090")).expect("not an http or https address")
}

func TestMetricsAreAskedAgainOnATimerAndNotMoreOften(t *testing.T) {
	f := newFixture(t)
	var asked atomic.Int32
	server := httptest.NewServer(prometheus(func(*http.Request) (int, string) {
		if asked.Add(1) <= 3 {
			return http.StatusOK, vector("1")
		}
		return http.StatusOK, vector("0")
	}))
	defer server.Close()
	f.put("a", "up")
	check := errorRateCheck(server.URL)
	check.Version, check.Kind, check.Namespace = "v1", "ConfigMap", f.namespace

	slow := f.open(Deploy, "run", check)
	if err := slow.Evaluate(t.Context()); err == nil || asked.Load() != 1 {
		t.Errorf("got %v after %d queries, want the failure of the first", err, asked.Load())
	}
	slow.Close()

	f.recheck = 20 * time.Millisecond
	f.open(Deploy, "run", check).await("")
}

func TestMetricSourceUsesTheSecretInTheManagedCluster(t *testing.T) {
	f := newFixture(t)
	server := httptest.NewTLSServer(prometheus(func(r *http.Request) (int, string) {
		user, password, _ := r.BasicAuth()
		if r.Header.Get("Authorization") == "Bearer sesame" || (user == "ali" && password == "sesame") {
			return http.StatusOK, vector("0")
		}
		return http.StatusUnauthorized, ""
	}))
	defer server.Close()
	ca := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	for name, keys := range map[string]string{"token": "token: sesame", "basic": "username: ali, password: sesame", "wrong": "token: barley"} {
		sandboxtest.Apply(t, cluster, "{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: %s}, data: {ca.crt: %s}, stringData: {%s}}", f.namespace, name, ca, keys)
	}

	for name, want := range map[string]string{"token": "", "basic": "", "wrong": "HTTP status 401", "missing": "read Secret " + f.namespace + "/missing"} {
		check := errorRateCheck(server.URL)
		check.MetricSource.SecretRef = &corev1.SecretReference{Namespace: f.namespace, Name: name}
		f.open(Deploy, "run", check).expect(want)
	}
}
