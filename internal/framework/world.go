package framework

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
)

// A Pod is the wiring of one rank.
type Pod struct {
	// Framework and MainContainer are for errors and for the port. An empty name is the first container's.
	Framework, MainContainer string
	// Host is where rank 0 listens.
	Host string
	// Port and PortName are what the main container declares. A peer's value of PortVariable goes before Port.
	Port                   int32
	PortName, PortVariable string
	// Size is the number of pods, and Rank this one's.
	Size, Rank int32
	// Env goes in every container.
	Env []corev1.EnvVar
	// Peer is the main container of a pod that runs, or nil. The pod gets its values of Shared, and
	// if it has a place in a world of its size, of Sized. The first of Sized is that size.
	Peer          *corev1.Container
	Shared, Sized []string
}

// Wire gives a pod's spec its variables and its port, and keeps whatever it has already.
func (p Pod) Wire(spec *corev1.PodSpec) error {
	main, err := podspec.Container(spec, p.MainContainer)
	if err = cmp.Or(err, p.check()); err != nil {
		return fmt.Errorf("wiring a pod for %s: %w", p.Framework, err)
	}
	shared := p.Shared
	if p.Peer != nil {
		if size, err := strconv.Atoi(podspec.EnvValue(p.Peer, p.Sized[0])); err == nil && int(p.Rank) < size {
			shared = slices.Concat(shared, p.Sized)
		}
		if port, err := strconv.ParseUint(podspec.EnvValue(p.Peer, p.PortVariable), 10, 16); err == nil && port > 0 {
			p.Port = int32(port)
		}
	}
	for container := range podspec.AllContainers(spec) {
		own := podspec.EnvNames(container)
		pods.AddEnv(container, p.Env...)
		pods.CopyEnv(container, p.Peer, slices.DeleteFunc(slices.Clone(shared), func(name string) bool { return slices.Contains(own, name) })...)
	}
	pods.AddPort(main, p.PortName, p.Port)
	return nil
}

func (p Pod) check() error {
	switch {
	case p.Host == "" || strings.Count(p.Host, ":") == 1:
		return fmt.Errorf("the World needs the address of rank 0, with no port, not %q", p.Host)
	case len(validation.IsValidPortNum(int(p.Port))) > 0:
		return fmt.Errorf("the World's port must be between 1 and 65535, not %d", p.Port)
	case p.Rank < 0 || p.Rank >= p.Size:
		return fmt.Errorf("the rank must be at least 0 and below the %d pods, not %d", p.Size, p.Rank)
	}
	for _, variable := range p.Env {
		if room := limits.EnvValue(variable.Name); len(variable.Value) > room {
			return fmt.Errorf("%s would take %d bytes and Linux allows %d: use fewer pods, or shorter names", variable.Name, len(variable.Value), room)
		}
	}
	return nil
}

// Number is a variable that holds a number.
func Number(name string, value int32) corev1.EnvVar { return pods.Env(name, strconv.Itoa(int(value))) }

// Unbuffered has Python's output reach the log at once.
func Unbuffered() corev1.EnvVar { return pods.Env("PYTHONUNBUFFERED", "1") }

// RankOf is a replica's place among its role's members, which a scale-down may have left gaps between.
func RankOf(role jobs.Role, index int32) int32 {
	if position := slices.Index(role.Indexes, index); position >= 0 {
		return int32(position)
	}
	return index
}

// ResizeWarnings tells of pods whose variable holds another size than the job now has.
func ResizeWarnings(t jobs.Topology, variable string, size int32, roles ...jobs.Role) []string {
	mainOf := map[string]string{}
	for _, role := range roles {
		if main := role.Main(); podspec.FindEnv(&main, variable) == nil {
			mainOf[role.Name] = main.Name
		}
	}
	want := strconv.Itoa(int(size))
	for i := range t.Children {
		child := &t.Children[i]
		name, wired := mainOf[child.Role]
		pod, isPod := child.Object.(*corev1.Pod)
		if !wired || !isPod || !child.Active {
			continue
		}
		if got := podspec.EnvValue(pods.Main(&pod.Spec, name), variable); got != "" && got != want {
			return []string{"the job was resized, so its older pods expect another world size: suspend and resume it"}
		}
	}
	return nil
}

// NeedsRole is the error of a plugin that has been given a job without a role that it wires.
func NeedsRole(framework, role string) error {
	return fmt.Errorf("%s needs a role named %s: name yours so with jobs.ForRoles", framework, role)
}

// FixedRankErrors refuses a template that sets a variable which must follow a pod's rank, in a role with spares.
// One that refers to another variable follows that.
func FixedRankErrors(role jobs.Role, names ...string) field.ErrorList {
	var errs field.ErrorList
	main := role.Main()
	for _, name := range names {
		if variable := podspec.FindEnv(&main, name); role.Spares > 0 && variable != nil && !strings.Contains(variable.Value, "$(") {
			errs = append(errs, field.Forbidden(role.TemplateField(), "sets "+name+", which must change when a spare takes a rank: remove that variable"))
		}
	}
	return errs
}
