package chartrepo

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/pennant-fleet/pennant/internal/digest"
)

const (
	manifestType = "application/vnd.oci.image.manifest.v1+json"
	configType   = "application/vnd.cncf.helm.config.v1+json"
	chartType    = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
)

type descriptor struct {
	MediaType string `json:"mediaType"`
	Digest    string `json:"digest"`
	Size      int    `json:"size"`
}

type manifest struct {
	SchemaVersion int          `json:"schemaVersion"`
	MediaType     string       `json:"mediaType"`
	Config        descriptor   `json:"config"`
	Layers        []descriptor `json:"layers"`
}

// push stores the chart as `helm push` would.
func (r *Repository) push(chart Chart, metadata map[string]any, archive []byte) error {
	base := "/v2/" + ociPath + "/" + chart.Name
	configJSON, err := json.Marshal(metadata)
	if err != nil {
		return err
	}
	config, err := r.pushBlob(base, configType, configJSON)
	if err != nil {
		return err
	}
	layer, err := r.pushBlob(base, chartType, archive)
	if err != nil {
		return err
	}
	body, err := json.Marshal(manifest{SchemaVersion: 2, MediaType: manifestType, Config: config, Layers: []descriptor{layer}})
	if err != nil {
		return err
	}
	// A tag cannot hold the plus sign of a version's build metadata.
	return r.create(http.MethodPut, base+"/manifests/"+strings.ReplaceAll(chart.Version, "+", "_"), manifestType, body)
}

func (r *Repository) pushBlob(base, mediaType string, data []byte) (descriptor, error) {
	blob := descriptor{MediaType: mediaType, Digest: "sha256:" + digest.Bytes(data), Size: len(data)}
	return blob, r.create(http.MethodPost, base+"/blobs/uploads/?digest="+blob.Digest, "application/octet-stream", data)
}

// create calls the registry directly, so that Requests counts only clients.
func (r *Repository) create(method, path, mediaType string, body []byte) error {
	request, err := http.NewRequestWithContext(context.Background(), method, r.URL()+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", mediaType)
	response := httptest.NewRecorder()
	r.registry.ServeHTTP(response, request)
	if response.Code != http.StatusCreated {
		return fmt.Errorf("%s %s: status %d: %s", method, path, response.Code, response.Body)
	}
	return nil
}
