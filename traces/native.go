package traces

import (
	"reflect"
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/input"
	"github.com/planstep/planstep/workload"
)

var native = Format{
	Name: "native", Doc: "JSON Lines: one job a line, with the keys of workload.jobs", KeepTimes: true,
	Detect: detectNative, Read: readNative,
}

// nativeKeys are those that only a native job has, and a likely slip for the first.
var nativeKeys = []string{"stages", "stage", "program", "master", "reservation"}

// detectNative also takes JSON that is broken before its first key, to say where.
func detectNative(f *input.File) bool {
	isHeaderKey := func(key string) bool { return key == "version" || key == "cluster" || key == "pool_nodes" }
	isHeader := !slices.ContainsFunc(f.FirstKeys(), func(key string) bool { return !isHeaderKey(key) })
	return hasKey(nativeKeys...)(f) || isHeader && strings.HasPrefix(strings.TrimLeft(f.Head, "[ \t\r\n"), "{")
}

// A nativeHeader is the optional first line of a native trace.
type nativeHeader struct {
	Version   int `default:"1"`
	Cluster   *cluster.Spec
	PoolNodes int `min:"0"`
}

func readNative(r *Reading) error {
	decoder := conf.Decoder{Types: slices.Clone(r.Settings.Types)}
	return r.Each(func(f *input.File) error {
		return f.JSON().EachValue(func(node *conf.Node) error {
			if node.Get("version") != nil || node.Get("cluster") != nil {
				return readNativeHeader(r, node, &decoder)
			}
			r.Rows++
			var job workload.Job
			if err := decoder.Decode(node, &job); err != nil {
				return err
			}
			if err := job.Check(); err != nil {
				return node.Locate(err)
			}
			r.Add(&job, node.At)
			return nil
		})
	})
}

// readNativeHeader takes the cluster, and lets the decoder know its resource types.
func readNativeHeader(r *Reading, node *conf.Node, decoder *conf.Decoder) error {
	if version := node.Get("version"); version != nil {
		if number, _ := input.Finite(version.Text); number != 1 {
			return fault.At(version.At, "version %s of the native format is unknown; this program reads version 1",
				fault.Quote(version.String()))
		}
	}
	if resources := node.Find("cluster.resources"); resources != nil {
		var types cluster.Types
		if err := decoder.Decode(resources, &types); err != nil {
			return fault.Under(err, "cluster", "resources")
		}
		decoder.Types = append(decoder.Types, types.Names()...)
	}
	var header nativeHeader
	if err := decoder.Decode(node, &header); err != nil || header.Cluster == nil {
		return err
	}
	if r.Cluster != nil && !reflect.DeepEqual(r.Cluster, header.Cluster) {
		return fault.At(node.At, "this header states another cluster than an earlier one; keep one of them")
	}
	r.Cluster, r.PoolNodes = header.Cluster, max(r.PoolNodes, header.PoolNodes)
	_, err := r.Cluster.Types()
	if err == nil && len(r.Cluster.Nodes) > 0 {
		_, err = cluster.New(*r.Cluster)
	}
	return node.Locate(fault.Under(err, "cluster"))
}
