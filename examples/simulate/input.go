package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kjson "sigs.k8s.io/json"

	"github.com/jobkit/jobkit/examples/internal/kinds"
	"github.com/jobkit/jobkit/examples/internal/settings"
	"github.com/jobkit/jobkit/jobs"
)

// A manifest is a valid job from a file.
type manifest struct {
	file string
	job  jobs.Job
}

func (m *manifest) String() string {
	owner := m.job.Owner
	return owner.Kind.Kind + " " + owner.Namespace + "/" + owner.Name
}

// input gathers the jobs and nodes of some files.
type input struct {
	settings *settings.Settings
	notes    io.Writer
	jobs     []*manifest
	nodes    []*corev1.Node
}

func (in *input) readFile(name string, stdin io.Reader) error {
	if name == "-" {
		return in.read("standard input", stdin)
	}
	file, err := os.Open(name) //nolint:gosec // reading the files that it is given is the program's purpose
	if err != nil {
		return err
	}
	defer file.Close()
	return in.read(name, file)
}

func (in *input) readBuiltin(name string) error {
	data, err := builtin.ReadFile("builtin/" + name)
	if err != nil {
		return err
	}
	return in.read("built-in", bytes.NewReader(data))
}

func (in *input) read(name string, file io.Reader) error {
	number := 0
	for document, err := range documents(file, func(note string) { fmt.Fprintf(in.notes, "%s: %s\n", name, note) }) {
		if number++; err == nil {
			err = in.add(name, document, false)
		}
		if err != nil && number > 1 {
			return fmt.Errorf("%s: document %d: %w", name, number, err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// header is what any document has.
type header struct {
	metav1.TypeMeta
	Metadata struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Items []json.RawMessage `json:"items"`
}

// add takes in one document, or one item of a list.
func (in *input) add(file string, document []byte, listed bool) error {
	var h header
	switch {
	case string(document) == "null":
		return nil
	case document[0] == '[':
		h.Kind = "List"
		if err := json.Unmarshal(document, &h.Items); err != nil {
			return err
		}
	case document[0] != '{':
		return fmt.Errorf("%.40s is not a Kubernetes object", document)
	default:
		_ = kjson.UnmarshalCaseSensitivePreserveInts(document, &h) // a job's own decoding reports what is wrong here
	}
	if !strings.HasSuffix(h.Kind, "List") {
		return in.addObject(file, h, document)
	}
	if listed {
		return errors.New("a list cannot hold another list")
	}
	for i, item := range h.Items {
		if err := in.add(file, item, true); err != nil {
			return fmt.Errorf("items[%d]: %w", i, err)
		}
	}
	return nil
}

func (in *input) addObject(file string, h header, document []byte) (err error) {
	name := strings.TrimSpace(h.Kind + " " + h.Metadata.Name)
	kind, known := kinds.Find(h.Kind)
	switch {
	case h.Kind == "" || h.APIVersion == "":
		return errors.New("apiVersion and kind: both are required")
	case known && !slices.Contains(kind.APIVersions, h.APIVersion):
		err = field.NotSupported(field.NewPath("apiVersion"), h.APIVersion, kind.APIVersions)
	case known && h.Kind != kind.Name:
		err = field.NotSupported(field.NewPath("kind"), h.Kind, []string{kind.Name})
	case known:
		err = in.addJob(file, kind, document)
	case strings.HasPrefix(h.APIVersion, "trainer.kubeflow.org/") && h.Kind == "TrainJob":
		fmt.Fprintf(in.notes, "%s: skipping %s, which Kubeflow Trainer runs as a JobSet. To get that set and start nothing, apply the TrainJob with spec.suspend: true. "+
			"Then save the output of \"kubectl get jobset %s -o yaml\", remove its suspend, and simulate that file. See docs/trainer.md.\n", file, name, cmp.Or(h.Metadata.Name, "NAME"))
	case h.Kind == "Node" && in.settings.Queued:
		err = in.addNode(document)
	default:
		fmt.Fprintf(in.notes, "%s: skipping %s, which is not a kind of job that can be simulated\n", file, name)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (in *input) addNode(document []byte) error {
	node, err := decode(document, func() *corev1.Node { return &corev1.Node{} })
	switch {
	case err != nil:
		return err
	case node.Name == "" || slices.ContainsFunc(in.nodes, func(n *corev1.Node) bool { return n.Name == node.Name }):
		return errors.New("metadata.name: each node needs a name of its own")
	case len(node.Status.Allocatable) == 0:
		return errors.New("status.allocatable: say what the node has room for")
	}
	in.nodes = append(in.nodes, node)
	return nil
}

func (in *input) addJob(file string, kind kinds.Kind, document []byte) error {
	document, err := asStored(document)
	if err != nil {
		return err
	}
	object, err := decode(document, kind.New)
	if err != nil {
		return err
	}
	object.SetNamespace(cmp.Or(object.GetNamespace(), "default"))
	if object.GetName() == "" && object.GetGenerateName() != "" {
		object.SetName(object.GetGenerateName() + "xxxxx")
	}
	errs := apivalidation.ValidateObjectMetaAccessor(object, true, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata"))

	job := object.Describe(in.settings)
	job.Owner = jobs.Owner{Kind: object.GetObjectKind().GroupVersionKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
	job.Controller = kind.Controller
	job.Labels = object.GetLabels()
	job.Annotations = object.GetAnnotations()
	if len(errs) == 0 {
		errs = jobs.Validate(job)
	}
	if len(errs) > 0 {
		return errs[:min(len(errs), 20)].ToAggregate()
	}
	sameName := func(m *manifest) bool {
		return m.job.Owner.Namespace == job.Owner.Namespace && m.job.Owner.Name == job.Owner.Name
	}
	if i := slices.IndexFunc(in.jobs, sameName); i >= 0 && in.settings.Queued {
		return fmt.Errorf("metadata.name: a job in %s has it too, and with --queue they share a cluster", in.jobs[i].file)
	}
	in.jobs = append(in.jobs, &manifest{file, job})
	return nil
}
