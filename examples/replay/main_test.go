package main

import (
	"encoding/xml"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/jobkit/jobkit/jobs/queue"
)

// A "long" job scales perfectly, and a "short" one runs on one GPU only.
const durations = `application,batch_size,gpus,nodes,seconds
long,8,1,1,40000
long,8,2,1,20000
long,8,3,1,13333
long,8,4,1,10000
short,8,1,1,100
`

const heading = "name,time,application,num_replicas,batch_size\n"

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.csv")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// play replays a workload on one node with four GPUs. Runs of spaces in what it prints become one.
func play(t *testing.T, workload string, args ...string) (string, error) {
	t.Helper()
	var out strings.Builder
	err := run(append([]string{"-nodes", "1", "-durations", file(t, durations), file(t, workload)}, args...), &out, io.Discard)
	return strings.Join(strings.FieldsFunc(out.String(), func(r rune) bool { return r == ' ' }), " "), err
}

func TestTheFiguresOfAWorkloadThatCanBeWorkedOutByHand(t *testing.T) {
	got, err := play(t, heading+"a,0,long,4,8\nb,5000,short,1,8\n")
	if err != nil {
		t.Fatal(err)
	}
	// Each start costs 30 s. Under first-fit, a takes 10,030 s and b waits 5,030 s for it.
	// ShortestFirst preempts a for the 130 s that b takes, and starts it again.
	for _, want := range []string{"first-fit 7595 s 10030 s 5030 s 98.7% 0 0\n", "ShortestFirst 5160 s 10190 s 130 s 98.4% 0 1\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
	if !strings.HasSuffix(got, "\nmean completion time: 5160 s\n") {
		t.Errorf("the last line is wrong:\n%s", got)
	}
}

func TestOnlyElasticJobsGrow(t *testing.T) {
	means := map[mode]float64{}
	for _, m := range []mode{rigid, elastic, progress} {
		got, err := play(t, heading+"a,0,long,1,8\n", "-mode", string(m))
		if err != nil {
			t.Fatal(err)
		}
		var mean float64
		if _, err := fmt.Sscanf(got[strings.LastIndex(got, ":"):], ": %f s", &mean); err != nil {
			t.Fatal(err)
		}
		means[m] = mean
	}
	// Without reports, a job grows to twice what it asks for. With them, it grows for as long as it gains.
	if means[rigid] != 40030 || means[elastic] != 20030 || means[progress] > 11000 {
		t.Errorf("the means are %v", means)
	}
}

func TestAJobUsesTheLargestSizeThatHasARow(t *testing.T) {
	sparse := file(t, "application,batch_size,gpus,nodes,seconds\neven,8,2,1,2000\neven,8,4,1,1000\nshort,8,1,1,100000\n")
	for _, m := range []mode{elastic, progress} {
		// Beside b, a has three GPUs at most, and works with two of them.
		got, err := play(t, heading+"a,0,even,2,8\nb,0,short,1,8\n", "-mode", string(m), "-durations", sparse)
		var mean float64
		if _, _ = fmt.Sscanf(got[strings.LastIndex(got, ":")+1:], "%f", &mean); err != nil || mean < 51030 || mean > 51100 {
			t.Errorf("%s gives %v and\n%s", m, err, got)
		}
	}
}

func TestAFileAsASpreadsheetSavesIt(t *testing.T) {
	want, _ := play(t, heading+"a,0,long,4,8\nb,5000,short,1,8\n")
	saved := "Time, Name,note,application,num_replicas,batch_size\r\n5000.0,b,,short,1,8\r\n,,,,,\r\n0,\"a\",\"x, y\",long ,4,8\r\n\r\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(saved)
	for _, content := range []string{saved, "\uFEFF" + saved, wide} {
		if got, err := play(t, content); err != nil || got != want {
			t.Errorf("%q gives %v and\n%s", content, err, got)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for workload, want := range map[string]string{
		"":                                     "must name the column name",
		strings.ReplaceAll(heading, ",", ";"):  "separated by semicolons: save it with commas",
		strings.ReplaceAll(heading, ",", "\t"): "separated by tabs: save it with commas",
		strings.ReplaceAll(heading+"a,0,long,1,8\n", "\n", "\r"): "carriage return (CR) alone",
		heading:                       "no rows",
		heading + "a,soon,long,1,8\n": `line 2: time is "soon"`,
		heading + "a,NaN,long,1,8\n":  `line 2: time is "NaN"`,
		heading + "a,0,long,1.5,8\n":  "whole number",
		heading + "a,0,other,1,8\n":   "no row for other",
		heading + "a,0,short,2,8\n":   "on 2 GPUs",
		heading + "a,0,long\n":        "wrong number of fields",
	} {
		if _, err := play(t, workload); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", workload, err, want)
		}
	}
	if _, err := readDurations(file(t, durations+"short,8,1,5,90\n")); err == nil || !strings.Contains(err.Error(), "line 7: nodes is 5") {
		t.Errorf("got %v", err)
	}
	if _, err := play(t, heading+"a,0,long,1,8\n", "-mode", "fast"); err == nil || !strings.Contains(err.Error(), "choose rigid") {
		t.Errorf("got %v", err)
	}
}

func TestANameStaysTextInThePicture(t *testing.T) {
	path := filepath.Join(t.TempDir(), "gpus.svg")
	if _, err := play(t, heading+"<a>&,0,short,1,8\n", "-svg", path); err != nil {
		t.Fatal(err)
	}
	content, _ := os.ReadFile(path) // if it is missing, it does not parse
	var picture struct {
		Titles []string `xml:"g>path>title"`
	}
	if err := xml.Unmarshal(content, &picture); err != nil || len(picture.Titles) != 3 || picture.Titles[0] != "<a>&, on 1 GPUs" {
		t.Errorf("got %q and %v", picture.Titles, err)
	}
}

func TestEveryJobFinishesAndNoNodeIsOverfilled(t *testing.T) {
	models, err := readDurations(file(t, durations))
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		o := options{nodes: 2, gpusPerNode: 4, preemptible: seed%2 == 0, mode: []mode{rigid, elastic, progress}[seed%3]}
		var arrivals []arrival
		for i := range 12 {
			m := models[[]string{"long", "short"}[random.IntN(2)]+" with the batch size 8"]
			arrivals = append(arrivals, arrival{time: float64(i*500 + random.IntN(500)), model: m, gpus: 1 + random.IntN(m.mostGPUs)})
		}
		for _, s := range []scheduler{firstFit{o}, newQueued(o, queue.FirstCome), newQueued(o, queue.ShortestFirst)} {
			r, err := replay(arrivals, s, 8)
			if err != nil || len(r.completions) != len(arrivals) {
				t.Fatalf("seed %d: %d jobs finished, with the error %v", seed, len(r.completions), err)
			}
			if most := fullestNode(r.tenancies); most > o.gpusPerNode {
				t.Errorf("seed %d: a node held %d", seed, most)
			}
		}
	}
}

// fullestNode is the most GPUs that were in use on any node at one time.
func fullestNode(tenancies []tenancy) (most int) {
	const rounding = 1e-6
	for _, begun := range tenancies {
		now := begun.from + rounding
		used := map[int]int{}
		for _, t := range tenancies {
			for _, node := range t.nodes {
				if t.from <= now && now < t.to {
					used[node]++
					most = max(most, used[node])
				}
			}
		}
	}
	return most
}
