package driver

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// readyFreshness is how long an answer of [Ready] is used again.
const readyFreshness = 10 * time.Second

// Ready returns a check for a manager's AddReadyzCheck. It fails, and names the permission,
// while the controller may not watch a Config's jobs or write their status, or may not
// manage one of the given kinds. Give the kinds that every job needs, such as pods. A
// permission that only some jobs need shows in their status.
func Ready[T client.Object](mgr manager.Manager, config Config[T], kinds ...schema.GroupVersionKind) healthz.Checker {
	var mu sync.Mutex
	var answer error
	var asked time.Time
	return func(request *http.Request) error {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(asked) < readyFreshness {
			return answer
		}
		// A probe gives up after a second, and the answer is of use to the next.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(request.Context()), probeTimeout)
		defer cancel()
		answer = checkAccess(ctx, mgr, config.empty(), config.Namespace, kinds)
		asked = time.Now()
		if answer != nil {
			mgr.GetLogger().Error(answer, "the controller is not ready", "controller", config.Name)
		}
		return answer
	}
}

// A need is some calls on a kind.
type need struct {
	kind        schema.GroupVersionKind
	subresource string
	verbs       []string
}

func checkAccess(ctx context.Context, mgr manager.Manager, job client.Object, namespace string, kinds []schema.GroupVersionKind) error {
	jobKind, err := apiutil.GVKForObject(job, mgr.GetScheme())
	if err != nil {
		return err
	}
	api, err := newAPI(mgr)
	if err != nil {
		return err
	}
	needs := []need{{kind: jobKind, verbs: []string{"list", "watch"}}, {kind: jobKind, subresource: "status", verbs: []string{"patch"}}}
	for _, kind := range kinds {
		needs = append(needs, need{kind: kind, verbs: []string{"get", "list", "watch", "create", "patch", "delete"}})
	}

	var lacking []string
	for _, need := range needs {
		mapping, err := mgr.GetRESTMapper().RESTMapping(need.kind.GroupKind(), need.kind.Version)
		if err != nil {
			return fmt.Errorf("looking for %s: %w", need.kind.Kind, err)
		}
		resource := mapping.Resource
		for _, verb := range need.verbs {
			review := &authorizationv1.SelfSubjectAccessReview{}
			review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
				Namespace: namespace, Verb: verb, Group: resource.Group, Resource: resource.Resource, Subresource: need.subresource,
			}
			if err := api.Create(ctx, review); err != nil {
				return fmt.Errorf("asking for the controller's permissions: %w", err)
			}
			if !review.Status.Allowed {
				lacking = append(lacking, verb+" "+path.Join(resource.GroupResource().String(), need.subresource))
			}
		}
	}
	if len(lacking) > 0 {
		return fmt.Errorf("the controller needs permission to %s", strings.Join(lacking, ", "))
	}
	return nil
}
