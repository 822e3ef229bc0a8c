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
)

// startTrainer starts Kubeflow Trainer's controller. The operator is the JobSet controller beneath it.
func (l layout) startTrainer() error {
	source, err := moduleFolder("controllers", "github.com/kubeflow/trainer/v2")
	if err != nil {
		return err
	}
	return inOrder(
		step("kubectl", "apply", "--server-side", "-k", source+"/manifests/base/crds"),
		patiently(step("kubectl", "wait", "--for=condition=Established", "crd", "--all")),
		// Trainer looks for its certificate under the temporary folder.
		l.linkCertificate(l.state("trainer", "k8s-webhook-server", "serving-certs")),
		render("trainer.yaml", l.state("trainer.yaml"), nil),
		l.daemon("trainer", "env", "TMPDIR="+l.state("trainer"), "trainer-controller-manager", "--config="+l.state("trainer.yaml")),
		func() error {
			every := func(*admissionv1.MutatingWebhook) bool { return true }
			return l.applyWebhooks("trainer", source+"/manifests/base/webhook/manifests.yaml", 9444, every)
		},
	)
}

// startKueue starts Kueue, for the jobs that have its queue's label.
func (l layout) startKueue() error {
	source, err := moduleFolder("controllers", "sigs.k8s.io/kueue")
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
		l.linkCertificate(certs),
		render("kueue.yaml", l.state("kueue.yaml"), map[string]string{"Certs": certs}),
		l.daemon("kueue", "kueue", "--config="+l.state("kueue.yaml"), "--feature-gates=VisibilityOnDemand=false"),
		func() error {
			return l.applyWebhooks("kueue", source+"/config/components/webhook/manifests.yaml", 9443, keepForKueue)
		},
	)
}

// keepForKueue keeps the webhooks that Kueue's configuration serves, and narrows those of jobs to its queues.
func keepForKueue(hook *admissionv1.MutatingWebhook) bool {
	if hook.Rules[0].APIGroups[0] == "kueue.x-k8s.io" {
		return true
	}
	queued := metav1.LabelSelectorRequirement{Key: "kueue.x-k8s.io/queue-name", Operator: metav1.LabelSelectorOpExists}
	hook.ObjectSelector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{queued}}
	return slices.Contains([]string{"pytorchjobs", "tfjobs", "mpijobs", "jobsets", "trainjobs", "pods"}, hook.Rules[0].Resources[0])
}

// linkCertificate puts the hub's certificate in a folder, under the names that a webhook server reads.
func (l layout) linkCertificate(folder string) func() error {
	return func() error {
		return errors.Join(os.MkdirAll(folder, 0o755), os.Symlink(l.state("hub.crt"), folder+"/tls.crt"), os.Symlink(l.state("hub.key"), folder+"/tls.key"))
	}
}

// applyWebhooks registers the webhooks that keep accepts, at a port of the hub in place of a Service.
func (l layout) applyWebhooks(name, manifests string, port int, keep func(*admissionv1.MutatingWebhook) bool) error {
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
		if config.Kind == "" {
			continue // a document of only comments
		}
		var kept []admissionv1.MutatingWebhook
		for _, hook := range config.Webhooks {
			if keep(&hook) {
				url := fmt.Sprintf("https://%s:%d%s", hubAddress, port, *hook.ClientConfig.Service.Path)
				hook.ClientConfig = admissionv1.WebhookClientConfig{URL: &url, CABundle: ca}
				kept = append(kept, hook)
			}
		}
		config.Name = name
		config.Webhooks = kept
		text, err := json.Marshal(config)
		if err != nil {
			return err
		}
		path := l.state(name + "-" + strings.ToLower(config.Kind) + ".json")
		if err := inOrder(writeFile(path, text), step("kubectl", "create", "-f", path)); err != nil {
			return err
		}
	}
}
