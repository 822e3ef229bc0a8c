package ownpods

import (
	"cmp"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
)

// Keys are your names for what a [Runner] keeps. All are needed, and none may change while there are jobs.
type Keys struct {
	// Job, Role, Index and Attempt are labels of each pod. Job has the job's name. A pod without Attempt is of the first.
	Job, Role, Index, Attempt string
	// State is the job's annotation that holds the lifecycle's state.
	State string
}

// KeysIn returns the keys job, role, index, attempt and lifecycle, under a domain such as "example.com".
func KeysIn(domain string) Keys {
	return Keys{Job: domain + "/job", Role: domain + "/role", Index: domain + "/index", Attempt: domain + "/attempt", State: domain + "/lifecycle"}
}

func (k Keys) check(job metav1.Object) error {
	all := sets.New(k.Job, k.Role, k.Index, k.Attempt, k.State)
	for key := range all {
		if len(all) < 5 || len(validation.IsQualifiedName(key)) > 0 {
			return fmt.Errorf("the runner's Keys are %+v, and must be five different keys such as example.com/role", k)
		}
	}
	if problems := validation.IsValidLabelValue(job.GetName()); len(problems) > 0 {
		return fmt.Errorf("the job's name goes in the label %s, and so %s", k.Job, problems[0])
	}
	return nil
}

func (k Keys) labelsOf(member lifecycle.Member) labels.Set {
	return labels.Set{k.Role: member.Role, k.Index: strconv.Itoa(int(member.Index)), k.Attempt: strconv.Itoa(int(member.Attempt))}
}

func (k Keys) replicaOf(pod *corev1.Pod, mainContainer string) lifecycle.Replica {
	index, indexErr := strconv.ParseUint(pod.Labels[k.Index], 10, 31)
	attempt, attemptErr := strconv.ParseUint(cmp.Or(pod.Labels[k.Attempt], "0"), 10, 31)
	replica := lifecycle.Replica{ID: pod.Name, Index: int32(index), Attempt: int32(attempt), Reading: pods.Read(pod, mainContainer)}
	if indexErr == nil {
		replica.Role = pod.Labels[k.Role]
	}
	replica.Damaged = attemptErr != nil || replica.Role == ""
	return replica
}
