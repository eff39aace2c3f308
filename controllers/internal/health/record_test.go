package health

import (
	"encoding/json"
	"errors"
	"os"
	"testing"
)

// The file stands for what running hubs have stored. It is never written again.
func TestRecordFormatOneStillOpens(t *testing.T) {
	var data map[string][]byte
	text, err := os.ReadFile("testdata/record-v1.json")
	if err = errors.Join(err, json.Unmarshal(text, &data)); err != nil {
		t.Fatal(err)
	}
	told, err := decodeRecord(data)
	if key := recordKey("fleet/edge"); err != nil || told.told(key, "pods") != unhealthy || told.told(key, "addons") != clusterDown {
		t.Errorf("the record of %s is %v: %v", key, told, err)
	}
}
