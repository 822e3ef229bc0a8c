package mpi

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/jobs/pods"
)

// Launch says how a launcher finds and reaches its hosts.
type Launch struct {
	// Hostfile is the path of the hostfile.
	Hostfile string
	// Hosts is the most hosts that it will list.
	Hosts int32
	// Agent is the path of an [ExecAgent] script. If it is empty, ssh is used.
	Agent string
	// SSHArgs are ssh's options, separated by spaces.
	SSHArgs string
	// ShortNames says that no host name has more than 49 characters before its first digit.
	// Longer ones crash Open MPI 4.1, and the remedy for that aborts Open MPI 3.1 and 4.0.
	ShortNames bool
	// OwnBinding says that the command maps or binds ranks to cores, which a default would cancel.
	OwnBinding bool
}

// LauncherEnv is a launcher's variables, for all four implementations at once. An
// MPI that finds none of its own runs every rank on the launcher and reports
// success. With these, one that the hostfile is not meant for fails instead.
// [Setup.WireLauncher] adds them, together with the files that they name.
func LauncherEnv(launch Launch) []corev1.EnvVar {
	var env []corev1.EnvVar
	set := func(value string, names ...string) {
		for _, name := range names {
			env = append(env, pods.Env(name, value))
		}
	}
	set(launch.Hostfile, "OMPI_MCA_orte_default_hostfile", "PRTE_MCA_prte_default_hostfile", "HYDRA_HOST_FILE", "I_MPI_HYDRA_HOST_FILE")
	if launch.Agent != "" {
		set(launch.Agent, "OMPI_MCA_plm_rsh_agent", "PRTE_MCA_plm_ssh_agent", "HYDRA_LAUNCHER_EXEC", "I_MPI_HYDRA_BOOTSTRAP_EXEC")
		set("rsh", "HYDRA_LAUNCHER", "I_MPI_HYDRA_BOOTSTRAP")
	} else {
		set("true", "OMPI_MCA_orte_keep_fqdn_hostnames")
		if launch.SSHArgs != "" {
			set(launch.SSHArgs, "OMPI_MCA_plm_rsh_args", "PRTE_MCA_plm_ssh_args", "HYDRA_LAUNCHER_EXTRA_ARGS", "I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS")
		}
	}

	// In large jobs workers would start other workers, which they have no means to do.
	set("1", "OMPI_MCA_plm_rsh_no_tree_spawn", "PRTE_MCA_plm_ssh_no_tree_spawn")
	set("0", "I_MPI_HYDRA_BRANCH_COUNT")
	// Open MPI 5 then hangs once it has this many connections open.
	set(strconv.Itoa(max(1024, int(launch.Hosts))), "PRTE_MCA_plm_ssh_num_concurrent")
	// Open MPI 4 overruns a buffer when it compresses long host names.
	if !launch.ShortNames {
		set("naive", "OMPI_MCA_regx")
	}
	// Open MPI 5 refuses to bind more ranks than there are cores.
	if !launch.OwnBinding {
		set("none", "PRTE_MCA_hwloc_default_binding_policy")
	}
	set("1", "OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM")
	return env
}
