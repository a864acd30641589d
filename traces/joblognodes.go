package traces

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/hostlist"
	"github.com/planstep/planstep/internal/minheap"
	"github.com/planstep/planstep/traces/spool"
	"github.com/planstep/planstep/workload"
)

// anyLabel allows every node.
const anyLabel = "*"

// logNodes are the nodes on which a log's jobs ran. Each is as large as the most that was in use on it at once, and
// open to the partitions whose jobs ran there. Nodes that are open to the same partitions share a label.
type logNodes struct {
	cluster string // whose names stand as they are; those of other clusters in the log follow their cluster's
	byName  map[string]*logNode
	labels  map[string][]string        // of the nodes of each partition; nil if all nodes are open to all
	sizes   map[string]map[amounts]int // how many nodes of a label have a size
}

type logNode struct {
	used, peak amounts
	partitions []string // sorted
}

// A nodeUse is one run of a job.
type nodeUse struct {
	End                       cluster.Time
	Each                      cluster.Size // on each host
	Cluster, Partition, Hosts string
}

// findNodes makes the cluster from the rows' lists of hosts, if nine in ten have one.
func (l *jobLog) findNodes() error {
	if l.rowsWithHosts == 0 {
		return nil
	}
	if 10*l.rowsWithHosts < 9*l.rows {
		l.note("only %d of %d jobs name their nodes in full, so the log does not tell the cluster", l.rowsWithHosts, l.rows)
		return nil
	}
	n := &logNodes{byName: map[string]*logNode{}}
	uses := spool.Sorter{Memory: sortingMemory}
	defer uses.Close()
	var record []byte
	err := l.eachJob(func(parts []*loggedRow) {
		for _, part := range parts {
			if row := &part.Row; row.Hosts != "" {
				n.cluster = cmp.Or(n.cluster, row.Cluster)
				record = spool.Append(record[:0], row.use())
				if err := uses.Add(int64(row.start()), 0, record); err != nil {
					l.fail(err)
				}
			}
		}
	}, func(fault.Place) {})
	if err = cmp.Or(err, uses.Sort()); err != nil {
		return err
	}
	if err := n.replay(l.Reading, uses.Records()); err != nil {
		return err
	}
	n.asCluster(l.Reading)
	l.nodes = n
	return nil
}

// use returns what a job used on its hosts. Where the log does not tell when, or others ran in its place while it was
// suspended, that is only for an instant.
func (j *loggedJob) use() *nodeUse {
	each := amountsOf(j.Size).over(j.Gang)
	if count := j.finerContainers(); count > 0 {
		each = amounts{}.plus(amountsOf(j.Size).over(count), math.Ceil(float64(count)/float64(j.Gang)))
	}
	use := &nodeUse{j.start(), each.size(), j.Cluster, j.Partition, j.Hosts}
	if turnaround, known := j.Log.Turnaround.Get(); known && !j.Suspended {
		use.End = min(j.Submit+turnaround, j.start()+j.Run)
	}
	return use
}

// replay follows the runs in order of start, to find each node's peak and its partitions.
func (n *logNodes) replay(r *Reading, next func() (spool.Record, error)) error {
	type run struct {
		each  amounts
		nodes []*logNode
	}
	var running minheap.Heap[cluster.Time, run]
	for r.Err() == nil {
		record, err := next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var use nodeUse
		spool.Decode(record.Data, &use)
		start := cluster.Time(record.Key)
		for len(running) > 0 && running[0].Key <= start {
			ended := running.Pop()
			for _, node := range ended.nodes {
				node.used = node.used.plus(ended.each, -1)
			}
		}
		started := run{amountsOf(use.Each), n.nodesOf(&use)}
		overlaps := use.End > start && !clocksMayGoBack(start)
		for _, node := range started.nodes {
			node.used = node.used.plus(started.each, 1)
			node.peak = node.peak.atLeast(started.each)
			if overlaps {
				node.peak = node.peak.atLeast(node.used)
			}
		}
		running.Push(use.End, 0, started)
		if len(n.byName) > cluster.MaxNodes {
			return fault.At(r.first.At(0),
				"the jobs name more than %d nodes; read them with --set workload.columns.hosts=none", cluster.MaxNodes)
		}
	}
	return r.Err()
}

// clocksMayGoBack reports whether a local time may occur twice, so that jobs only seem to overlap then. Summer time
// ends early on a Sunday in April, October or November.
func clocksMayGoBack(t cluster.Time) bool {
	local := time.UnixMilli(int64(t)).UTC()
	month := local.Month()
	return local.Weekday() == time.Sunday && local.Hour() >= 1 && local.Hour() < 4 &&
		(month == time.April || month == time.October || month == time.November)
}

