package traces

import (
	"slices"
	"strings"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/internal/input"
)

// machineList returns the format of a table in which a row states a machine, or a group of them.
func machineList(
	name, doc string, table schema, machine func(*Reading, *row) (group cluster.NodeGroup, skipped string),
) Format {
	return Format{Name: name, Doc: doc, Machines: true, Detect: table.matches, Read: func(r *Reading) error {
		nodes := r.newMachineSet().asCluster()
		return table.read(r, func(row *row) string {
			group, skipped := machine(r, row)
			switch {
			case skipped != "":
				return skipped
			case row.bad:
				return notANumber
			default:
				return nodes.add(row.Place(), group)
			}
		})
	}}
}

var alibaba2018Machines = machineList("alibaba-2018-machines", "machine_meta of Alibaba's 2018 trace",
	schema{
		columns: strings.Fields("machine_id time_stamp? failure_domain_1 failure_domain_2? cpu_num mem_size status?"),
		looks:   func(cells []string) bool { return strings.HasPrefix(cells[0], "m_") && numbersAt(cells, 1, 4, 5) },
	},
	func(r *Reading, row *row) (cluster.NodeGroup, string) {
		const name, rack, cores, memory = 0, 2, 4, 5
		share := row.amount(memory, 100) / 100
		size := sizeOf(share*float64(r.Settings.Alibaba.Memory), row.amount(cores, cluster.MaxAmount), 0)
		return cluster.NodeGroup{Name: row.text(name), Rack: row.text(rack), Size: size}, ""
	})

var alibaba2017Machines = machineList("alibaba-2017-machines", "server_event of Alibaba's 2017 trace",
	schema{
		columns: strings.Fields(`timestamp machine_id event_type event_detail
			capacity_cpu capacity_memory capacity_disk?`),
		looks: func(cells []string) bool {
			return slices.Contains([]string{"add", "softerror", "harderror"}, strings.ToLower(cells[2])) &&
				numbersAt(cells, 0, 1, 4, 5)
		},
	},
	func(r *Reading, row *row) (cluster.NodeGroup, string) {
		const time, name, event, cores, memory = 0, 1, 2, 4, 5
		if !strings.EqualFold(row.text(event), "add") {
			return cluster.NodeGroup{}, "error event, whose end is not logged"
		}
		share := row.amount(memory, 1)
		size := sizeOf(share*float64(r.Settings.Alibaba.Memory), row.amount(cores, cluster.MaxAmount), 0)
		return cluster.NodeGroup{Name: row.text(name), Join: max(0, row.seconds(time)), Size: size}, ""
	})

var phillyMachines = machineList("philly-machines", "cluster_machine_list of Microsoft's Philly trace",
	schema{columns: strings.Fields("machine_id number_of_gpus")},
	func(_ *Reading, row *row) (cluster.NodeGroup, string) {
		const name, gpus = 0, 1
		return cluster.NodeGroup{Name: row.text(name), Size: sizeOf(0, 0, float64(row.whole(gpus, mostGPUs)))}, ""
	})

var aleaMachines = machineList("alea-machines", "the .machines files that come with the Alea simulator's SWF logs",
	schema{
		columns: strings.Fields("cluster_id cluster_name nodes cores_per_node speed ram_per_node"),
		looks: func(cells []string) bool { // a cluster's id is small, and a node's memory in KB is large
			return numbersAt(cells, 0, 2, 3, 4, 5) && !input.IsNumber(cells[1]) && cells[1] != "" &&
				len(cells[0]) <= 3 && len(cells[5]) >= 6
		},
	},
	func(_ *Reading, row *row) (cluster.NodeGroup, string) {
		const name, nodes, cores, memory = 1, 2, 3, 5
		group := cluster.NodeGroup{Count: int(row.whole(nodes, cluster.MaxNodes+1)), Rack: row.text(name)}
		group.Size = sizeOf(row.amount(memory, cluster.MaxAmount)/1024, row.amount(cores, cluster.MaxAmount), 0)
		if group.Count == 0 {
			return group, notANumber
		}
		return group, ""
	})
