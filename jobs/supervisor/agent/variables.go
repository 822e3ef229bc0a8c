//go:build linux

package agent

import (
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/jobkit/jobkit/internal/protocol"
)

// withFreshValues returns the command and the variables of an order's attempt.
func withFreshValues(command []string, order protocol.Order, config protocol.Config) (freshCommand, freshEnv []string) {
	values := map[string]string{
		protocol.AttemptVariable:  strconv.Itoa(int(order.Attempt)),
		protocol.RestartsVariable: strconv.Itoa(int(order.Restarts)),
	}
	for _, name := range config.Variables {
		values[name] = order.Variables[name]
	}
	if id, set := os.LookupEnv(protocol.RendezvousVariable); set {
		values[protocol.RendezvousVariable] = replacerOf(values).Replace(id) + order.Suffix
	}
	replacer := replacerOf(values)
	for _, word := range command {
		freshCommand = append(freshCommand, replacer.Replace(word))
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if _, isFresh := values[name]; !isFresh {
			freshEnv = append(freshEnv, replacer.Replace(variable))
		}
	}
	for name, value := range config.Defaults {
		if _, set := os.LookupEnv(name); !set {
			values[name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		freshEnv = append(freshEnv, name+"="+values[name])
	}
	return freshCommand, freshEnv
}

func replacerOf(values map[string]string) *strings.Replacer {
	var pairs []string
	for name, value := range values {
		pairs = append(pairs, protocol.Placeholder(name), value)
	}
	return strings.NewReplacer(pairs...)
}

// freshNames lists the variables that may differ from one attempt to the next.
func freshNames(config protocol.Config) []string {
	names := append([]string{protocol.AttemptVariable, protocol.RestartsVariable, protocol.RendezvousVariable}, config.Variables...)
	refersToOne := func(value string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(value, protocol.Placeholder(name)) })
	}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); refersToOne(value) {
			names = append(names, name)
		}
	}
	return names
}
