package apiobject

import (
	"errors"
	"regexp"

	"k8s.io/apimachinery/pkg/runtime"
	kjson "sigs.k8s.io/json"
)

// longExponent finds numbers such as 1e-99999999, which take minutes to read as a
// quantity. Spoiled, they fail to decode only where a quantity is expected.
var longExponent = regexp.MustCompile(`("\s*[+-]?[0-9.]*[eE][+-]?)[0-9]{4,}`)

// spoil returns the data with each such number made unreadable, or nil if it has none.
// Decode that first, and the data itself only if that succeeds.
func spoil(data []byte) []byte {
	if !longExponent.Match(data) {
		return nil
	}
	return longExponent.ReplaceAll(data, []byte("$1!"))
}

// DecodeStrictly decodes data, and refuses a field that is unknown or given twice.
func DecodeStrictly[T any](data []byte, into *T) error {
	if spoiled := spoil(data); spoiled != nil {
		if err := kjson.UnmarshalCaseSensitivePreserveInts(spoiled, new(T)); err != nil {
			return err
		}
	}
	unknown, err := kjson.UnmarshalStrict(data, into)
	return errors.Join(append(unknown, err)...)
}

// DecodeLeniently decodes data into an object, and reports whether the object's type has all of its fields.
// If it has not, [UnheldFields] tells whether that matters.
func DecodeLeniently(data []byte, into runtime.Object) (whole bool, err error) {
	if spoiled := spoil(data); spoiled != nil {
		if err := kjson.UnmarshalCaseSensitivePreserveInts(spoiled, into.DeepCopyObject()); err != nil {
			return false, err
		}
	}
	unknown, err := kjson.UnmarshalStrict(data, into, kjson.DisallowUnknownFields)
	return err == nil && len(unknown) == 0, err
}
