package input

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
)

// maxRecordKeys bounds the different keys of all the records of a file.
const maxRecordKeys = 1000

// wrapperKeys are those under which an object may hold the array of records.
var wrapperKeys = []string{"jobs", "data", "records", "rows", "items", "results"}

// RecordKeys returns the keys of the first JSON record in f, as far as the head shows them. Records are objects that
// stand one after another, in an array, or in an array under a key such as jobs or data, which is then the wrapper.
func (f *File) RecordKeys() (keys []string, wrapper string) {
	keys = f.FirstKeys()
	if len(keys) == 0 || strings.TrimSpace(f.Head)[0] == '[' {
		return keys, ""
	}
	decoder := jsontext.NewDecoder(strings.NewReader(f.Head), jsontext.AllowInvalidUTF8(true),
		jsontext.AllowDuplicateNames(true))
	_, _ = decoder.ReadToken() // FirstKeys has passed over all that is read here
	for _, key := range keys {
		_, _ = decoder.ReadToken()
		if slices.Contains(wrapperKeys, key) && decoder.PeekKind() == '[' {
			inner := File{Head: strings.TrimLeft(f.Head[decoder.InputOffset():], ": \t\r\n")}
			if innerKeys := inner.FirstKeys(); innerKeys != nil {
				return innerKeys, key
			}
		}
		_ = decoder.SkipValue()
	}
	return keys, ""
}

// errStopped ends a walk over JSON whose rows are no longer wanted.
var errStopped = errors.New("stopped")

// EachRecord shows visit the records of f until it returns false, each without the member of the key to skip.
func (f *File) EachRecord(wrapper, skip string, visit func(*conf.Node) bool) error {
	j := f.JSON()
	record := func() error {
		node := &conf.Node{Kind: conf.Map}
		j.startTree()
		err := j.Members(func(key string) error {
			if node.At.Line == 0 {
				node.At = j.Place()
			}
			if key == skip {
				return j.Skip()
			}
			value, err := j.tree()
			node.Keys, node.Items = append(node.Keys, key), append(node.Items, value)
			return err
		})
		if err == nil && len(node.Keys) > 0 && !visit(node) {
			return errStopped
		}
		return err
	}
	wrapped := func() error {
		return j.Members(func(key string) error {
			if key == wrapper {
				return j.Items(record)
			}
			return j.Skip()
		})
	}
	if wrapper == "" {
		wrapped = record
	}
	if err := j.Each(wrapped); !errors.Is(err, errStopped) {
		return err
	}
	return nil
}

// Records returns a header with every key of f's records, and then a row for each. A key within an object follows that
// object's and a dot, and the items of an array are joined by commas. As any record may bring a new key, the file is
// read twice.
func (f *File) Records() Source {
	return func(yield func(Row) bool) error {
		_, wrapper := f.RecordKeys()
		copied, size, err := f.Copy()
		if err != nil {
			return err
		}
		pass := func(visit func(*conf.Node) bool) error {
			again, err := New(f.ctx, f.Name, io.NewSectionReader(copied, 0, size), f.options)
			if err != nil {
				return err
			}
			defer again.Close()
			return again.EachRecord(wrapper, "", visit)
		}
		keys, columns, err := gatherKeys(pass)
		if err != nil || !yield(Row{Cells: keys}) {
			return err
		}
		cells := make([]string, len(keys))
		return pass(func(record *conf.Node) bool {
			clear(cells)
			flatten(record, "", func(key, text string) { cells[columns[key]] = text })
			return yield(Row{record.At.Line, cells})
		})
	}
}

// gatherKeys returns the keys of all the records in order of first use, and the place of each among them.
func gatherKeys(pass func(visit func(*conf.Node) bool) error) (keys []string, columns map[string]int, err error) {
	columns = map[string]int{}
	var last fault.Place
	err = pass(func(record *conf.Node) bool {
		last = record.At
		flatten(record, "", func(key, _ string) {
			if _, known := columns[key]; !known && len(keys) <= maxRecordKeys {
				columns[key] = len(keys)
				keys = append(keys, key)
			}
		})
		return len(keys) <= maxRecordKeys
	})
	if len(keys) > maxRecordKeys {
		err = fault.At(last, "the records have more than %d different keys; write one object for each row", maxRecordKeys)
	}
	return keys, columns, err
}

// maxKey bounds the bytes of a key with those of the objects around it. Longer ones are left out.
const maxKey = 1000

func flatten(object *conf.Node, prefix string, visit func(key, text string)) {
	for i, key := range object.Keys {
		switch value := object.Items[i]; {
		case len(prefix)+len(key) > maxKey:
		case value.Kind == conf.Map:
			flatten(value, prefix+key+".", visit)
		case value.Kind == conf.List:
			var texts []string
			for _, item := range value.Items {
				if item.Kind == conf.Scalar {
					texts = append(texts, item.Text)
				}
			}
			visit(prefix+key, strings.Join(texts, ","))
		default:
			visit(prefix+key, value.Text)
		}
	}
}
