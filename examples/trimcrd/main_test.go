package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

// undescribed lists the fields below a schema that kubectl explain has no text for.
func undescribed(path string, schema *apiextensionsv1.JSONSchemaProps) (paths []string) {
	if isKubernetesType(schema) {
		return nil
	}
	for name, property := range schema.Properties {
		if property.Description == "" && name != "metadata" {
			paths = append(paths, path+"."+name)
		}
		paths = append(paths, undescribed(path+"."+name, &property)...)
	}
	if schema.Items != nil {
		paths = append(paths, undescribed(path, schema.Items.Schema)...)
	}
	if more := schema.AdditionalProperties; more != nil && more.Schema != nil {
		paths = append(paths, undescribed(path, more.Schema)...)
	}
	return paths
}

func TestTheOperatorsCRDsExplainEachFieldAndCanBeApplied(t *testing.T) {
	files, _ := filepath.Glob("../operator/config/crd/*.yaml")
	if len(files) == 0 {
		t.Fatal("there are no CRDs")
	}
	for _, file := range files {
		var crd manifest
		text, err := os.ReadFile(file)
		if err := errors.Join(err, yaml.Unmarshal(text, &crd)); err != nil {
			t.Fatal(err)
		}
		for _, version := range crd.Spec.Versions {
			if paths := undescribed(crd.Spec.Names.Kind, version.Schema.OpenAPIV3Schema); len(paths) > 0 {
				t.Errorf("these have no description: %s", paths)
			}
		}
		// kubectl apply keeps a copy in an annotation, which may take 256 KiB.
		if compact, _ := json.Marshal(crd); len(compact) > 256<<10 {
			t.Errorf("%s takes %d bytes", file, len(compact))
		}
	}
}

func TestOnlyOneCRDIsTaken(t *testing.T) {
	const crd = "kind: CustomResourceDefinition\n"
	for text, fine := range map[string]bool{"---\n" + crd: true, "\ufeff" + crd: true, crd + "---\n" + crd: false, "kind: Pod": false, "": false} {
		if _, err := trim([]byte(text)); (err == nil) != fine {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
