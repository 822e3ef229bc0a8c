//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/utils/ptr"
)

// moduleFolder is where Go keeps one of the modules that the schedulers are built from.
func moduleFolder(module string) (string, error) {
	pins, err := inRepository("internal/tools/schedulers")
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
	source, err := moduleFolder("volcano.sh/volcano")
	if err != nil {
		return err
	}
	return inOrder(
		applyCRDs(source+"/config/crd/volcano/bases"),
		l.daemon("volcano", "scheduler", "--kubeconfig="+l.state("admin.kubeconfig"), "--leader-elect=false", "--cache-dumper=false",
			"--scheduler-conf="+source+"/installer/helm/chart/volcano/config/volcano-scheduler.conf"),
		patiently(step("kubectl", "patch", "queues.scheduling.volcano.sh", "default", "--subresource=status", "--type=merge", "-p", `{"status":{"state":"Open"}}`)),
	)
}

// startKueue starts Kueue, for the jobs that have its queue's label.
func (l layout) startKueue() error {
	source, err := moduleFolder("sigs.k8s.io/kueue")
	if err != nil {
		return err
	}
	// Kueue reads its certificate from /etc, which the hub therefore gets a layer of its own over.
	const certs = "/etc/kueue/metrics/certs"
	return inOrder(
		applyCRDs(source+"/config/components/crd/bases"),
		step("kubectl", "create", "namespace", "kueue-system"),
		makeFolder("/run/etc/upper"),
		makeFolder("/run/etc/work"),
		mount("overlay", "/etc", "overlay", 0, "lowerdir=/etc,upperdir=/run/etc/upper,workdir=/run/etc/work"),
		makeFolder(certs),
		func() error {
			return errors.Join(os.Symlink(l.state("hub.crt"), certs+"/tls.crt"), os.Symlink(l.state("hub.key"), certs+"/tls.key"))
		},
		render("kueue.yaml", l.state("kueue.yaml"), map[string]string{"Certs": certs}),
		l.daemon("kueue", "kueue", "--config="+l.state("kueue.yaml"), "--feature-gates=VisibilityOnDemand=false"),
		func() error { return l.applyKueueWebhooks(source + "/config/components/webhook/manifests.yaml") },
	)
}

// applyKueueWebhooks registers those of Kueue's webhooks that its configuration serves, at
// the hub's address in place of a Service.
func (l layout) applyKueueWebhooks(manifests string) error {
	ca, caErr := os.ReadFile(l.state("ca.crt"))
	file, openErr := os.Open(manifests)
	if err := errors.Join(caErr, openErr); err != nil {
		return err
	}
	defer file.Close()
	decoder := yaml.NewYAMLToJSONDecoder(file)
	for {
		// A validating configuration has no field that a mutating one lacks.
		var config admissionv1.MutatingWebhookConfiguration
		if err := decoder.Decode(&config); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading %s: %w", manifests, err)
		}
		config.Webhooks = slices.DeleteFunc(config.Webhooks, func(hook admissionv1.MutatingWebhook) bool {
			return !ofKueueItself(hook) && !slices.Contains([]string{"pytorchjobs", "tfjobs", "mpijobs", "jobsets", "pods"}, hook.Rules[0].Resources[0])
		})
		for i := range config.Webhooks {
			hook := &config.Webhooks[i]
			hook.ClientConfig = admissionv1.WebhookClientConfig{URL: ptr.To("https://" + hubAddress + ":9443" + *hook.ClientConfig.Service.Path), CABundle: ca}
			if !ofKueueItself(*hook) {
				queued := metav1.LabelSelectorRequirement{Key: "kueue.x-k8s.io/queue-name", Operator: metav1.LabelSelectorOpExists}
				hook.ObjectSelector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{queued}}
			}
		}
		text, err := json.Marshal(config)
		if err != nil {
			return err
		}
		path := l.state(strings.ToLower(config.Kind) + ".json")
		if err := inOrder(writeFile(path, text), step("kubectl", "create", "-f", path)); err != nil {
			return err
		}
	}
}

func ofKueueItself(hook admissionv1.MutatingWebhook) bool {
	return hook.Rules[0].APIGroups[0] == "kueue.x-k8s.io"
}
