package jobkit_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func pages(t *testing.T) map[string]string {
	t.Helper()
	files, _ := filepath.Glob("docs/*.md")
	texts := map[string]string{}
	for _, file := range append(files, "README.md") {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		texts[file] = string(text)
	}
	return texts
}

// importable are the packages that the docs' code may name without importing them.
var importable = []string{
	"context", "crypto/rand", "errors", "fmt", "testing", "time", "k8s.io/api/core/v1 corev1", "k8s.io/apimachinery/pkg/apis/meta/v1 metav1",
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured", "k8s.io/apimachinery/pkg/runtime/schema", "k8s.io/apimachinery/pkg/util/validation/field",
	"sigs.k8s.io/controller-runtime ctrl", module + "/examples/operator/api/kubeflow/v1", module + "/examples/operator/api/jobset/v1alpha2",
	"k8s.io/apimachinery/pkg/runtime", "sigs.k8s.io/controller-runtime/pkg/client", module + "/jobs/pods", module + "/jobs/policy",
	"github.com/prometheus/client_golang/prometheus", module + "/jobs/driver/metrics",
	module + "/expectations", module + "/gang", module + "/jobs", module + "/jobs/admission", module + "/jobs/driver", module + "/jobs/jobset",
	"strconv", "k8s.io/api/batch/v1 batchv1", "k8s.io/utils/ptr", "k8s.io/apimachinery/pkg/types", module + "/jobs/lifecycle", module + "/jobs/ownpods", module + "/jobs/supervisor",
	module + "/jobs/jax", module + "/jobs/jobstest", module + "/jobs/queue", module + "/mpi", module + "/pytorch", module + "/status", module + "/tensorflow",
}

// TestGoCodeInTheDocsCompiles makes a package of each page's Go blocks, which are declarations.
func TestGoCodeInTheDocsCompiles(t *testing.T) {
	folder := t.TempDir()
	overlay, build := map[string]string{}, []string{"go", "build", "-overlay", filepath.Join(folder, "overlay.json")}
	for page, text := range pages(t) {
		var code, imports string
		for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(text, -1) {
			code += block[1]
		}
		for _, entry := range importable {
			path, name, renamed := strings.Cut(entry, " ")
			if !renamed {
				name = filepath.Base(path)
			}
			if regexp.MustCompile(`[^.\w]` + name + `\.[A-Z]`).MatchString(code) {
				imports += fmt.Sprintf("import %s %q\n", name, path)
			}
		}
		name := strings.TrimSuffix(filepath.Base(page), ".md")
		file := filepath.Join(folder, name+".go")
		overlay["internal/docs/"+name+"/page.go"], build = file, append(build, "./internal/docs/"+name)
		write(t, file, "package page\n"+imports+code)
	}
	description, _ := json.Marshal(map[string]map[string]string{"Replace": overlay})
	write(t, build[3], string(description))
	run(t, ".", nil, build...)
}

func write(t *testing.T, file, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o750), os.WriteFile(file, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestLinksInTheDocsLead(t *testing.T) {
	for page, text := range pages(t) {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)[#)]`).FindAllStringSubmatch(regexp.MustCompile("(?s)```.*?```").ReplaceAllString(text, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

func TestTroubleshootingHasEachReason(t *testing.T) {
	page, pageErr := os.ReadFile("docs/troubleshooting.md")
	source, sourceErr := os.ReadFile("status/reasons.go")
	if err := errors.Join(pageErr, sourceErr); err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(`(?m)^\tReason(\w+) =`).FindAllSubmatch(source, -1) {
		if !bytes.Contains(page, fmt.Appendf(nil, "`%s`", match[1])) {
			t.Errorf("%s is missing", match[1])
		}
	}
}
