package mpi_test

import (
	"reflect"
	"testing"

	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/mpi"
)

func TestAReplacementKeepsItsPeersTransportAndPort(t *testing.T) {
	describe := func(transport mpi.Transport, folder string) jobs.Job {
		roles := Specs{"Launcher": Replicas(1, jobs.RestartExitCode), "Worker": Replicas(2, jobs.RestartExitCode)}
		return (&mpi.Spec{Transport: transport, SSHAuthMountPath: folder, ReplicaSpecs: roles}).Job(mpi.Options{})
	}
	for name, edit := range map[string][2]jobs.Job{
		"ssh to exec":      {describe(mpi.SSH, ""), describe(mpi.Exec, "")},
		"root to non-root": {describe(mpi.SSH, ""), describe(mpi.SSH, "/home/user/.ssh")},
		"exec to ssh":      {describe(mpi.Exec, ""), describe(mpi.SSH, "")},
	} {
		for _, child := range []string{"launcher", "worker-1"} {
			run := Play(t, edit[0])
			before := run.Pod(child).Spec.Containers
			if err := run.Do(Redescribe(edit[1]), Exit(child, 137), Start(), WantAttempt(child, 1)); err != nil || !reflect.DeepEqual(run.Pod(child).Spec.Containers, before) {
				t.Errorf("%s: %v: %s has %+v, and had %+v", name, err, child, run.Pod(child).Spec.Containers, before)
			}
		}
	}
}
