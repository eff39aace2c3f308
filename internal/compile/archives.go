package compile

import (
	"errors"
	"fmt"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/release"
	"github.com/pennant-fleet/pennant/internal/source"
)

// repositoryArchive returns the chart for release id from a repository or registry.
func (i *instance) repositoryArchive(id string, request source.ChartRequest) (assignment.Chart, error) {
	request.Access.Guard = i.guard()
	chart, err := i.inputs.Chart(request)
	if err != nil {
		err = fetchError("chart "+request.Name, err)
	} else if stale := i.inputs.RefreshError(request.Key()); stale != nil {
		i.outcome.warn(assignment.Brief(fmt.Sprintf("staying on version %s: chart %s: %v", chart.Version, request.Name, stale)))
	}
	// Agents see the digest, so it must not depend on the credentials.
	asked := digest.Of(request.RepositoryURL, request.Name, request.Version, request.Tag, request.Digest, request.Keyring, request.CosignKeys)
	return i.archive(id, asked, chart, err)
}

// artifactArchive returns the chart for release id from a path in a Flux artifact.
func (i *instance) artifactArchive(id string, ref assignment.Ref, path string) (assignment.Chart, error) {
	c, err := i.openArtifact(ref, false)
	if err != nil {
		return assignment.Chart{}, err
	}
	i.usesOnly(ref, path)
	var chart *source.Chart
	files, err := c.files()
	if err == nil {
		if chart, err = files.Chart(path); err != nil {
			err = missing("%s: %w", ref, err)
		}
	}
	return i.archive(id, digest.Of(c.digest, path), chart, err)
}

// archive prefers a fresh answer, and falls back on the last one to the same request.
func (i *instance) archive(id, request string, fetched *source.Chart, err error) (assignment.Chart, error) {
	previous := i.previousChart(id)
	if err == nil {
		content := assignment.Content{Digest: fetched.Digest, Unstored: fetched.Archive}
		return assignment.Chart{
			Release: id, Request: request, Name: fetched.Name, Version: fetched.Version,
			Archive: i.preferStored(content, previous.Archive),
		}, nil
	}
	if previous.Request != request || !i.inputs.Stored(previous.Archive) {
		return assignment.Chart{}, err
	}
	if !errors.Is(err, ErrPending) {
		i.outcome.warn(fmt.Sprintf("staying on version %s: %v", previous.Version, err))
	}
	return previous, nil
}

func (i *instance) previousChart(id string) assignment.Chart {
	for _, b := range i.previous[i.key] {
		for _, feature := range b.Features {
			for _, unit := range feature.Units {
				for _, chart := range unit.Charts {
					if chart.Release == id {
						return chart
					}
				}
			}
		}
	}
	return assignment.Chart{}
}

// carry adds the archive to the unit, and returns the item that installs it.
func (u *placed) carry(r *release.Release, archive assignment.Chart) assignment.Item {
	r.Chart = release.ChartID{Name: archive.Name, Version: archive.Version, Digest: archive.Archive.Digest}
	u.Charts = append(u.Charts, archive)
	return assignment.Item{Release: r}
}
