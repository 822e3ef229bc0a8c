package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"
)

const (
	maxFile  = 16 << 20
	maxDepth = 100
)

// documents yields each YAML or JSON document of a file as JSON, and notes each key that is
// given twice. As with kubectl, the last counts.
func documents(file io.Reader, note func(string)) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		// A byte-order mark is dropped, and if it says UTF-16, obeyed.
		text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFile+1))
		if err == nil && len(text) > maxFile {
			err = errors.New("a manifest file may take at most 16 MiB")
		}
		if err != nil {
			yield(nil, err)
			return
		}
		if values, isJSON := jsonValues(text); isJSON {
			for _, value := range values {
				_, _ = toJSON(value, ptr.To(maxFile), note) // only for its notes: not all JSON is YAML
				if !yield(value, nil) {
					return
				}
			}
			return
		}

		budget := maxFile
		// The reader drops a last line that has no end and just fills its buffer.
		reader := utilyaml.NewYAMLReader(bufio.NewReader(io.MultiReader(bytes.NewReader(text), strings.NewReader("\n"))))
		for {
			document, err := reader.Read()
			if err == nil {
				document, err = toJSON(document, &budget, note)
			}
			if errors.Is(err, io.EOF) || !yield(document, err) || err != nil {
				return
			}
		}
	}
}

// jsonValues splits a stream of JSON objects, which is not YAML if there are several.
func jsonValues(text []byte) (values []json.RawMessage, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for {
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil || (value[0] != '{' && value[0] != '[') {
			return values, errors.Is(err, io.EOF)
		}
		values = append(values, value)
	}
}

// toJSON converts as kubectl does, once it is sure that the result is of a bearable size.
func toJSON(document []byte, budget *int, note func(string)) ([]byte, error) {
	var root yamlv3.Node
	if err := yamlv3.Unmarshal(document, &root); err != nil {
		return nil, err
	}
	if err := weigh(&root, 0, budget, note); err != nil {
		return nil, err
	}
	return yaml.YAMLToJSON(document)
}

// weigh walks a document with its aliases expanded, and so stops at the budget's end.
// The function that notes a repeated key is nil under an alias, whose keys have been looked at.
func weigh(node *yamlv3.Node, depth int, budget *int, note func(string)) error {
	aliased := note == nil
	cost := len(node.Value)
	if aliased {
		cost += 128 // about what a decoded node takes
	}
	switch *budget -= cost; {
	case *budget < 0:
		return fmt.Errorf("line %d: its aliases expand to more than 16 MiB", node.Line)
	case depth > maxDepth:
		return fmt.Errorf("line %d: it is nested more than %d deep", node.Line, maxDepth)
	case node.Kind == yamlv3.AliasNode:
		return weigh(node.Alias, depth+1, budget, nil)
	}
	var keys map[string]bool
	if node.Kind == yamlv3.MappingNode && !aliased {
		keys = make(map[string]bool, len(node.Content)/2)
	}
	for i, child := range node.Content {
		if keys != nil && i%2 == 0 && child.Value != "<<" {
			if keys[child.Value] {
				note(fmt.Sprintf("line %d: the key %q is given twice, and only the last counts", child.Line, child.Value))
			}
			keys[child.Value] = true
		}
		if err := weigh(child, depth+1, budget, note); err != nil {
			return err
		}
	}
	return nil
}
