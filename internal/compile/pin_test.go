package compile

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/netguard"
	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/revision"
	"github.com/pennant-fleet/pennant/internal/source"
)

// sampleSources has one source of each kind.
type sampleSources struct {
	Inputs
	artifact, remote *source.Files
}

func (sampleSources) Data(ref assignment.Ref) *Data {
	meta := metav1.ObjectMeta{Namespace: ref.Namespace, Name: ref.Name, Annotations: map[string]string{names.TemplateAnnotation: "true"}}
	switch ref.Name {
	case "app":
		return ConfigMapData(&corev1.ConfigMap{ObjectMeta: meta, Data: map[string]string{"a.yaml": "a: 1"}, BinaryData: map[string][]byte{"b": {0xff}}})
	case "token":
		return SecretData(&corev1.Secret{ObjectMeta: meta, Type: names.SourceSecret, Data: map[string][]byte{"c": []byte("d")}})
	}
	return nil
}

func (sampleSources) Object(kind schema.GroupVersionKind, key types.NamespacedName) (Object, error) {
	object := Object{"apiVersion": kind.GroupVersion().String(), "kind": kind.Kind, "metadata": Object{"name": key.Name, "generation": int64(3)}}
	if kind.Group == "" {
		object["data"] = Object{"zone": "west"}
	} else {
		object["spec"] = Object{"url": "https://git.example.com/fleet"}
		object["status"] = Object{"artifact": Object{"url": "http://flux.example.com/1.tar.gz", "digest": "sha256:01"}}
	}
	return object, nil
}

func (sampleSources) Chart(source.ChartRequest) (*source.Chart, error) {
	archive := []byte("a packed chart")
	return &source.Chart{Name: "app", Version: "1.2.3", Digest: digest.Bytes(archive), Archive: archive}, nil
}

func (s sampleSources) Artifact(source.ArtifactRequest) (*source.Files, error) {
	return s.artifact, nil
}
func (s sampleSources) Remote(source.RemoteRequest) (*source.Files, error) { return s.remote, nil }

func samplePins(t *testing.T) map[string]*Pin {
	t.Helper()
	var archive bytes.Buffer
	packer := tar.NewWriter(&archive)
	err := errors.Join(packer.WriteHeader(&tar.Header{Name: "empty/", Typeflag: tar.TypeDir}), packer.WriteHeader(&tar.Header{Name: "install", Size: 4}))
	_, writeErr := packer.Write([]byte("e: 2"))
	err = errors.Join(err, writeErr, packer.Close())
	artifact, artifactErr := source.Unpack(archive.Bytes())
	remote, remoteErr := source.Untar(archive.Bytes(), "install")
	if err := errors.Join(err, artifactErr, remoteErr); err != nil {
		t.Fatal(err)
	}

	flux, key := schema.GroupVersion{Group: "source.toolkit.fluxcd.io", Version: "v1"}, types.NamespacedName{Namespace: "fleet", Name: "repo"}
	secret := assignment.Ref{Kind: libv1.SecretKind, Namespace: "fleet", Name: "token"}
	pins := map[string]*Pin{}
	for _, read := range []Read{
		dataRead(assignment.Ref{Kind: libv1.ConfigMapKind, Namespace: "fleet", Name: "app"}),
		dataRead(assignment.Ref{Kind: libv1.ConfigMapKind, Namespace: "fleet", Name: "absent"}),
		dataRead(secret),
		objectRead(corev1.SchemeGroupVersion.WithKind(libv1.ConfigMapKind), key),
		objectRead(flux.WithKind("HelmRepository"), key),
		objectRead(flux.WithKind("OCIRepository"), key),
		artifactRead(flux.WithKind("GitRepository"), key, func(assignment.Ref, string) (*netguard.Guard, error) { return nil, nil }),
		chartRead(source.ChartRequest{RepositoryURL: "https://charts.example.com", Name: "app", Version: "1.x", Access: source.Access{Password: "hush"}}),
		remoteRead(source.RemoteRequest{URL: "https://user:hush@example.com/install?token=hush", Interval: time.Minute}, secret),
	} {
		if pins[read.Key], err = read.Probe(sampleSources{artifact: artifact, remote: remote}); err != nil {
			t.Fatal(err)
		}
	}
	return pins
}

// storedRevision is the data of a root Secret and of its chunks.
type storedRevision struct {
	Root   map[string][]byte `json:"root"`
	Chunks map[string][]byte `json:"chunks"`
}

func (s *storedRevision) put(_ context.Context, data []byte, sum string) (string, error) {
	s.Chunks[sum[:8]] = data
	return sum[:8], nil
}

func (s *storedRevision) get(_ context.Context, name string) ([]byte, error) {
	return s.Chunks[name], nil
}

func storeRevision(t *testing.T, header revision.Header, pins map[string]*Pin) *storedRevision {
	t.Helper()
	stored, entries := &storedRevision{Chunks: map[string][]byte{}}, map[string]*revision.Entry{}
	for key, pin := range pins {
		entry, err := pin.Entry()
		if err == nil && entry.Archive.Unstored != nil {
			entry.Archive.Chunks, err = paging.Write(t.Context(), entry.Archive.Unstored, stored.put)
		}
		if text, _ := json.Marshal(entry); err != nil || bytes.Contains(append(text, key...), []byte("hush")) {
			t.Fatalf("%s is stored as %s: %v", key, text, err)
		}
		entries[key] = entry
	}
	var err error
	if _, stored.Root, err = revision.Format().Prepare(t.Context(), header, entries, nil, stored.put); err != nil {
		t.Fatal(err)
	}
	return stored
}

// A key that changed would unpin every stored revision, and a digest that changed would start a promotion.
func TestRevisionsOfTheFirstFormatKeepTheirKeysDigestsAndContent(t *testing.T) {
	header := revision.Header{Causes: []string{"spec.profileSpec"}}
	header.HelmEngine, header.Spec.PolicyRefs = "flux", []libv1.PolicyRef{{Kind: libv1.ConfigMapKind, Name: "app"}}
	pins, golden := samplePins(t), &storedRevision{}
	text, err := os.ReadFile("testdata/revision-v1.json")
	if err = errors.Join(err, json.Unmarshal(text, golden)); err != nil {
		t.Fatal(err)
	}

	for name, stored := range map[string]*storedRevision{"as released": golden, "as written now": storeRevision(t, header, pins)} {
		opened, err := revision.Format().Open(t.Context(), stored.Root, nil, stored.get)
		if err != nil {
			t.Fatal(err)
		}
		read := map[string]*Pin{}
		for key, entry := range opened.Entries().All() {
			read[key], err = PinOf(entry, func(c assignment.Content) ([]byte, error) { return paging.Read(t.Context(), c.Chunks, stored.get) })
			if err != nil {
				t.Fatal(err)
			}
		}
		byDigest := cmp.Comparer(func(a, b *source.Files) bool { return a == b || (a != nil && b != nil && a.Digest() == b.Digest()) })
		if diff := cmp.Diff(header, opened.Header()) + cmp.Diff(pins, read, cmp.AllowUnexported(Pin{}, Data{}), cmpopts.EquateEmpty(), byDigest); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
