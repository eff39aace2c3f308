package helmfile

import (
	"errors"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/pennant-fleet/pennant/internal/fileset"
)

const (
	templateName = "(text)"
	// maxIncludes bounds how deep include and tpl may call each other.
	maxIncludes = 100

	stillTemplate = "still holds {{; for a helmfile from before 1.0, set HELMFILE_RENDER_YAML=true"
)

// templateData is the dot of helmfile's templates.
type templateData struct {
	Environment struct {
		Name, KubeContext string
		Values, Defaults  map[string]any
	}
	Values, StateValues           map[string]any
	Namespace, KubeContext, Chart string
	// Release is nil while a helmfile itself is rendered.
	Release *releaseData
}

type releaseData struct {
	Name, Namespace, Chart, ChartVersion, KubeContext string
	Labels                                            map[string]string
}

func (im *importer) dataOf(e environment) (data templateData) {
	data.Environment.Name, data.Environment.KubeContext = im.Environment, e.kubeContext
	data.Environment.Values, data.Environment.Defaults = mergeLayers(nil, e.values), mergeLayers(nil, e.defaults)
	data.Values = mergeLayers(data.Environment.Defaults, e.values)
	data.StateValues = data.Values
	return data
}

// rendering is one run of a template.
type rendering struct {
	*importer
	source passage
	// folder is what the template's paths start from.
	folder string
	depth  int
}

// render runs a template. The result knows the source line of each of its lines.
func (im *importer) render(source passage, folder string, data templateData) (passage, error) {
	if !strings.Contains(source.text, "{{") {
		return source, nil
	}
	r := &rendering{importer: im, source: source, folder: folder}
	parsed, err := r.parse(source.text)
	if err != nil {
		return passage{}, r.fault(err)
	}
	output := &lineTracker{source: source, starts: map[*byte]int{}, line: 1}
	if parsed.Tree != nil {
		output.survey(parsed.Root)
	}
	if err := parsed.Execute(output, data); err != nil {
		return passage{}, r.fault(err)
	}
	return passage{file: source.file, text: output.text.String(), first: source.first, lines: output.lines}, nil
}

// parse reads a template together with the helpers in its folder.
func (r *rendering) parse(text string) (*template.Template, error) {
	parsed := template.New(templateName).Option("missingkey=error")
	parsed.Funcs(r.functions(parsed))
	helpers, _ := filepath.Glob(filepath.Join(r.folder, "_*.tpl")) // A malformed pattern matches nothing.
	for _, file := range helpers {
		helper, err := readPassage(file)
		if err != nil {
			return nil, err
		}
		if _, err := parsed.New(file).Parse(helper.text); err != nil {
			return nil, err
		}
	}
	return parsed.Parse(text)
}

func (r *rendering) execute(t *template.Template, name string, data any) (string, error) {
	defer func() { r.depth-- }()
	if r.depth++; r.depth > maxIncludes {
		return "", errTooDeep
	}
	var output strings.Builder
	err := t.ExecuteTemplate(&output, name, data)
	if errors.Is(err, errTooDeep) {
		return "", errTooDeep
	}
	return output.String(), err
}

var (
	errTooDeep      = errors.New("include and tpl exceed the nesting limit of " + strconv.Itoa(maxIncludes))
	templateMessage = regexp.MustCompile(`(?s)^template: (.+?):(\d+)(?::\d+)?: (?:executing ".*?" )?(.*)`)
)

func (r *rendering) fault(err error) error {
	match := templateMessage.FindStringSubmatch(err.Error())
	if match == nil {
		return faultf(r.source.place(1), "%v", err)
	}
	line, _ := strconv.Atoi(match[2])
	place := r.source.place(line)
	if match[1] != templateName {
		place = fileset.Place{File: match[1], Line: line}
	}
	return faultf(place, "%s", match[3])
}

// placeOf returns the first line that holds all the words, since a function is not told where it is called.
func (r *rendering) placeOf(words ...string) fileset.Place {
	for i, line := range strings.Split(r.source.text, "\n") {
		found := true
		for _, word := range words {
			found = found && strings.Contains(line, word)
		}
		if found {
			return r.source.place(i + 1)
		}
	}
	return fileset.Place{File: r.source.file}
}

// lineTracker collects a template's output. Literal text reaches it as the very
// bytes of the syntax tree, by which it knows what line it is at.
type lineTracker struct {
	source passage
	// starts holds the line of each literal text, by its first byte.
	starts map[*byte]int
	// offset and line are how far the survey has come, and then line is that of the output.
	offset, line int

	text  strings.Builder
	lines []int
}

func (t *lineTracker) survey(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch n := node.(type) {
		case *parse.TextNode:
			if start := int(n.Pos); len(n.Text) > 0 && start >= t.offset && start <= len(t.source.text) {
				t.line, t.offset = t.line+strings.Count(t.source.text[t.offset:start], "\n"), start
				t.starts[&n.Text[0]] = t.line
			}
		case *parse.IfNode:
			branch = n.BranchNode
		case *parse.RangeNode:
			branch = n.BranchNode
		case *parse.WithNode:
			branch = n.BranchNode
		}
		t.survey(branch.List)
		t.survey(branch.ElseList)
	}
}

// Write adds to the output.
func (t *lineTracker) Write(text []byte) (int, error) {
	if len(text) == 0 {
		return 0, nil
	}
	if len(t.lines) == 0 {
		t.line, t.lines = 1, []int{t.source.place(1).Line}
	}
	start, literal := t.starts[&text[0]]
	if literal {
		t.line = start
	}
	if written := t.text.String(); written == "" || written[len(written)-1] == '\n' {
		t.lines[len(t.lines)-1] = t.source.place(t.line).Line
	}
	for _, character := range text {
		if character != '\n' {
			continue
		}
		if literal {
			t.line++
		}
		t.lines = append(t.lines, t.source.place(t.line).Line)
	}
	return t.text.Write(text)
}
