package indexset

import (
	"slices"
	"testing"
)

func read(text string) (indexes []int32, err error) {
	for r, err := range Ranges(text) {
		if err != nil {
			return nil, err
		}
		for index := r.First; index <= r.Last; index++ {
			indexes = append(indexes, index)
		}
	}
	return indexes, nil
}

func TestDamageIsRefused(t *testing.T) {
	for _, text := range []string{",", "1,", "-1", "1-", "2-1", "1,1", "3,2", "0-5,4", "01", "+1", " 1", "1-2-3", "100000", "99999999999999999999", "x"} {
		if indexes, err := read(text); err == nil {
			t.Errorf("%q was read as %v", text, indexes)
		}
	}
}

func FuzzRanges(f *testing.F) {
	for _, text := range []string{"", "0", "0-3,7", "1,2,3", "0-99999", "5-5", "9-1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		indexes, err := read(text)
		if err != nil {
			return
		}
		var b Builder
		for _, index := range indexes {
			b.Add(index)
		}
		again, err := read(b.String())
		if err != nil || !slices.Equal(again, indexes) || len(b.String()) > len(text) || len(indexes) > Limit {
			t.Errorf("%q became %q: %v", text, b.String(), err)
		}
	})
}
