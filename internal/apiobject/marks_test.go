package apiobject_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/apiobject"
)

func TestWhoMayUseAndOwnAnObject(t *testing.T) {
	selector := map[string]string{"job": "j"}
	madeFor := func(uid string) map[string]string { return map[string]string{apiobject.MadeFor: uid} }
	for name, c := range map[string]struct {
		kind           string
		meta           metav1.ObjectMeta
		usable, mayOwn bool
	}{
		"a claim that this job made":           {"PersistentVolumeClaim", metav1.ObjectMeta{Annotations: madeFor("ours")}, true, true},
		"a claim that another job made":        {"PersistentVolumeClaim", metav1.ObjectMeta{Annotations: madeFor("theirs")}, false, false},
		"a claim that has only the labels":     {"PersistentVolumeClaim", metav1.ObjectMeta{Labels: selector}, true, false},
		"a ConfigMap that has only the labels": {"ConfigMap", metav1.ObjectMeta{Labels: selector}, true, true},
	} {
		if usable, mayOwn := apiobject.Usable(&c.meta, selector, "ours"), apiobject.MayOwn(&c.meta, c.kind, "ours"); usable != c.usable || mayOwn != c.mayOwn {
			t.Errorf("%s: it may be used: %t, and owned: %t", name, usable, mayOwn)
		}
	}
}

func TestRestoringMarksKeepsOtherOwners(t *testing.T) {
	meta := &metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{UID: "ours"}, {UID: "theirs"}}}
	apiobject.RestoreMarks(meta, nil, metav1.OwnerReference{UID: "ours", Controller: ptr.To(true)})
	if owners := meta.OwnerReferences; len(owners) != 2 || owners[0].UID != "theirs" || owners[1].Controller == nil {
		t.Errorf("got %v", owners)
	}
}
