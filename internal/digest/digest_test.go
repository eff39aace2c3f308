package digest_test

import (
	"encoding/json"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/pennant-fleet/pennant/internal/digest"
)

func TestDigestIsThatOfTheJSONListWhateverTheValues(t *testing.T) {
	lists := [][]any{nil, {}, {""}, {"a", "b/c"}, {"a", 1, nil}, {"é\u2028"}, {strings.Repeat("long", 500)}, {map[string]any{"<": json.RawMessage(`[ "&" ]`)}}}
	lists = append(lists, []any{true, int32(-3), uint8(3), 1.5, json.Number("12"), time.Second, net.IP(nil), []byte(nil), []byte("a"), []int{}, (*time.Time)(nil), new(1)})
	for c := range 256 {
		lists = append(lists, []any{"a", string([]byte{byte(c)})})
	}
	for _, values := range lists {
		list, err := json.Marshal(values)
		if err != nil {
			t.Fatal(err)
		}
		want := digest.Bytes(append(list, '\n'))[:24]
		if got := digest.Of(values...); got != want {
			t.Errorf("Of(%q) = %s, want %s", values, got, want)
		}
		if got, want := digest.OfJSON(list), digest.Of(values); got != want {
			t.Errorf("OfJSON(%s) = %s, want %s", list, got, want)
		}
	}
}
