package paging_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-fleet/pennant/internal/paging"
)

func TestDecodeAgreesWithTheStandardLibrary(t *testing.T) {
	type entry struct {
		metav1.TypeMeta `json:",inline"`
		Text            string          `json:"text,omitempty"`
		Raw             json.RawMessage `json:"raw,omitempty"`
		Bytes           []byte          `json:"bytes"`
		Any             any             `json:"any"`
		Wait            time.Duration   `json:"wait"`
		At              *metav1.Time    `json:"at"`
	}
	for _, text := range []string{
		`{"kind": "K", "TEXT": "\u003c\ud800", "raw": {"b": 1.0, "a": "\u003c"}, "bytes": "YQ==", "wait": 5, "unknown": [1]}`,
		`{"any": {"n": 9007199254740993, "l": [], "m": {}, "z": null}, "at": "2026-01-02T03:04:05Z", "raw": null}`,
		"{\"text\": \"a\", \"text\": \"\xff\"}", `{"text": 1}`, `{"at": "soon"}`, `{} {}`, `{"text`, `null`, ``,
	} {
		want := &entry{}
		wantErr := json.Unmarshal([]byte(text), want)
		if got, err := paging.Decode[entry]([]byte(text)); !reflect.DeepEqual(got, want) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
			t.Errorf("%s: got %+v and %v, want %+v and %v", text, got, err, want, wantErr)
		}
	}
}
