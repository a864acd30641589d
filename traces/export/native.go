// Package export writes jobs as a trace.
package export

import (
	"context"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/workload"
)

// Native writes the cluster and then each job on a line. Read again, they are the same. If the cluster is a pool
// of processors, poolNodes is the number of the machine's nodes, or 0.
func Native(ctx context.Context, w io.Writer, spec cluster.Spec, poolNodes int, jobs workload.Source) error {
	out := jsontext.NewEncoder(w)
	header := conf.Encode(struct {
		Version int
		Cluster cluster.Spec
	}{1, spec})
	if poolNodes > 0 {
		header.Put("pool_nodes", conf.Encode(poolNodes))
	}
	if err := writeJSON(out, header); err != nil {
		return err
	}
	return workload.Each(ctx, jobs, func(job *workload.Job) error { return writeJSON(out, conf.Encode(job)) })
}

func writeJSON(out *jsontext.Encoder, n *conf.Node) error {
	begin, end := jsontext.BeginArray, jsontext.EndArray
	switch n.Kind {
	case conf.Null:
		return out.WriteToken(jsontext.Null)
	case conf.Scalar:
		if value := jsontext.Value(n.Text); !n.Quoted && isLiteral(value) {
			return out.WriteValue(value)
		}
		return out.WriteToken(jsontext.String(n.Text))
	case conf.Map:
		begin, end = jsontext.BeginObject, jsontext.EndObject
	}
	err := out.WriteToken(begin)
	for i, item := range n.Items {
		if err == nil && n.Kind == conf.Map {
			err = out.WriteToken(jsontext.String(n.Keys[i]))
		}
		if err == nil {
			err = writeJSON(out, item)
		}
	}
	if err != nil {
		return err
	}
	return out.WriteToken(end)
}

// isLiteral reports whether JSON has the text as a number or a truth value.
func isLiteral(text jsontext.Value) bool {
	kind := text.Kind()
	return (kind == '0' || kind == 't' || kind == 'f') && text.IsValid()
}
