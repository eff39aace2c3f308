package cli

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/offline"
	"github.com/pennant-fleet/pennant/internal/source"
	"github.com/pennant-fleet/pennant/internal/suggest"
)

const luaMethodsUsage = "as on the hub: ConfigMap in namespace projectsveltos that precedes each Lua source"

// fleetFlags say what an offline evaluation reads, and how the hub is set up.
type fleetFlags struct {
	paths, sources, objects, charts []string
	options                         offline.Options
	deployDependencies              bool
}

func (f *fleetFlags) bind(cmd *cobra.Command) {
	bindFilenames(cmd, &f.paths)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.sources, "source", nil, "content of a Flux source, as [KIND/]NAMESPACE/NAME=FOLDER; may be repeated")
	flags.StringArrayVar(&f.objects, "objects", nil, "what a cluster holds, for triggers and Classifiers, as NAMESPACE/NAME=PATH; may be repeated")
	flags.StringArrayVar(&f.charts, "charts", nil, "folder of charts, packed or not, that stand in for those of their names; may be repeated")
	flags.BoolVar(&f.options.Network, "network", false, "download charts and remote URLs")
	flags.Var(&f.options.Compile.InternalHosts, "allow-internal-hosts", "as on the hub: non-public hosts that a Profile or tenant may download from")
	flags.StringVar(&f.options.Compile.LuaMethods, "lua-methods", "", luaMethodsUsage)
	flags.BoolVar(&f.deployDependencies, "auto-deploy-dependencies", true, "as on the hub: deploy what dependsOn names")
}

// engine returns an Engine, which must be closed.
func (f *fleetFlags) engine(cmd *cobra.Command) *offline.Engine {
	options := f.options
	options.Compile.ManualPrerequisites = !f.deployDependencies
	return offline.NewEngine(cmd.Context(), options)
}

// load reads the fleet from the files or, without -f, from the live hub.
func (f *fleetFlags) load(cmd *cobra.Command, g *globals) (*offline.Fleet, error) {
	fleet, err := f.surroundings(cmd, g)
	if err != nil {
		return nil, err
	}
	if len(f.paths) == 0 {
		fleet.Hub, err = loadHub(cmd, g)
		return fleet, err
	}
	set, err := f.readPaths(cmd, g)
	fleet.Objects = set.Objects
	return fleet, err
}

// readPaths reads -f, without the folders and files that the other flags give a meaning.
func (f *fleetFlags) readPaths(cmd *cobra.Command, g *globals) (*fileset.Set, error) {
	return readFiles(cmd, g, f.paths, f.claimedPaths()...)
}

func (f *fleetFlags) claimedPaths() []string {
	claimed := slices.Clone(f.charts)
	for _, argument := range slices.Concat(f.sources, f.objects) {
		_, path, _ := strings.Cut(argument, "=")
		claimed = append(claimed, path)
	}
	return claimed
}

// surroundings returns a fleet with all but its Objects.
func (f *fleetFlags) surroundings(cmd *cobra.Command, g *globals) (*offline.Fleet, error) {
	fleet := &offline.Fleet{ClusterObjects: map[assignment.Cluster][]*fileset.Object{}}
	for _, argument := range f.objects {
		name, path, _ := strings.Cut(argument, "=")
		if strings.Count(name, "/") != 1 || path == "" {
			return nil, fmt.Errorf("--objects %q is not NAMESPACE/NAME=PATH", argument)
		}
		set, err := readFiles(cmd, g, []string{path})
		if err != nil {
			return nil, err
		}
		fleet.ClusterObjects[assignment.Cluster(name)] = append(fleet.ClusterObjects[assignment.Cluster(name)], set.Objects...)
	}
	return fleet, readFolders(fleet, f.sources, f.charts, localFolder)
}

// folderFunc opens a folder that a flag names.
type folderFunc func(path string) (fs.FS, error)

func localFolder(path string) (fs.FS, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", path)
	}
	return os.DirFS(path), nil
}

// readFolders gives a fleet its Sources and Charts.
func readFolders(fleet *offline.Fleet, sources, charts []string, open folderFunc) error {
	fleet.Sources, fleet.Charts = map[assignment.Ref]*source.Files{}, nil
	for _, argument := range sources {
		ref, path, err := parseSourceFlag(argument)
		if err != nil {
			return err
		}
		folder, err := open(path)
		if err == nil {
			fleet.Sources[ref], err = offline.ReadSource(folder)
		}
		if err != nil {
			return fmt.Errorf("--source %s: %w", argument, err)
		}
	}
	for _, path := range charts {
		var found []*source.Chart
		folder, err := open(path)
		if err == nil {
			found, err = offline.ReadCharts(folder)
		}
		if err != nil {
			return fmt.Errorf("--charts %s: %w", path, err)
		}
		fleet.Charts = append(fleet.Charts, found...)
	}
	return nil
}

func parseSourceFlag(argument string) (ref assignment.Ref, path string, err error) {
	name, path, _ := strings.Cut(argument, "=")
	parts := strings.Split(name, "/")
	if len(parts) == 3 {
		ref.Kind, parts = parts[0], parts[1:]
	}
	if len(parts) != 2 || slices.Contains(parts, "") || path == "" {
		return ref, "", fmt.Errorf("--source %q is not [KIND/]NAMESPACE/NAME=FOLDER", argument)
	}
	if kinds := []string{"GitRepository", "OCIRepository", "Bucket", "ExternalArtifact"}; ref.Kind != "" && !slices.Contains(kinds, ref.Kind) {
		return ref, "", fmt.Errorf("--source %s: the kind must be one of %s", argument, strings.Join(kinds, ", "))
	}
	ref.Namespace, ref.Name = parts[0], parts[1]
	return ref, path, nil
}

func loadHub(cmd *cobra.Command, g *globals) (*offline.Hub, error) {
	c, err := g.client()
	if err != nil {
		return nil, err
	}
	return offline.LoadHub(cmd.Context(), c)
}

// requireCluster fails for a cluster that is not in the fleet.
func requireCluster(e *offline.Evaluation, id assignment.Cluster) error {
	if e.Cluster(id) != nil {
		return nil
	}
	var known []string
	for _, other := range e.Clusters() {
		if known = append(known, string(other)); other.Key().Name == id.Key().Name {
			return fmt.Errorf("there is no cluster %s; did you mean %s?", id, other)
		}
	}
	return fmt.Errorf("there is no cluster %s%s", id, cmp.Or(suggest.Hint(string(id), known), "; add its SveltosCluster, or the output of 'pennant export', with -f"))
}

// checkSchema refuses what an API server would, since a misspelt field would otherwise pass for a removal.
func checkSchema(set *fileset.Set) error {
	if problems := set.Check().Errors(); len(problems) > 0 {
		return problems
	}
	return nil
}
