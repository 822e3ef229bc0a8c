package mpi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/internal/framework"
	"github.com/jobkit/jobkit/jobs"
)

var (
	specPath  = field.NewPath("spec")
	specsPath = specPath.Child("mpiReplicaSpecs")
)

// Job describes the spec to package jobs, which leaves its Owner and Status to fill in.
// The launcher's exit decides the job.
func (s *Spec) Job(opts Options) jobs.Job {
	spec := s.withDefaults(opts)
	launcher := jobs.Role{Name: Launcher, RestartPolicy: jobs.RestartNever, Leader: true, Unindexed: true}
	if opts.V2beta1 {
		launcher.RestartPolicy = jobs.RestartOnFailure
	}
	job := jobs.Job{Plugins: []jobs.Plugin{plugin{spec: spec, opts: opts}}}
	var roleErrs, policyErrs field.ErrorList
	job.Roles, roleErrs = jobs.Roles(specsPath, spec.ReplicaSpecs, launcher, jobs.Role{Name: Worker, RestartPolicy: jobs.RestartNever, Coupled: true, MayHaveSpares: true})
	job.Policy, policyErrs = framework.MergeOlderPolicy(spec.RunPolicy, jobs.RunPolicy{CleanPodPolicy: spec.CleanPodPolicy})
	for i := range job.Roles {
		role := &job.Roles[i]
		if role.MainContainer = "mpi"; hasContainer(*role, spec.MainContainer) {
			role.MainContainer = spec.MainContainer
		}
	}
	job.Errors = slices.Concat(roleErrs, policyErrs, spec.validate(job))

	// Only Open MPI's workers call the launcher back by its IP address.
	job.NoDNS = spec.Transport == Exec && !spec.Implementation.hydra() && job.Policy.Subdomain == "" && !job.Policy.ServicePerReplica
	if len(job.Policy.SuccessRules) == 0 {
		job.Policy.SuccessRules = []jobs.SuccessRule{{Roles: []string{Launcher}}}
	}
	if spec.LauncherCreationPolicy == WaitForWorkersReady && job.Role(Worker).Name != "" {
		job.Policy.StartOrder = append(slices.Clip(job.Policy.StartOrder), jobs.Dependency{Role: Launcher, After: Worker})
	}
	if opts.MPIOperatorLabels || opts.LikeMPIOperator {
		job = spec.withMPIOperatorLabels(job)
	}
	if opts.LikeMPIOperator {
		job = spec.likeMPIOperator(job)
	}
	if opts.V2beta1 {
		job.Policy = withLauncherRetries(job)
		job.Plugins = append(job.Plugins, jobs.PluginFunc(s.warnOfUncountedWorkers))
	}
	return job
}

func (s *Spec) withDefaults(opts Options) *Spec {
	spec := *s
	if opts.V2beta1 {
		spec.Transport = cmp.Or(spec.Transport, SSH)
		spec.LauncherCreationPolicy = cmp.Or(spec.LauncherCreationPolicy, AtStartup)
		spec.ReplicaSpecs = make(map[string]jobs.ReplicaSpec, len(s.ReplicaSpecs))
		for name, replicas := range s.ReplicaSpecs {
			if strings.EqualFold(name, Worker) && replicas.Replicas == nil {
				replicas.Replicas = ptr.To[int32](0)
			}
			spec.ReplicaSpecs[name] = replicas
		}
	}
	spec.Transport = cmp.Or(spec.Transport, Exec)
	if spec.Transport == Exec && spec.SSHAuthMountPath == rootSSH {
		// Any write through v2beta1, such as Kueue's, gives a job that version's defaults. This one shows that.
		spec.SSHAuthMountPath = ""
		if !opts.V2beta1 {
			spec.LauncherCreationPolicy = ""
		}
	}
	spec.LauncherCreationPolicy = cmp.Or(spec.LauncherCreationPolicy, WaitForWorkersReady)
	spec.Implementation = cmp.Or(spec.Implementation, OpenMPI)
	spec.SlotsPerWorker = cmp.Or(spec.SlotsPerWorker, ptr.To[int32](1))
	if spec.Transport == SSH {
		spec.SSHAuthMountPath = cmp.Or(spec.SSHAuthMountPath, rootSSH)
	}
	return &spec
}

func (s *Spec) validate(job jobs.Job) field.ErrorList {
	errs := slices.Concat(
		check.OneOf(specPath.Child("mpiImplementation"), s.Implementation, OpenMPI, MPICH, Intel),
		check.OneOf(specPath.Child("transport"), s.Transport, Exec, SSH),
		check.OneOf(specPath.Child("launcherCreationPolicy"), s.LauncherCreationPolicy, WaitForWorkersReady, AtStartup),
		check.AtLeast(specPath.Child("slotsPerWorker"), s.SlotsPerWorker, 1),
	)
	if launcher := job.Role(Launcher); launcher.Replicas != 1 {
		errs = append(errs, field.Invalid(cmp.Or(launcher.Path, specsPath.Key(Launcher)).Child("replicas"), launcher.Replicas, "a job needs exactly one launcher"))
	}
	ranks := job.Role(Worker)
	if ranks.Replicas == 0 {
		ranks = job.Role(Launcher)
	}
	if s.MainContainer != "" && ranks.Name != "" && !hasContainer(ranks, s.MainContainer) {
		errs = append(errs, field.Invalid(specPath.Child("mainContainer"), s.MainContainer, fmt.Sprintf("must name a container of %s", ranks.Path)))
	}
	switch folder, path := s.SSHAuthMountPath, specPath.Child("sshAuthMountPath"); {
	case folder != "" && s.Transport == Exec:
		errs = append(errs, field.Forbidden(path, "has no use without ssh: remove it, or set spec.transport to SSH"))
	case folder != "" && !safeFolder(folder):
		errs = append(errs, field.Invalid(path, folder, folderRule))
	}
	return errs
}

func hasContainer(role jobs.Role, name string) bool {
	return name != "" && slices.ContainsFunc(role.Template.Spec.Containers, func(c corev1.Container) bool { return c.Name == name })
}