// nodesOf returns the nodes of a run, and opens them to its partition.
func (n *logNodes) nodesOf(use *nodeUse) []*logNode {
	hosts, _ := hostlist.Expand(use.Hosts) // it was counted
	partition := n.qualified(use.Cluster, use.Partition)
	nodes := make([]*logNode, len(hosts))
	for i, host := range hosts {
		name := n.qualified(use.Cluster, host)
		if n.byName[name] == nil {
			n.byName[strings.Clone(name)] = &logNode{}
		}
		nodes[i] = n.byName[name]
		if at, known := slices.BinarySearch(nodes[i].partitions, partition); !known {
			nodes[i].partitions = slices.Insert(nodes[i].partitions, at, strings.Clone(partition))
		}
	}
	return nodes
}

func (n *logNodes) qualified(cluster, name string) string {
	if n == nil || cluster == n.cluster || cluster == "" {
		return name
	}
	return cluster + ":" + name
}

func (j *loggedJob) partitionName(n *logNodes) string { return n.qualified(j.Cluster, j.Partition) }

// asCluster makes the nodes the reading's cluster.
func (n *logNodes) asCluster(r *Reading) {
	names := slices.Sorted(maps.Keys(n.byName))
	labelOf := map[string]string{} // by set of partitions
	n.labels, n.sizes = map[string][]string{}, map[string]map[amounts]int{}
	groups := make([]cluster.NodeGroup, len(names))
	for i, name := range names {
		node := n.byName[name]
		set := strings.Join(node.partitions, "\x00")
		label := labelOf[set]
		if label == "" {
			label = labelName(node.partitions, len(labelOf)+1)
			labelOf[set], n.sizes[label] = label, map[amounts]int{}
			for _, partition := range node.partitions {
				n.labels[partition] = append(n.labels[partition], label)
			}
		}
		for t, peak := range node.peak {
			node.peak[t] = min(math.Ceil(peak-1e-6), cluster.MaxAmount) // sums of thousandths are not exact
		}
		n.sizes[label][node.peak]++
		groups[i] = cluster.NodeGroup{Name: strings.ToValidUTF8(name, "\ufffd"), Size: node.peak.size(), Label: label}
	}
	if len(labelOf) == 1 {
		n.labels = nil
	}
	hosts := r.newMachineSet().asCluster()
	for _, group := range groups {
		if n.labels == nil {
			group.Label = ""
		}
		hosts.add(r.first.At(0), group)
	}
	r.NodesInferred = true
}

// labelName returns the label of the nodes that are open to some partitions: their names, if those are short and
// plain, and else one with a number.
func labelName(partitions []string, number int) string {
	const longest = 32
	name := strings.Join(partitions, "+")
	isOdd := func(partition string) bool { return partition == "" || strings.ContainsAny(partition, "+|*# ") }
	if len(name) > longest || slices.ContainsFunc(partitions, isOdd) || name != strings.ToValidUTF8(name, "") {
		return "nodes#" + strconv.Itoa(number)
	}
	return name
}

// label returns the label with which a job may use the nodes of some partitions.
func (n *logNodes) label(partitions ...string) string {
	if n == nil || n.labels == nil {
		return ""
	}
	var labels []string
	for _, partition := range partitions {
		labels = append(labels, n.labels[partition]...)
	}
	slices.Sort(labels)
	labels = slices.Compact(labels)
	if len(labels) == 0 || len(labels) == len(n.sizes) {
		return anyLabel
	}
	return strings.Join(labels, "|")
}

// fit reports whether a stage's gang fits the empty nodes that its label allows. Without nodes, anything does.
func (n *logNodes) fit(stage *workload.Stage) bool {
	if n == nil {
		return true
	}
	allowed, count := strings.Split(stage.Label, "|"), 0.0
	each := amountsOf(stage.Size)
	each[0] = math.Ceil(each[0])
	for label, sizes := range n.sizes {
		if stage.Label != "" && stage.Label != anyLabel && !slices.Contains(allowed, label) {
			continue
		}
		for size, nodes := range sizes {
			onOne := float64(workload.MaxTasks)
			for t, amount := range each {
				if amount > 0 {
					onOne = min(onOne, math.Floor(size[t]/(math.Ceil(amount*1000)/1000)))
				}
			}
			count += onOne * float64(nodes)
		}
	}
	return count >= float64(stage.GangSize())
}
