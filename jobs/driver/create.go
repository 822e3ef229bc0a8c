package driver

import (
	"context"
	"io"
	"net/http"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"

	"github.com/jobkit/jobkit/jobs"
)

// create leaves a built-in object as it is. Decoding the answer into it would take as
// much time and memory again as the copy that the watch is about to bring.
func (a *api) create(ctx context.Context, object jobs.Object) error {
	kind := object.GetObjectKind().GroupVersionKind()
	if _, isUnstructured := object.(runtime.Unstructured); isUnstructured {
		return a.Create(ctx, object)
	}
	if !a.Scheme().Recognizes(kind) {
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		if err != nil {
			return err
		}
		return a.Create(ctx, &unstructured.Unstructured{Object: content})
	}
	to, err := a.endpoints.of(kind)
	if err != nil {
		return err
	}
	answer, err := to.client.Post().NamespaceIfScoped(object.GetNamespace(), to.namespaced).Resource(to.resource).Body(object).Stream(ctx)
	if err != nil {
		return err
	}
	// The object exists by now, even if the answer breaks off. An answer left unread would reset the call.
	_, _ = io.Copy(io.Discard, answer)
	return answer.Close()
}

// endpoints are where the objects of the built-in kinds are created.
type endpoints struct {
	config *rest.Config
	http   *http.Client
	mapper meta.RESTMapper
	scheme *runtime.Scheme

	mu     sync.Mutex
	byKind map[schema.GroupVersionKind]endpoint
}

type endpoint struct {
	client     rest.Interface
	resource   string
	namespaced bool
}

func (e *endpoints) of(kind schema.GroupVersionKind) (endpoint, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if known, found := e.byKind[kind]; found {
		return known, nil
	}
	mapping, err := e.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return endpoint{}, err
	}
	config := rest.CopyConfig(e.config)
	config.GroupVersion = &schema.GroupVersion{Group: kind.Group, Version: kind.Version}
	config.APIPath = "/apis"
	if kind.Group == "" {
		config.APIPath = "/api"
	}
	config.ContentType = runtime.ContentTypeProtobuf
	config.NegotiatedSerializer = serializer.NewCodecFactory(e.scheme).WithoutConversion()
	client, err := rest.RESTClientForConfigAndClient(config, e.http)
	if err != nil {
		return endpoint{}, err
	}
	e.byKind[kind] = endpoint{client: client, resource: mapping.Resource.Resource, namespaced: mapping.Scope.Name() == meta.RESTScopeNameNamespace}
	return e.byKind[kind], nil
}
