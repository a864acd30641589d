package conf

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/planstep/planstep/internal/fault"
)

// MaxDepth is how deep the values of a document may nest.
const MaxDepth = 100

// maxAliased bounds the values that aliases may add to a document, since they can expand exponentially.
const maxAliased = 500_000

var yamlLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// ParseYAML reads one YAML document; an empty one is Null.
func ParseYAML(data []byte, file string) (*Node, error) {
	var document yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	err := decoder.Decode(&document)
	if errors.Is(err, io.EOF) {
		return &Node{At: fault.Place{File: file}}, nil
	}
	for err == nil {
		var further yaml.Node
		err = decoder.Decode(&further)
		if err == nil && further.Content[0].Tag != "!!null" {
			return nil, fault.At(fault.Place{File: file, Line: further.Line},
				"a second document starts here; keep one to a file")
		}
	}
	if !errors.Is(err, io.EOF) {
		place, text := fault.Place{File: file}, err.Error()
		if prefix := yamlLine.FindStringSubmatch(text); prefix != nil {
			place.Line, _ = strconv.Atoi(prefix[1]) // 0 where the parser names no line
			text = text[len(prefix[0]):]
		}
		return nil, fault.At(place,
			"not valid YAML: %s; check brackets and quotes, indent with spaces, and save as UTF-8", text)
	}
	return (&yamlReader{file: file}).convert(document.Content[0], 0, false)
}

// ParseValue reads a value given on the command line: a YAML list or map in brackets, a quoted text, null, or plain
// text.
func ParseValue(text string, at fault.Place) (*Node, error) {
	if text == "null" {
		return &Node{At: at}, nil
	}
	if text == "" || !strings.ContainsAny(text[:1], `[{"'`) {
		return NewScalar(text, at), nil
	}
	node, err := ParseYAML([]byte(text), at.File)
	if err == nil {
		node.moveTo(at)
	}
	return node, err
}

func (n *Node) moveTo(at fault.Place) {
	n.At = at
	for _, item := range n.Items {
		item.moveTo(at)
	}
}

type yamlReader struct {
	file    string
	aliased int
}

func (r *yamlReader) convert(y *yaml.Node, depth int, inAlias bool) (*Node, error) {
	at := fault.Place{File: r.file, Line: y.Line}
	if inAlias {
		r.aliased++
	}
	switch {
	case depth > MaxDepth:
		return nil, fault.At(at, "values nest more than %d deep; flatten them", MaxDepth)
	case r.aliased > maxAliased:
		return nil, fault.At(at,
			"aliases expand to more than %d values; use a trace or a generator for so many", maxAliased)
	case y.Kind == yaml.AliasNode:
		return r.convert(y.Alias, depth+1, true)
	case y.Kind == yaml.ScalarNode && y.Tag == "!!null":
		return &Node{At: at}, nil
	case y.Kind == yaml.ScalarNode:
		return &Node{Kind: Scalar, Text: y.Value, Quoted: y.Tag == "!!str", At: at}, nil
	case y.Kind == yaml.MappingNode:
		node := newCollection(Map, len(y.Content)/2, at)
		return node, r.fillMap(node, y, depth, inAlias)
	}
	node := newCollection(List, len(y.Content), at)
	for _, item := range y.Content {
		child, err := r.convert(item, depth+1, inAlias)
		if err != nil {
			return nil, err
		}
		node.Items = append(node.Items, child)
	}
	return node, nil
}

func (r *yamlReader) fillMap(node *Node, y *yaml.Node, depth int, inAlias bool) error {
	var merged []*Node
	seen := map[string]bool{}
	for i := 0; i < len(y.Content); i += 2 {
		key := y.Content[i]
		value, err := r.convert(y.Content[i+1], depth+1, inAlias)
		if err != nil {
			return err
		}
		value.At.Line = key.Line
		switch {
		case key.Tag == "!!merge" && value.Kind == List:
			merged = append(merged, value.Items...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case seen[key.Value]:
			return fault.At(value.At, "key %s is given twice; remove one", fault.Quote(key.Value))
		default:
			seen[key.Value] = true
			node.add(key.Value, value)
		}
	}
	for _, base := range merged {
		if base.Kind != Map {
			return fault.At(base.At, "<< merges keys, and this value has none; give it an alias of a map")
		}
		for i, key := range base.Keys {
			if !seen[key] {
				seen[key] = true
				node.add(key, base.Items[i])
			}
		}
	}
	return nil
}
