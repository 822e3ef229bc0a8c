package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/jobkit/jobkit/jobs/driver/metrics"
)

func promtool(t *testing.T, args ...string) {
	t.Helper()
	program := os.Getenv("PROMTOOL")
	if program == "" {
		t.Skip("this test needs promtool: run make test on Debian, or set PROMTOOL")
	}
	if out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func TestEachAlertFiresWhenItShould(t *testing.T) {
	promtool(t, "check", "rules", "--lint-fatal", "config/monitoring/alerts.yaml")
	promtool(t, "test", "rules", "testdata/alerts_test.yaml")
}

func TestTheDashboardsQueriesParse(t *testing.T) {
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	text, err := os.ReadFile("config/monitoring/dashboard.json")
	must(t, errors.Join(err, json.Unmarshal(text, &dashboard)))
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for i, panel := range dashboard.Panels {
		for j, target := range panel.Targets {
			rules += fmt.Sprintf("  - {record: panel_%d_%d, expr: %q}\n", i, j, target.Expr)
		}
	}
	file := filepath.Join(t.TempDir(), "rules.yaml")
	must(t, os.WriteFile(file, []byte(rules), 0o600))
	promtool(t, "check", "rules", file)
}

func TestAlertsAndPanelsUseOnlyMetricsThatExist(t *testing.T) {
	descriptions := make(chan *prometheus.Desc, 100)
	metrics.NewJobs().Describe(descriptions)
	close(descriptions)
	var served string
	for description := range descriptions {
		served += description.String()
	}
	for _, file := range []string{"alerts.yaml", "dashboard.json"} {
		text, err := os.ReadFile("config/monitoring/" + file)
		must(t, err)
		for _, name := range regexp.MustCompile(`jobkit_\w+`).FindAllString(string(text), -1) {
			if !strings.Contains(served, strconv.Quote(strings.TrimSuffix(name, "_bucket"))) {
				t.Errorf("%s uses %s", file, name)
			}
		}
	}
}
