package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// mostLogs is how many of a batch Job's pods are searched for a traceback.
const mostLogs = 32

// evidence quotes the log that shows an incident, or says why it cannot.
func (p plugin) evidence(ctx context.Context, j job, incident status.Incident) string {
	if incident.Outcome != string(pods.Failure) {
		return ""
	}
	child := cmp.Or(incident.ReportedBy, incident.Replica)
	client, err := p.pods(j)
	var candidates []corev1.Pod
	if err == nil {
		candidates, err = podsOf(ctx, client, child)
	}
	if err != nil {
		return fmt.Sprintf("The log of %s cannot be read: %v", child, err)
	}
	// A pod that is younger than the incident has replaced the one that had it.
	candidates = slices.DeleteFunc(candidates, func(pod corev1.Pod) bool { return pod.CreationTimestamp.After(incident.Time.Time) })
	if len(candidates) == 0 {
		return fmt.Sprintf("The log of %s has gone with its pod. A job that restarts in place keeps its logs.", child)
	}

	var best excerpt
	var from string
	for _, pod := range candidates[:min(len(candidates), mostLogs)] {
		options := corev1.PodLogOptions{Container: containerOf(&pod), SinceTime: &metav1.Time{Time: incident.Time.Add(-time.Minute)}}
		found, err := read(ctx, client, pod.Name, options, incident)
		if err != nil {
			return fmt.Sprintf("The log of %s cannot be read: %v", pod.Name, err)
		}
		if from == "" || found.fit > best.fit {
			best = found
			from = pod.Name
		}
	}
	return best.quoted(from)
}

// lastCrash quotes the log of the likeliest first cause among the containers that the kubelet has restarted.
func (p plugin) lastCrash(ctx context.Context, j job) string {
	client, err := p.pods(j)
	if err != nil {
		return fmt.Sprint("The pods cannot be read: ", err)
	}
	var crashes []policy.Incident
	byName := map[string]*corev1.Pod{}
	for _, role := range j.status.ReplicaStatuses {
		if role.Selector == "" {
			continue
		}
		list, err := client.List(ctx, metav1.ListOptions{LabelSelector: role.Selector})
		if err != nil {
			return fmt.Sprint("The pods cannot be read: ", err)
		}
		for _, pod := range list.Items {
			if crash, crashed := pods.LastCrash(&pod); crashed {
				crashes = append(crashes, policy.Incident{Name: pod.Name, Result: crash})
				byName[pod.Name] = &pod
			}
		}
	}
	if len(crashes) == 0 {
		return ""
	}
	slices.SortFunc(crashes, func(a, b policy.Incident) int { return cmp.Compare(a.Name, b.Name) })
	first := policy.Blame(crashes)[0]
	options := corev1.PodLogOptions{Container: first.Result.Exits[0].Container}
	options.Previous = slices.ContainsFunc(byName[first.Name].Status.ContainerStatuses, func(s corev1.ContainerStatus) bool {
		return s.Name == options.Container && s.State.Running != nil
	})
	found, err := read(ctx, client, first.Name, options, status.Incident{Rank: first.Result.Rank, Exception: first.Result.Exception})
	if err != nil {
		return fmt.Sprintf("The log of %s cannot be read: %v", first.Name, err)
	}
	return found.quoted(first.Name)
}

func (p plugin) pods(j job) (typedcorev1.PodInterface, error) {
	config, err := p.cluster.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	client, err := typedcorev1.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return client.Pods(j.GetNamespace()), nil
}

// podsOf returns the pod of a child's name, or else the pods of the batch Job of that name, with the failed ones first.
func podsOf(ctx context.Context, client typedcorev1.PodInterface, child string) ([]corev1.Pod, error) {
	pod, err := client.Get(ctx, child, metav1.GetOptions{})
	if err == nil {
		return []corev1.Pod{*pod}, nil
	}
	if !apierrors.IsNotFound(err) {
		return nil, err
	}
	list, err := client.List(ctx, metav1.ListOptions{LabelSelector: batchv1.JobNameLabel + "=" + child})
	if err != nil {
		return nil, err
	}
	order := map[corev1.PodPhase]int{corev1.PodFailed: -1}
	slices.SortStableFunc(list.Items, func(a, b corev1.Pod) int { return order[a.Status.Phase] - order[b.Status.Phase] })
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodPending }), nil
}

// containerOf picks the container that runs under the supervisor, or else the first that has failed, or else the first.
func containerOf(pod *corev1.Pod) string {
	for _, s := range pod.Status.InitContainerStatuses {
		if exit := s.State.Terminated; exit != nil && exit.ExitCode != 0 && len(pod.Status.ContainerStatuses) > 0 && pod.Status.ContainerStatuses[0].State.Waiting != nil {
			return s.Name
		}
	}
	for _, container := range pod.Spec.Containers {
		if slices.ContainsFunc(container.Env, func(v corev1.EnvVar) bool { return v.Name == "JOB_PROGRESS_FILE" }) {
			return container.Name
		}
	}
	for _, s := range pod.Status.ContainerStatuses {
		if exit := s.State.Terminated; exit != nil && exit.ExitCode != 0 {
			return s.Name
		}
	}
	return pod.Spec.Containers[0].Name
}

func read(ctx context.Context, client typedcorev1.PodInterface, pod string, options corev1.PodLogOptions, incident status.Incident) (excerpt, error) {
	options.Timestamps = true
	log, err := client.GetLogs(pod, &options).Stream(ctx)
	if err != nil {
		return excerpt{}, err
	}
	defer log.Close()
	return search(log, incident)
}
