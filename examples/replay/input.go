package main

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A model is an application at one batch size.
type model struct {
	name string
	// seconds is how long a whole job takes, by its GPUs and then its nodes.
	seconds              map[int]map[int]float64
	fewestGPUs, mostGPUs int
}

// duration is that of the most GPUs that the model can use of those given, or infinite if it can use
// none. For a number of nodes that was not measured, it is that of the nearest one.
func (m *model) duration(gpus, nodes int) float64 {
	for gpus > 0 && m.seconds[gpus] == nil {
		gpus--
	}
	best, distance := math.Inf(1), math.MaxInt
	for measured, seconds := range m.seconds[gpus] {
		if d := max(measured-nodes, nodes-measured); d < distance || (d == distance && seconds > best) {
			best, distance = seconds, d
		}
	}
	return best
}

// An arrival is one job of a workload.
type arrival struct {
	name  string
	time  float64
	model *model
	gpus  int
}

// A row is one line of a CSV file. It keeps its first mistake.
type row struct {
	cells map[string]string
	err   error
}

func (r *row) number(column string, least float64) float64 {
	const most = 1e9
	value, err := strconv.ParseFloat(r.cells[column], 64)
	if inRange := value >= least && value <= most; err != nil || !inRange {
		r.err = cmp.Or(r.err, fmt.Errorf("%s is %q, and must be a number from %g to %g", column, r.cells[column], least, most))
	}
	return value
}

func (r *row) count(column string) int {
	value := r.number(column, 1)
	if value != math.Trunc(value) {
		r.err = cmp.Or(r.err, fmt.Errorf("%s is %q, and must be a whole number", column, r.cells[column]))
	}
	return int(value)
}

func (r *row) modelName() string {
	return fmt.Sprintf("%s with the batch size %d", r.cells["application"], r.count("batch_size"))
}

// savedOtherwise says how the start of a file differs from CSV as it is read here, or is empty.
func savedOtherwise(start string) string {
	heading, _, _ := strings.Cut(strings.TrimLeft(start, "\r\n"), "\n")
	heading = strings.TrimRight(heading, "\r")
	switch {
	case strings.Contains(heading, "\r"):
		return "its lines end with a carriage return (CR) alone: save it with Unix or Windows line ends"
	case strings.Count(heading, ";") > strings.Count(heading, ","):
		return "its columns are separated by semicolons: save it with commas between them, and with decimal points"
	case strings.Count(heading, "\t") > strings.Count(heading, ","):
		return "its columns are separated by tabs: save it with commas between them"
	}
	return ""
}

// readRows calls a function with each row of a file that has some columns, in any order.
func readRows(path string, columns []string, take func(*row) error) error {
	file, err := os.Open(path) //nolint:gosec // the user names it
	if err != nil {
		return err
	}
	defer file.Close()
	text := bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	start, _ := text.Peek(text.Size()) // the reader meets any error again
	if cause := savedOtherwise(string(start)); cause != "" {
		return fmt.Errorf("%s: %s", path, cause)
	}
	reader := csv.NewReader(text)
	reader.TrimLeadingSpace = true
	heading, err := reader.Read()
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", path, err)
	}
	for i := range heading {
		heading[i] = strings.ToLower(strings.TrimSpace(heading[i]))
	}
	for _, column := range columns {
		if at := slices.Index(heading, column); at < 0 || slices.Contains(heading[at+1:], column) {
			return fmt.Errorf("%s: the first line must name the column %s once, among %s, separated by commas; it has %.200q", path, column, strings.Join(columns, ", "), heading)
		}
	}
	rows := 0
	for {
		cells, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF) && rows == 0:
			return fmt.Errorf("%s has a heading and no rows", path)
		case errors.Is(err, io.EOF):
			return nil
		case len(cells) > 0 && strings.TrimSpace(strings.Join(cells, "")) == "":
			continue // as a spreadsheet saves an empty row
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		}
		r := &row{cells: map[string]string{}}
		for i, cell := range cells {
			r.cells[heading[i]] = strings.TrimSpace(cell)
		}
		if err := take(r); r.err != nil || err != nil {
			line, _ := reader.FieldPos(0)
			return fmt.Errorf("%s, line %d: %w", path, line, cmp.Or(r.err, err))
		}
		rows++
	}
}

func readDurations(path string) (map[string]*model, error) {
	models := map[string]*model{}
	return models, readRows(path, []string{"application", "batch_size", "gpus", "nodes", "seconds"}, func(r *row) error {
		name, gpus, nodes, seconds := r.modelName(), r.count("gpus"), r.count("nodes"), r.number("seconds", 0.001)
		if nodes > gpus {
			return fmt.Errorf("nodes is %d, and must be no more than gpus, which is %d", nodes, gpus)
		}
		if models[name] == nil {
			models[name] = &model{name: r.cells["application"], seconds: map[int]map[int]float64{}, fewestGPUs: gpus}
		}
		m := models[name]
		if m.seconds[gpus] == nil {
			m.seconds[gpus] = map[int]float64{}
		}
		if other, listed := m.seconds[gpus][nodes]; listed && other != seconds {
			return fmt.Errorf("%s has another duration on %d GPUs and %d nodes already", name, gpus, nodes)
		}
		m.seconds[gpus][nodes] = seconds
		m.fewestGPUs = min(m.fewestGPUs, gpus)
		m.mostGPUs = max(m.mostGPUs, gpus)
		return nil
	})
}

// readWorkload returns the jobs in their order of arrival.
func readWorkload(path string, models map[string]*model, clusterGPUs int) ([]arrival, error) {
	var arrivals []arrival
	err := readRows(path, []string{"name", "time", "application", "num_replicas", "batch_size"}, func(r *row) error {
		a := arrival{name: r.cells["name"], time: r.number("time", 0), model: models[r.modelName()], gpus: r.count("num_replicas")}
		switch {
		case a.model == nil:
			return fmt.Errorf("the durations have no row for %s", r.modelName())
		case a.model.seconds[a.gpus] == nil:
			return fmt.Errorf("the durations have no row for %s on %d GPUs", r.modelName(), a.gpus)
		case a.gpus > clusterGPUs:
			return fmt.Errorf("num_replicas is %d, and the cluster has %d GPUs", a.gpus, clusterGPUs)
		}
		arrivals = append(arrivals, a)
		return nil
	})
	slices.SortStableFunc(arrivals, func(a, b arrival) int { return cmp.Compare(a.time, b.time) })
	return arrivals, err
}
