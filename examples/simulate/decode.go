package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "sigs.k8s.io/json"
)

// longExponent finds numbers such as 1e-99999999, which take minutes to read as a
// quantity. Spoiled, they fail to decode only where a number is expected.
var longExponent = regexp.MustCompile(`([":]\s*[+-]?[0-9.]*[eE][+-]?)[0-9]{4,}`)

// decode reads a document strictly: an unknown field is an error. Every error names its field.
func decode[T runtime.Object](document []byte, empty func() T) (none T, _ error) {
	if longExponent.Match(document) {
		if _, err := decode(longExponent.ReplaceAll(document, []byte("$1(too long)")), empty); err != nil {
			return none, err
		}
	}
	object := empty()
	unknown, err := kjson.UnmarshalStrict(document, object)
	if err == nil {
		return object, errors.Join(unknown...)
	}
	fails := func(part []byte) bool { return kjson.UnmarshalCaseSensitivePreserveInts(part, empty()) != nil }
	path, value := locate(document, "", "", fails, 0)
	return none, fmt.Errorf("%s: cannot read %.40s: %s", strings.TrimPrefix(path, "."), value, plain(err))
}

// locate finds the value that makes decoding fail, by decoding one part at a time.
// The value stands between before and after in a document.
func locate(value json.RawMessage, before, after string, fails func([]byte) bool, depth int) (path string, culprit json.RawMessage) {
	const deepest = 20 // no field of a job is deeper
	try := func(text string) bool { return fails([]byte(before + text + after)) }
	var fields map[string]json.RawMessage
	var items []json.RawMessage
	switch {
	case depth > deepest:
	case json.Unmarshal(value, &fields) == nil && !try("{}"):
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			name, _ := json.Marshal(key) // a string always encodes
			if open := "{" + string(name) + ":"; try(open + string(fields[key]) + "}") {
				path, culprit = locate(fields[key], before+open, "}"+after, fails, depth+1)
				return "." + key + path, culprit
			}
		}
	case json.Unmarshal(value, &items) == nil && !try("[]"):
		for i, item := range items {
			if try("[" + string(item) + "]") {
				path, culprit = locate(item, before+"[", "]"+after, fails, depth+1)
				return "[" + strconv.Itoa(i) + "]" + path, culprit
			}
		}
	}
	return "", value
}

// plain says what was wanted in a manifest's terms rather than Go's.
func plain(err error) string {
	_, goType, mistyped := strings.Cut(err.Error(), " of type ")
	switch {
	case errors.Is(err, resource.ErrFormatWrong), errors.Is(err, resource.ErrSuffix):
		return "it must be a quantity, such as 2, 500m, 4G or 4Gi"
	case !mistyped:
		return err.Error()
	case goType == "string":
		return "it must be a string, so put it in quotes"
	case goType == "bool":
		return "it must be true or false, without quotes"
	case strings.HasPrefix(goType, "int"):
		return "it must be a whole number that fits " + goType + ", without quotes"
	case strings.HasPrefix(goType, "[]"):
		return "it must be a list"
	}
	return "it must be a " + goType
}
