//go:build linux

package main

// moduleFolder is where Go keeps a module that one of the folders in internal/tools pins.
func moduleFolder(tools, module string) (string, error) {
	pins, err := inRepository("internal/tools/" + tools)
	if err != nil {
		return "", err
	}
	return output("go", "list", "-C", pins, "-m", "-f", "{{.Dir}}", module)
}

func applyCRDs(folder string) func() error {
	return func() error {
		return inOrder(step("kubectl", "apply", "--server-side", "-f", folder), patiently(step("kubectl", "wait", "--for=condition=Established", "-f", folder)))
	}
}

// startVolcano starts Volcano's scheduler, configured as its chart has it. Its controller
// manager does not run, so whoever makes a queue must set its status.state to Open.
func (l layout) startVolcano() error {
	source, err := moduleFolder("schedulers", "volcano.sh/volcano")
	if err != nil {
		return err
	}
	return inOrder(
		applyCRDs(source+"/config/crd/volcano/bases"),
		l.daemon("volcano", "volcano-scheduler", "--kubeconfig="+l.state("admin.kubeconfig"), "--leader-elect=false", "--cache-dumper=false",
			"--scheduler-conf="+source+"/installer/helm/chart/volcano/config/volcano-scheduler.conf"),
		patiently(step("kubectl", "patch", "queues.scheduling.volcano.sh", "default", "--subresource=status", "--type=merge", "-p", `{"status":{"state":"Open"}}`)),
	)
}

// startSchedulerPlugins starts scheduler-plugins' scheduler, under the name that its chart gives it.
func (l layout) startSchedulerPlugins() error {
	source, err := moduleFolder("schedulers", "sigs.k8s.io/scheduler-plugins")
	if err != nil {
		return err
	}
	return inOrder(
		applyCRDs(source+"/config/crd/bases/scheduling.x-k8s.io_podgroups.yaml"),
		render("coscheduling.yaml", l.state("coscheduling.yaml"), map[string]string{"Kubeconfig": l.state("admin.kubeconfig")}),
		l.daemon("scheduler-plugins", "plugins-scheduler", "--config="+l.state("coscheduling.yaml"), "--secure-port=0"),
	)
}
