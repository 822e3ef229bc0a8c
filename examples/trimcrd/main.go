// Command trimcrd makes generated CRDs small enough to apply, and keeps the text that
// kubectl explain shows for their own fields. It removes the descriptions inside the pod
// templates, Job templates, claims and autoscaling metrics that they embed, which are nine tenths
// of their size, and which kubectl explain has under those kinds.
// It also lets a condition leave out its reason and message, as Kubeflow's clients do.
//
//	trimcrd FILE...
package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: trimcrd FILE...")
		os.Exit(2)
	}
	for _, file := range os.Args[1:] {
		if err := trimFile(file); err != nil {
			fmt.Fprintf(os.Stderr, "trimcrd: %s: %v\n", file, err)
			os.Exit(1)
		}
	}
}

func trimFile(file string) error {
	text, err := os.ReadFile(file) //nolint:gosec // the user names the file
	if err != nil {
		return err
	}
	trimmed, err := trim(text)
	if err != nil {
		return err
	}
	return os.WriteFile(file, trimmed, 0o600) //nolint:gosec // as above
}

// manifest is a CRD without the status, which a manifest does not have.
type manifest struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta                            `json:"metadata"`
	Spec            apiextensionsv1.CustomResourceDefinitionSpec `json:"spec"`
}

// laterDocument finds a separator of YAML documents that has something before and after it.
var laterDocument = regexp.MustCompile(`(?ms)^\w.*^---.*^\w`)

func trim(text []byte) ([]byte, error) {
	var crd manifest
	if err := yaml.Unmarshal(text, &crd); err != nil {
		return nil, err
	}
	if crd.Kind != "CustomResourceDefinition" || laterDocument.Match(text) {
		return nil, errors.New("the file must hold one CustomResourceDefinition, as controller-gen writes it")
	}
	for _, version := range crd.Spec.Versions {
		if version.Schema != nil && version.Schema.OpenAPIV3Schema != nil {
			trimSchema(version.Schema.OpenAPIV3Schema, false)
		}
	}
	return yaml.Marshal(crd)
}

// trimSchema removes the descriptions below any schema that is one of Kubernetes' own types.
func trimSchema(schema *apiextensionsv1.JSONSchemaProps, embedded bool) {
	if embedded {
		schema.Description = ""
	}
	embedded = embedded || isKubernetesType(schema)
	if slices.Contains(schema.Required, "lastTransitionTime") {
		schema.Required = slices.DeleteFunc(schema.Required, func(name string) bool { return name == "message" || name == "reason" })
	}
	for name, property := range schema.Properties {
		trimSchema(&property, embedded)
		schema.Properties[name] = property
	}
	if schema.Items != nil && schema.Items.Schema != nil {
		trimSchema(schema.Items.Schema, embedded)
	}
	if schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil {
		trimSchema(schema.AdditionalProperties.Schema, embedded)
	}
}

// isKubernetesType knows a pod's template, a Job's template, a metric and a claim by a field that each has.
func isKubernetesType(schema *apiextensionsv1.JSONSchemaProps) bool {
	spec := schema.Properties["spec"].Properties
	_, isPodTemplate := spec["containers"]
	_, isJobTemplate := spec["completionMode"]
	_, isMetric := schema.Properties["containerResource"]
	_, isClaimSpec := schema.Properties["accessModes"]
	_, isClaim := schema.Properties["status"].Properties["accessModes"]
	return isPodTemplate || isJobTemplate || isMetric || isClaimSpec || isClaim
}
