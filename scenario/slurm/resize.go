package slurm

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/hostlist"
)

// Resize gives the site some number of nodes. It leaves nodes out, or adds copies of them, at even intervals, so that
// lines and partitions keep their proportions. The copies of n7 are n7+1, n7+2 and so on, and are in its partitions.
func (t *Translation) Resize(wanted int) error {
	if wanted > hostlist.MaxHosts {
		return fault.New("a site of Slurm's has at most %d nodes here; give fewer", hostlist.MaxHosts)
	}
	groups, entries := t.Tree.Find("cluster.nodes"), t.Tree.Find("scheduler.nodes")
	var hosts []string
	for _, group := range groups.Items {
		hosts = append(hosts, expand(group.Get("name").Text)...)
	}
	if wanted == len(hosts) {
		return nil
	}
	copies := map[string]int{}
	amongFirst := func(count int) int { return (2*count*wanted + len(hosts)) / (2 * len(hosts)) }
	for i, host := range hosts {
		copies[host] = amongFirst(i+1) - amongFirst(i)
	}
	for _, group := range groups.Items {
		count := resizeList(group.Get("name"), copies)
		group.Get("count").Text = strconv.Itoa(count)
	}
	for _, entry := range entries.Items {
		resizeList(entry.Get("names"), copies)
	}
	for _, partition := range t.Tree.Find("scheduler.partitions").Items {
		if nodes := partition.Get("nodes"); nodes != nil {
			resizeList(nodes, copies)
		}
	}
	groups.Items = slices.DeleteFunc(groups.Items, func(group *conf.Node) bool { return group.Get("name").Text == "" })
	entries.Items = slices.DeleteFunc(entries.Items, func(entry *conf.Node) bool { return entry.Get("names").Text == "" })
	return nil
}

// expand returns no host for a bad list, which is left for the scheduler to refuse.
func expand(list string) []string {
	hosts, _ := hostlist.Expand(list)
	return hosts
}

// resizeList has a list name each of its hosts in so many copies, and returns how many hosts it then has.
func resizeList(list *conf.Node, copies map[string]int) (count int) {
	hosts := expand(list.Text)
	if len(hosts) == 0 {
		return 0
	}
	var items []string
	for _, host := range hosts {
		times, known := copies[host]
		if times > 0 || !known {
			items = append(items, host)
		}
		if times > 1 {
			items = append(items, fmt.Sprintf("%s+[1-%d]", host, times-1))
		}
		count += times
	}
	list.Text = strings.Join(items, ",")
	return count
}
