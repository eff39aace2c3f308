package compile

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/source"
)

// urlKind stands for a remoteURL where the kind of a source is expected.
const urlKind = "URL"

// reference is the part that policyRefs and kustomizationRefs have in common.
type reference struct {
	kind, namespace, name string
	remote                *libv1.RemoteURL
	optional              bool
	defaultNamespace      string
}

// content is what a reference points at. Exactly one of data and files is set.
type content struct {
	annotations map[string]string
	switches    switches
	digest      string
	data        *Data
	// files fetches the content, which a render that is reused never needs.
	files func() (*source.Files, error)
}

// identify returns the name of what r points at.
func (i *instance) identify(r reference) (assignment.Ref, error) {
	if r.remote == nil {
		return i.locateOwn(r.kind, r.namespace, r.name, r.defaultNamespace)
	}
	parsed, err := url.Parse(r.remote.URL)
	if err != nil {
		return assignment.Ref{}, errors.New("remoteURL.url is not a URL")
	}
	// User and query may hold credentials.
	parsed.User, parsed.RawQuery, parsed.Fragment = nil, "", ""
	return assignment.Ref{Kind: urlKind, Name: parsed.String()}, nil
}

// open returns the content of a unit's source, or nil if that is optional and absent.
func (i *instance) open(unit *assignment.Unit, r reference) (*content, error) {
	switch {
	case r.remote != nil:
		return i.openRemote(unit, r)
	case r.kind == libv1.ConfigMapKind || r.kind == libv1.SecretKind:
		data, err := i.sourceData(unit.Source, r.optional)
		if data == nil {
			return nil, err
		}
		return &content{annotations: data.annotations, switches: switchesOf(data.annotations), digest: data.digest, data: data}, nil
	}
	return i.openArtifact(unit.Source, r.optional)
}

// openArtifact returns the artifact of a Flux source in the management cluster.
func (i *instance) openArtifact(ref assignment.Ref, optional bool) (*content, error) {
	object, err := i.artifactSource(ref)
	switch {
	case err != nil:
		return nil, err
	case object == nil && optional:
		return nil, nil
	case object == nil:
		return nil, missing("%s does not exist", ref)
	}
	var request source.ArtifactRequest
	request.URL, _, _ = unstructured.NestedString(object, "status", "artifact", "url")
	request.Digest, _, _ = unstructured.NestedString(object, "status", "artifact", "digest")
	if request.URL == "" {
		return nil, missing("%s has no artifact yet", ref)
	}
	if request.Guard, err = i.artifactGuard(ref, request.URL); err != nil {
		return nil, err
	}
	c := &content{annotations: (&unstructured.Unstructured{Object: object}).GetAnnotations()}
	c.switches = switchesOf(c.annotations)
	c.switches.Instantiate = false
	c.digest = digest.Of(request.Digest, c.switches)
	// Asking every time keeps the artifact in the cache for as long as a cluster uses it.
	files, err := i.inputs.Artifact(request)
	c.files = fetched(ref, files, err)
	return c, nil
}

func (i *instance) openRemote(unit *assignment.Unit, r reference) (*content, error) {
	request := source.RemoteRequest{
		URL: r.remote.URL, Interval: r.remote.GetInterval(),
		Access: source.Access{InsecureSkipTLSVerify: r.remote.InsecureSkipTLSVerify, PlainHTTP: r.remote.PlainHTTP, Guard: i.guard()},
	}
	if secret := r.remote.SecretRef; secret != nil {
		ref, err := i.locateForTarget(libv1.SecretKind, cmp.Or(i.owner.Ref.Namespace, secret.Namespace), secret.Name, r.defaultNamespace)
		if err != nil {
			return nil, err
		}
		data, err := i.remoteCredentials(ref)
		if err != nil {
			return nil, err
		}
		signIn(&request.Access, data)
		request.Access.Token, request.Access.CA = string(data.value("token")), data.value("caFile")
	}

	files, err := i.inputs.Remote(request)
	c := &content{switches: switches{Template: r.remote.Template}, files: fetched(unit.Source, files, err)}
	if err == nil {
		c.digest = digest.Of(files.Digest(), c.switches)
		if stale := i.inputs.RefreshError(request.Key()); stale != nil {
			i.outcome.warn(assignment.Brief(fmt.Sprintf("staying on the last content of %s: %v", unit.Source, stale)))
		}
	} else if previous := i.previousUnit(unit.ID); previous.Missing == "" && errors.Is(err, ErrPending) {
		// Until the first answer after a restart, the URL holds what it held before.
		c.digest, i.outcome.Presumed = previous.Memo.Source, true
	}
	return c, nil
}

func fetched(ref assignment.Ref, files *source.Files, err error) func() (*source.Files, error) {
	return func() (*source.Files, error) {
		if err != nil {
			return nil, fetchError(ref.String(), err)
		}
		return files, nil
	}
}

// signIn takes the credentials from a Secret in any of the usual forms.
func signIn(access *source.Access, secret *Data) {
	access.Username, access.Password = string(secret.value("username")), string(secret.value("password"))
	access.DockerConfig = secret.value(".dockerconfigjson")
}

// place names a key or file of a source in a message.
func place(ref assignment.Ref, file string) string {
	if ref.Kind == libv1.ConfigMapKind || ref.Kind == libv1.SecretKind {
		return fmt.Sprintf("%s, key %s", ref, file)
	}
	return fmt.Sprintf("%s, file %s", ref, file)
}
