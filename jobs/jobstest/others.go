package jobstest

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/jobs"
)

// Put adds objects that the job does not own to the cluster, or replaces those of their names.
// One with no namespace gets the job's, and one with no kind that of its Go type.
// A ResourceQuota binds the cluster's queue, and refuses no pod.
func Put(others ...jobs.Object) Step {
	return func(run *Run) error {
		for _, other := range others {
			if other == nil || other.GetName() == "" {
				return errors.New("each object that is put needs a name")
			}
			run.cluster.putOther(run.job.Owner.Namespace, other)
		}
		run.cluster.othersChanged()
		return nil
	}
}

// Delete removes an object that is no child, such as Delete("PersistentVolumeClaim", "data-j").
func Delete(kind, name string) Step {
	return func(run *Run) error {
		c := run.cluster
		r := c.findOther(run.job.Owner.Namespace, kind, name)
		if r == nil || r.pod != nil {
			return fmt.Errorf("there is no %s %s that is not a child", kind, name)
		}
		c.noteObject(run, "somebody deleted", r)
		c.remove(r)
		c.othersChanged()
		return nil
	}
}

// Taint gives the node of a child that has started a taint. For a condition, [Put] the node.
func Taint(child, key string) Step {
	return onChild(child, "tainted with "+key+" the node of", func(c *Cluster, r *record) {
		node := cmp.Or(c.node(r.node).DeepCopy(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: r.node}})
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule})
		if r.node != "" {
			c.putOther(r.object.GetNamespace(), node)
			c.othersChanged()
		}
	})
}

// Annotate sets an annotation of a child, as its program might to report on itself.
func Annotate(child, key, value string) Step {
	return onChild(child, key+"="+value+" on", func(c *Cluster, r *record) {
		object := shallowCopy(r.object)
		object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{key: value}))
		c.put(r, object)
	})
}

// kindOf is an object's own kind, or else the name of its Go type.
func kindOf(object jobs.Object) schema.GroupVersionKind {
	if kind := object.GetObjectKind().GroupVersionKind(); kind.Kind != "" {
		return kind
	}
	return schema.GroupVersionKind{Version: "v1", Kind: reflect.TypeOf(object).Elem().Name()}
}

func (c *Cluster) putOther(namespace string, other jobs.Object) {
	object := other.DeepCopyObject().(jobs.Object)
	object.GetObjectKind().SetGroupVersionKind(kindOf(object))
	object.SetNamespace(cmp.Or(object.GetNamespace(), namespace))
	r := c.findOther(object.GetNamespace(), kindOf(object).Kind, object.GetName())
	if r != nil {
		c.remove(r)
	}
	object.SetUID(c.newUID())
	r = &record{}
	for _, run := range c.runs {
		if !run.gone && run.job.Owner.Namespace == object.GetNamespace() && apiobject.HasLabels(object, run.selector) {
			r.run = run
		}
	}
	c.put(r, object)
	c.noteObject(nil, "put", r)
}

// findOther goes by a kind's name alone, which is all that a Go type tells. An empty
// namespace matches any, as for a kind that has none.
func (c *Cluster) findOther(namespace, kind, name string) *record {
	for k, r := range c.objects {
		if k.Name == name && k.Kind.Kind == kind && (namespace == "" || k.namespace == namespace) {
			return r
		}
	}
	return nil
}

// node is one that has been put, or else one of the options', or nil.
func (c *Cluster) node(name string) *corev1.Node {
	if r := c.findOther("", "Node", name); r != nil {
		node, _ := r.object.(*corev1.Node)
		return node
	}
	if i := slices.IndexFunc(c.opts.Nodes, func(node *corev1.Node) bool { return node.Name == name }); i >= 0 {
		return c.opts.Nodes[i]
	}
	return nil
}

func (c *Cluster) getOther(key types.NamespacedName, into jobs.Object) error {
	kind := kindOf(into)
	r := c.findOther(key.Namespace, kind.Kind, key.Name)
	if r == nil {
		return notFound(jobs.Ref{Kind: kind, Name: key.Name})
	}
	return apiobject.CopyInto(into, r.object)
}

// othersChanged gives each job a pass, as its watches would.
func (c *Cluster) othersChanged() {
	c.queueDue = c.opts.Queue != nil
	for _, run := range c.runs {
		run.due = true
		if run.binding != nil && !run.gone {
			run.publish(run.described(*run.version))
		}
	}
}

// inheritRetained gives a new job the retained objects of an earlier one of its name.
func (c *Cluster) inheritRetained(run *Run) {
	for _, r := range c.objects {
		unowned := r.run == nil || r.run.gone
		if unowned && r.object.GetNamespace() == run.job.Owner.Namespace && apiobject.Adoptable(r.object, run.selector) {
			r.run = run
			run.records[keyOf(r.object).Ref] = r
		}
	}
}
