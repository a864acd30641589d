package trace

// more lists the formats beside SWF, SWIM and the native one, in the order in which they are tried.
var more = []Format{
	sls, slsNodes, synth, rumen, rumenTopology, philly, batsim, yarnApps, google2019Machines,
	alibaba2018, alibaba2018Machines, alibaba2017, alibaba2017Machines, alibabaGPU, alibabaGPUNodes,
	google2011, google2011Machines, phillyMachines, sacct, jobTable, aleaMachines,
}

// MoreOptions are the options of those formats.
type MoreOptions struct {
	SLS     SLSOptions     `key:"sls" doc:"sizes that SLS, Rumen and SYNTH files leave open"`
	Rumen   RumenOptions   `doc:"how Rumen's jobs are replayed"`
	Alibaba AlibabaOptions `doc:"how Alibaba's traces of 2017 and 2018 are replayed"`
	Google  GoogleOptions  `doc:"how Google's events become jobs and nodes"`
	Sacct   SacctOptions   `doc:"which of Slurm's columns count"`
	Table   TableOptions   `doc:"what the cells of a table of jobs mean"`
	Columns Columns        `doc:"the columns of a table of jobs, where they lack their usual names; none leaves one unread"`
}
