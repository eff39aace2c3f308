package compile

import (
	"cmp"
	"maps"
	"slices"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/promotion"
	"github.com/pennant-fleet/pennant/internal/source"
)

// Pinner is Inputs that hold the revisions of promotions. With any other, a stage reads its sources as they are.
type Pinner interface {
	// Pinned returns what a revision holds under key, or nil. live, if not nil, is what that source holds now.
	Pinned(id promotion.ID, key string, live *Pin) (*Pin, error)
	// Pin is told all that a stage's profile has read. It adds the fresh pins
	// to the revision, and fails unless the revision then holds exactly those.
	Pin(id promotion.ID, profile string, reads []Read, fresh map[string]*Pin) error
}

// pinnedInputs serve one profile the sources of a revision. A source that the
// revision lacks is taken as it is, and has to be pinned before the output is used.
type pinnedInputs struct {
	Inputs
	pinner Pinner
	id     promotion.ID
	// home, if set, is the only namespace that the profile may read. What lies outside is refused later, and must not be stored.
	home string

	reads []Read
	fresh map[string]*Pin
	// fault, if set, is why the output must not be used.
	fault error

	// The compiler says what its next read is for. The answer to Object is followed by a request for its artifact.
	forCredentials bool
	credentials    assignment.Ref
	forArtifact    artifactGuard
	artifact       *source.Files
	artifactErr    error
}

func (in *pinnedInputs) passesOn(namespace string) bool {
	return in.forCredentials || (in.home != "" && namespace != in.home)
}

// take also reads the live source, which keeps it fetched and has its change announced.
func (in *pinnedInputs) take(read Read) (*Pin, error) {
	live, err := read.Probe(in.Inputs)
	var known *Pin
	if err == nil {
		known, read.Live = live, cmp.Or(live.Digest, "absent")
	}
	in.reads = append(in.reads, read)
	pin, fault := in.pinner.Pinned(in.id, read.Key, known)
	switch pin = cmp.Or(in.fresh[read.Key], pin); {
	case fault != nil:
		in.fault = cmp.Or(in.fault, fault)
		return &Pin{}, ErrPending
	case pin != nil:
		return pin, nil
	case err == nil:
		in.fresh[read.Key] = live
	}
	return live, err
}

// Data implements Inputs.
func (in *pinnedInputs) Data(ref assignment.Ref) *Data {
	if in.passesOn(ref.Namespace) {
		return in.Inputs.Data(ref)
	}
	// It fails only with a fault.
	pin, _ := in.take(dataRead(ref))
	return pin.data
}

// Object implements Inputs. Objects that are no source are facts about the fleet, like a cluster's labels, and are not pinned.
func (in *pinnedInputs) Object(kind schema.GroupVersionKind, key types.NamespacedName) (Object, error) {
	isData := kind.Group == "" && (kind.Kind == libv1.ConfigMapKind || kind.Kind == libv1.SecretKind)
	switch {
	case in.passesOn(key.Namespace) || (!isData && kind.Group != sourcev1.GroupVersion.Group):
		return in.Inputs.Object(kind, key)
	case in.forArtifact == nil:
		pin, err := in.take(objectRead(kind, key))
		return pin.object, err
	}
	pin, err := in.take(artifactRead(kind, key, in.forArtifact))
	if in.artifact, in.artifactErr = pin.files, err; pin.object != nil {
		return pin.object, nil
	}
	return nil, err
}

// Artifact implements Inputs.
func (in *pinnedInputs) Artifact(source.ArtifactRequest) (*source.Files, error) {
	return in.artifact, in.artifactErr
}

// Chart implements Inputs.
func (in *pinnedInputs) Chart(request source.ChartRequest) (*source.Chart, error) {
	pin, err := in.take(chartRead(request))
	return pin.chart, err
}

// Remote implements Inputs.
func (in *pinnedInputs) Remote(request source.RemoteRequest) (*source.Files, error) {
	pin, err := in.take(remoteRead(request, in.credentials))
	in.credentials = assignment.Ref{}
	return pin.files, err
}

// commit stores what was read for the first time. An absence counts only if the
// profile rendered in full without the source: one that is needed is pinned when it comes.
func (in *pinnedInputs) commit(profile string, whole bool) error {
	if !whole {
		maps.DeleteFunc(in.fresh, func(_ string, pin *Pin) bool { return pin.Digest == "" })
	}
	if in.fault != nil {
		clear(in.fresh)
	}
	return cmp.Or(in.fault, in.pinner.Pin(in.id, profile, in.reads, in.fresh))
}

// readingCredentials leaves all reads unpinned until the returned function is called. A revision must outlive a rotation.
func (p *pass) readingCredentials() (done func()) {
	in, pinned := p.inputs.(*pinnedInputs)
	if !pinned {
		return func() {}
	}
	in.forCredentials = true
	return func() { in.forCredentials = false }
}

// remoteCredentials returns the Secret that signs in to the URL that is read next.
func (i *instance) remoteCredentials(ref assignment.Ref) (*Data, error) {
	defer i.readingCredentials()()
	data, err := i.sourceData(ref, false)
	if in, pinned := i.inputs.(*pinnedInputs); pinned && err == nil {
		in.credentials = ref
	}
	return data, err
}

// artifactSource returns a Flux source whose artifact is read next.
func (i *instance) artifactSource(ref assignment.Ref) (Object, error) {
	if in, pinned := i.inputs.(*pinnedInputs); pinned {
		// A probe outlives this pass, and may keep nothing of it.
		in.forArtifact = (&instance{pass: &pass{Compiler: i.Compiler}, owner: i.owner}).artifactGuard
		defer func() { in.forArtifact = nil }()
	}
	return i.hubObject(sourcev1.GroupVersion.WithKind(ref.Kind), ref)
}

// usesOnly says that of the artifact just opened only one path is used, so that a commit elsewhere makes no revision.
func (p *pass) usesOnly(ref assignment.Ref, path string) {
	in, pinned := p.inputs.(*pinnedInputs)
	if !pinned {
		return
	}
	for n, read := range slices.Backward(in.reads) {
		if read.Key == artifactKey(ref) {
			in.reads[n].Path = path
			return
		}
	}
}

// watchingOnly says that of the objects read until the returned function is called, only some fields count, if any are given.
func (p *pass) watchingOnly(fields []string) (done func()) {
	in, pinned := p.inputs.(*pinnedInputs)
	if !pinned {
		return func() {}
	}
	first := len(in.reads)
	return func() {
		for n := first; n < len(in.reads); n++ {
			in.reads[n].Fields = fields
		}
	}
}
