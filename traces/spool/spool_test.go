package spool

import (
	"cmp"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/workload"
)

func TestSorterAgreesWithAStableSort(t *testing.T) {
	keys := rapid.OneOf(rapid.Int64Range(-3, 3), rapid.Int64(), rapid.Int64Range(0, 1<<34))
	rapid.Check(t, func(t *rapid.T) {
		s := Sorter{Memory: rapid.SampledFrom([]int{0, 1, 300}).Draw(t, "memory")}
		defer s.Close()
		want := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Record {
			return Record{keys.Draw(t, "key"), rapid.Int64Range(-1, 1).Draw(t, "tie"),
				rapid.StringN(0, 5, -1).Draw(t, "data")}
		}), 0, 60).Draw(t, "records")
		if len(want) == 7 {
			want[3].Data = strings.Repeat("x", chunkSize+1)
		}
		for _, r := range want {
			if err := s.Add(r.Key, r.Tie, []byte(r.Data)); err != nil {
				t.Fatal(err)
			}
		}
		if err := s.Sort(); err != nil {
			t.Fatal(err)
		}
		slices.SortStableFunc(want, func(a, b Record) int {
			return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Tie, b.Tie))
		})
		readers := []func() (Record, error){s.Records(), s.Records()}
		for i, record := range append(want, Record{}) {
			for _, next := range readers {
				if got, err := next(); got != record || errors.Is(err, io.EOF) != (i == len(want)) {
					t.Fatalf("record %d: got %v, %v", i, got, err)
				}
			}
		}
	})
}

// fill gives v, and all that it holds, a value that is not zero.
func fill(v reflect.Value, depth int) {
	switch kind := v.Kind(); {
	case depth > 12: // a type may hold itself
	case v.CanInt():
		v.SetInt(-int64(depth) - 2)
	case v.CanUint():
		v.SetUint(3)
	case v.CanFloat():
		v.SetFloat(0.1)
	case kind == reflect.String:
		v.SetString("é")
	case kind == reflect.Bool:
		v.SetBool(true)
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), depth+1)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(1), depth+1)
	default:
		for _, field := range v.Fields() {
			if field.CanSet() {
				fill(field, depth+1)
			}
		}
	}
}

// leavesOf returns the fields of a struct, and in place of each struct among them its fields.
func leavesOf(v reflect.Value) (fields []reflect.Value) {
	for _, field := range v.Fields() {
		if field.Kind() == reflect.Struct {
			fields = append(fields, leavesOf(field)...)
		} else {
			fields = append(fields, field)
		}
	}
	return fields
}

// A field that is added to a job or a stage fails here until formOf or sameForm knows of it.
func TestJobsKeepEveryField(t *testing.T) {
	plain := func() (*workload.Job, []reflect.Value) {
		job := &workload.Job{Master: &workload.Master{}, Stages: []workload.Stage{{Count: 1}}}
		job.Stages[0].Size = cluster.Size{{Type: "vcores", Value: 1}}
		return job, slices.Concat(leavesOf(reflect.ValueOf(job).Elem()), leavesOf(reflect.ValueOf(job.Master).Elem()),
			leavesOf(reflect.ValueOf(&job.Stages[0]).Elem()))
	}
	first, fields := plain()
	for i := range fields {
		want, fields := plain()
		fill(fields[i], 0)
		want.Submit = max(want.Submit, -want.Submit)
		var s Jobs
		if err := errors.Join(s.Add(first, 0), s.Add(want, 0), s.Sort()); err != nil {
			t.Fatal(err)
		}
		jobs := s.Source()
		for _, want := range []*workload.Job{first, want} {
			if got, err := jobs.Next(); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("field %d, a %v: got %+v, %v; want %+v", i, fields[i].Type(), got, err, want)
			}
		}
	}
}
