package jobs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	goyaml "go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/internal/protocol"
)

// PolicyAnnotation holds fields of a [RunPolicy] as YAML or JSON. It is for clients whose own types
// would drop those fields from a spec, such as Kubeflow Trainer, MultiKueue and Kubeflow's SDK.
const PolicyAnnotation = "jobkit/run-policy"

// maxPolicyAnnotation bounds the text that each pass over a job parses.
const maxPolicyAnnotation = 16 << 10

var policyAnnotationPath = field.NewPath("metadata", "annotations").Key(PolicyAnnotation)

// annotatedPolicy is a job's PolicyAnnotation, and the names of the fields in it.
type annotatedPolicy struct {
	text   string
	fields []string
}

// WithPolicyAnnotation describes a job whose run policy may be continued in its [PolicyAnnotation]. It calls
// describe with the spec's policy and the annotation's fields, so that a kind's defaults come after both.
//
// A field that both set must have one value. The annotation cannot have suspend or managedBy, which other
// controllers must see, nor more than 16 KiB. A mistake in it makes the job invalid.
func WithPolicyAnnotation(object metav1.Object, policy RunPolicy, describe func(RunPolicy) Job) Job {
	text, annotated := object.GetAnnotations()[PolicyAnnotation]
	if !annotated {
		job := describe(policy)
		job.Errors = slices.Concat(misspeltPolicyKeys(object.GetAnnotations()), job.Errors)
		return job
	}
	added, written, errs := parsePolicy(text)
	merged := *policy.DeepCopy()
	if len(errs) == 0 {
		errs = mergeFields(reflect.ValueOf(&merged).Elem(), reflect.ValueOf(added), written, policyAnnotationPath)
	}
	if len(errs) > 0 {
		merged = policy
	}
	job := describe(merged)
	job.Errors = slices.Concat(errs, job.Errors)
	job.annotated = &annotatedPolicy{text: text, fields: slices.Sorted(maps.Keys(written))}
	return job
}

// misspeltPolicyKeys refuses a key such as jobkit/runPolicy, whose job would otherwise run without its policy.
func misspeltPolicyKeys(annotations map[string]string) (errs field.ErrorList) {
	for _, key := range [...]string{"jobkit/runPolicy", "jobkit/runpolicy", "jobkit/run_policy"} {
		if _, set := annotations[key]; set {
			errs = append(errs, field.Forbidden(field.NewPath("metadata", "annotations").Key(key), "write "+PolicyAnnotation))
		}
	}
	return errs
}

// parsePolicy also returns each field as it was written, since one that is written as false or 0 is set.
func parsePolicy(text string) (policy RunPolicy, written map[string]json.RawMessage, errs field.ErrorList) {
	invalid := func(problem string) field.ErrorList {
		return field.ErrorList{field.Invalid(policyAnnotationPath, field.OmitValueType{}, strings.Join(strings.Fields(problem), " "))}
	}
	if len(text) > maxPolicyAnnotation {
		return policy, nil, field.ErrorList{field.TooLong(policyAnnotationPath, "", maxPolicyAnnotation)}
	}
	data, err := yaml.YAMLToJSONStrict([]byte(text))
	switch {
	case err != nil:
		return policy, nil, invalid(err.Error())
	case len(data) > 2*maxPolicyAnnotation:
		return policy, nil, invalid("is too long with its aliases written out")
	case goesOnPastItsFirstValue(text) || json.Unmarshal(data, &written) != nil:
		return policy, nil, invalid(`must be one mapping of run-policy fields, such as "{backoffLimit: 3}"`)
	}
	if err := apiobject.DecodeStrictly(data, &policy); err != nil {
		return policy, nil, invalid("must have only fields of a run policy, each of its type: " + err.Error())
	}
	for _, name := range [...]string{"suspend", "managedBy"} {
		if written[name] != nil {
			errs = append(errs, field.Forbidden(policyAnnotationPath.Child(name), "other controllers would not see it here: put it in the spec"))
		}
	}
	if string(written["avoidNodes"]) == "null" {
		errs = append(errs, field.Required(policyAnnotationPath.Child("avoidNodes"), "write {} to avoid nodes with the defaults, or remove it"))
	}
	return policy, written, errs
}

// goesOnPastItsFirstValue finds what a conversion to JSON would drop in silence, such as a line after a mapping in braces.
func goesOnPastItsFirstValue(text string) bool {
	decoder := goyaml.NewDecoder(strings.NewReader(text))
	var skipped struct{}
	_ = decoder.Decode(&skipped) // the conversion has judged the first value
	return !errors.Is(decoder.Decode(&skipped), io.EOF)
}

// mergeFields gives one struct the fields of another that have been written. Structs that both have are merged in turn.
func mergeFields(into, from reflect.Value, written map[string]json.RawMessage, path *field.Path) (errs field.ErrorList) {
	for i := range into.NumField() {
		name, _, _ := strings.Cut(into.Type().Field(i).Tag.Get("json"), ",")
		has, added := into.Field(i), from.Field(i)
		switch {
		case written[name] == nil || string(written[name]) == "null":
		case has.IsZero():
			has.Set(added)
		case has.Kind() == reflect.Pointer && has.Elem().Kind() == reflect.Struct:
			var inner map[string]json.RawMessage
			_ = json.Unmarshal(written[name], &inner) // it has been decoded into a struct
			errs = append(errs, mergeFields(has.Elem(), added.Elem(), inner, path.Child(name))...)
		case !equality.Semantic.DeepEqual(has.Interface(), added.Interface()):
			value, _ := json.Marshal(has.Interface()) // it has come from JSON
			errs = append(errs, field.Invalid(path.Child(name), field.OmitValueType{}, fmt.Sprintf("contradicts the spec, by which it is %.100s: give it that value, or remove one", value)))
		}
	}
	return errs
}

// locate has each mistake in a field that the annotation has set name the annotation, and not the spec.
func (j Job) locate(mistakes field.ErrorList) field.ErrorList {
	if j.annotated == nil {
		return mistakes
	}
	located := slices.Clone(mistakes)
	for i, mistake := range mistakes {
		rest, inPolicy := strings.CutPrefix(mistake.Field, j.PolicyField().String()+".")
		if name := rest[:strings.IndexAny(rest+".", ".[")]; inPolicy && slices.Contains(j.annotated.fields, name) {
			located[i] = ptr.To(*mistake)
			located[i].Field = policyAnnotationPath.String() + "." + rest
		}
	}
	return located
}

// specVersion changes with each edit of the job. One of the annotation leaves the generation as it is.
func (j Job) specVersion() string {
	version := strconv.FormatInt(j.Owner.Generation, 10)
	if j.annotated != nil {
		version += "-" + protocol.Digest(j.annotated.text)
	}
	return version
}
