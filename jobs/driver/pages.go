package driver

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"

	"github.com/jobkit/jobkit/jobs"
)

// inPages has an informer get its list a page at a time, and trims each page as it comes. Left
// alone, an informer holds every object whole before it trims the first.
func inPages(list cache.ListWithContextFunc, trim func(jobs.Object) jobs.Object) cache.ListWithContextFunc {
	return func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		if options.ResourceVersion == "0" {
			options.ResourceVersion = "" // at that version, the API server ignores the limit
		}
		page, err := list(ctx, options)
		if err != nil {
			return nil, err
		}
		position := page.(metav1.ListInterface)
		trimmed := &internalversion.List{ListMeta: metav1.ListMeta{ResourceVersion: position.GetResourceVersion(), Continue: position.GetContinue()}}
		err = meta.EachListItemWithAlloc(page, func(item runtime.Object) error {
			trimmed.Items = append(trimmed.Items, trim(item.(jobs.Object)))
			return nil
		})
		return trimmed, err
	}
}
