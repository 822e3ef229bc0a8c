//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"time"
)

// featureGates lets containers have restart policies of their own, as later versions do by default.
const featureGates = "--feature-gates=ContainerRestartRules=true"

// runHub starts the control plane, the nodes and the operator, and then runs the command.
func (l layout) runHub(command []string) error {
	began := time.Now()
	schedulers := command[0] == "-schedulers"
	if schedulers {
		command = command[1:]
	}
	if len(command) == 0 {
		return errors.New("name a command to run in the cluster")
	}
	steps := []func() error{l.setEnvironment, makeHubNetwork, l.writeCredentials, l.startControlPlane, l.deployOperator}
	if schedulers {
		steps = append(steps, l.startVolcano, l.startSchedulerPlugins, l.startTrainer, l.startKueue)
	}
	if err := inOrder(append(steps, awaitPods)...); err != nil {
		return fmt.Errorf("%w\nthe logs are in %s", err, l.logs(""))
	}
	version := "v1"
	if unified() {
		version = "v2"
	}
	fmt.Fprintf(os.Stderr, "cluster: ready after %s, on cgroup %s, with the images busybox:dev and trainer:dev. The logs are in %s.\n",
		time.Since(began).Round(time.Second), version, l.logs(""))

	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C is for the command
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}

func (l layout) setEnvironment() error {
	err := errors.Join(
		os.Setenv("PATH", l.searchPath()),
		os.Setenv("KUBECONFIG", l.state("admin.kubeconfig")),
		os.Setenv("KUBECACHEDIR", l.state("kubectl")),
	)
	// No proxy can be reached from here.
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		err = errors.Join(err, os.Unsetenv(name))
	}
	return err
}

func (l layout) startControlPlane() error {
	file := func(flag, name string) string { return "--" + flag + "=" + l.state(name) }
	steps := []func() error{
		l.daemon("etcd", "etcd", "--data-dir=/run/etcd", "--unsafe-no-fsync", "--log-level=warn"),
		l.daemon("kube-apiserver", "kube-apiserver", featureGates,
			"--etcd-servers=http://127.0.0.1:2379", "--secure-port=443", "--advertise-address="+hubAddress, "--service-cluster-ip-range="+serviceRange,
			"--authorization-mode=Node,RBAC", "--enable-admission-plugins=NodeRestriction,OwnerReferencesPermissionEnforcement",
			file("tls-cert-file", "hub.crt"), file("tls-private-key-file", "hub.key"), file("client-ca-file", "ca.crt"),
			"--service-account-issuer=https://kubernetes.default.svc",
			file("service-account-key-file", "tokens.key"), file("service-account-signing-key-file", "tokens.key"),
			"--kubelet-preferred-address-types=InternalIP", file("kubelet-certificate-authority", "ca.crt"),
			file("kubelet-client-certificate", "admin.crt"), file("kubelet-client-key", "admin.key")),
	}
	for _, n := range nodes {
		steps = append(steps, func() error { return l.boot(n) })
	}
	return inOrder(append(steps,
		patiently(step("kubectl", "get", "--raw=/readyz")),
		l.daemon("kube-controller-manager", "kube-controller-manager", featureGates,
			file("kubeconfig", "manager.kubeconfig"), "--use-service-account-credentials", "--leader-elect=false", "--secure-port=0",
			file("service-account-private-key-file", "tokens.key"), file("root-ca-file", "ca.crt"),
			// Without this it makes a folder in the machine's /usr.
			"--flex-volume-plugin-dir=/run/flex"),
		l.daemon("kube-scheduler", "kube-scheduler", file("kubeconfig", "scheduler.kubeconfig"), "--leader-elect=false", "--secure-port=0"),
		render("Corefile", l.state("Corefile"), map[string]string{"State": l.state(), "Address": hubAddress}),
		l.daemon("coredns", "coredns", "-conf", l.state("Corefile")),
	)...)
}

// deployOperator applies the example operator's own manifests. It keeps the operator off
// the node whose power the tests cut.
func (l layout) deployOperator() error {
	config, err := inRepository("examples/operator/config")
	if err != nil {
		return err
	}
	return inOrder(
		step("kubectl", "apply", "-k", config),
		step("kubectl", "-n", "jobkit", "patch", "deployment", "jobkit-operator", "-p",
			`{"spec":{"template":{"spec":{"nodeSelector":{"kubernetes.io/hostname":"n1"}}}}}`),
	)
}

// awaitPods waits until pods can be made, and the operator's runs.
func awaitPods() error {
	steps := []func() error{patiently(step("kubectl", "get", "serviceaccount", "default"))}
	for _, n := range nodes {
		steps = append(steps, patiently(step("kubectl", "wait", "--for=condition=Ready", "node/"+n.name())))
	}
	return inOrder(append(steps, step("kubectl", "-n", "jobkit", "rollout", "status", "--timeout=3m", "deployment/jobkit-operator"))...)
}
