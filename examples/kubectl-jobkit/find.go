package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/jobkit/jobkit/examples/internal/kinds"
	"github.com/jobkit/jobkit/status"
)

// jobUsage is how both commands take their job.
const jobUsage = "(NAME | TYPE NAME | TYPE/NAME)"

// A job is an object of any kind, with jobkit's status.
type job struct {
	*unstructured.Unstructured
	status status.Job
}

func (j job) String() string { return j.GetKind() + " " + j.GetNamespace() + "/" + j.GetName() }

func takesOneJob(command *cobra.Command, args []string) error {
	if words := strings.Split(strings.Join(args, "/"), "/"); len(words) > 2 || words[0] == "" || words[len(words)-1] == "" {
		return fmt.Errorf("name one job: %s %s", command.CommandPath(), jobUsage)
	}
	return nil
}

// find reads the job that some arguments name. With no type, it may be of any kind that the operator serves.
func (p plugin) find(ctx context.Context, args []string) (job, error) {
	namespace, _, err := p.cluster.ToRawKubeConfigLoader().Namespace()
	if err != nil {
		return job{}, err
	}
	if kind, name, typed := strings.Cut(strings.Join(args, "/"), "/"); typed {
		return p.get(ctx, schema.ParseGroupResource(strings.ToLower(kind)), namespace, name)
	}

	var found []job
	var refusal error
	for _, kind := range kinds.All() {
		one, err := p.get(ctx, schema.GroupResource{Group: kind.Stored().Group, Resource: strings.ToLower(kind.Name)}, namespace, args[0])
		switch {
		case err == nil:
			found = append(found, one)
		case apierrors.IsForbidden(err):
			refusal = err
		case !apierrors.IsNotFound(err) && !meta.IsNoMatchError(err):
			return job{}, err
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return job{}, fmt.Errorf("both a %s and a %s have that name: write %s/%s", found[0].GetKind(), found[1].GetKind(), strings.ToLower(found[0].GetKind()), args[0])
	case refusal != nil:
		return job{}, fmt.Errorf("no job named %q is among the kinds that you may read: %w", args[0], refusal)
	}
	return job{}, fmt.Errorf("no job named %q was found in the namespace %q", args[0], namespace)
}

func (p plugin) get(ctx context.Context, typed schema.GroupResource, namespace, name string) (job, error) {
	mapper, err := p.cluster.ToRESTMapper()
	if err != nil {
		return job{}, err
	}
	resource, err := mapper.ResourceFor(typed.WithVersion(""))
	if err != nil {
		return job{}, fmt.Errorf("finding the type %q: %w", typed, err)
	}
	if !strings.Contains(resource.Group, ".") {
		return job{}, fmt.Errorf("%s are no training jobs: name the job that owns %s", resource.Resource, name)
	}
	config, err := p.cluster.ToRESTConfig()
	if err != nil {
		return job{}, err
	}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return job{}, err
	}
	object, err := client.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return job{}, err
	}
	return withStatus(object)
}

// withStatus reads an object's status. A JobSet has jobkit's under its own.
func withStatus(object *unstructured.Unstructured) (job, error) {
	found := job{Unstructured: object}
	fields, nested, _ := unstructured.NestedMap(object.Object, "status", "lifecycle")
	if !nested {
		fields, _, _ = unstructured.NestedMap(object.Object, "status")
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &found.status); err != nil {
		return job{}, fmt.Errorf("the status of %s is not jobkit's: %w", found, err)
	}
	return found, nil
}
