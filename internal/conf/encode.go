package conf

import (
	"reflect"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/fault"
)

// Encode returns the tree that decodes to settings. It states every key that has a default, so that the tree means
// the same if a default changes, and leaves out the other zero values.
func Encode(settings any) *Node { return encode(reflect.ValueOf(settings)) }

func encode(v reflect.Value) *Node {
	switch t := v.Type(); {
	case t == nodeType:
		return v.Interface().(*Node)
	case isAmounts(t):
		node := newCollection(Map, v.Len(), fault.Place{})
		amounts := reflect.New(t)
		amounts.Elem().Set(v)
		for i := range v.Len() {
			name, text := amounts.Interface().(Amounts).TextAt(i)
			node.Put(name, &Node{Kind: Scalar, Text: text})
		}
		return node
	case IsScalar(t):
		return formatScalar(v)
	case t.Kind() == reflect.Pointer:
		return encode(v.Elem())
	case t.Kind() == reflect.Slice:
		node := newCollection(List, v.Len(), fault.Place{})
		for i := range v.Len() {
			node.Items = append(node.Items, encode(v.Index(i)))
		}
		return node
	case t.Kind() == reflect.Map:
		node := newCollection(Map, v.Len(), fault.Place{})
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			node.add(key.String(), encode(v.MapIndex(key)))
		}
		return node
	}
	return encodeStruct(v)
}

func encodeStruct(v reflect.Value) *Node {
	l := layoutOf(v.Type())
	if l.texts {
		return encodeTexts(v)
	}
	if l.list != nil && !v.FieldByIndex(l.list.index).IsZero() {
		return encode(v.FieldByIndex(l.list.index))
	}
	node := newCollection(Map, min(len(l.keyed), 8), fault.Place{}) // few structs state more
	for _, field := range l.keyed {
		value := v.FieldByIndex(field.index)
		nothing := value.Kind() == reflect.Pointer && value.IsNil()
		if nothing || value.IsZero() && field.Default == "" && !field.Required && !hasDefaults(field.Type) {
			continue
		}
		if child := encode(value); field.Inline {
			node.Keys, node.Items = append(node.Keys, child.Keys...), append(node.Items, child.Items...)
		} else {
			node.Put(field.Key, child)
		}
	}
	if l.scalar != nil && l.scalar.Key == "" && len(node.Keys) == 0 {
		if value := v.FieldByIndex(l.scalar.index); value.Kind() != reflect.Pointer || !value.IsNil() {
			return encode(value)
		}
	}
	return node
}

func encodeTexts(v reflect.Value) *Node {
	node, texts := &Node{Kind: Map}, reflect.New(v.Type())
	texts.Elem().Set(v)
	for name, text := range texts.Interface().(Texts).All() {
		node.add(name, &Node{Kind: Scalar, Text: text, Quoted: true})
	}
	return node
}

// hasDefaults reports whether a section, when absent, is other than zero.
func hasDefaults(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !IsScalar(t) &&
		slices.ContainsFunc(layoutOf(t).keyed, func(field *Field) bool {
			return field.Default != "" || hasDefaults(field.Type)
		})
}
