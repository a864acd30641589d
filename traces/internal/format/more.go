package format

// more lists the formats beside SWF, SWIM and the native one, in the order in which they are tried.
var more = []Format{sls, slsNodes, synth, rumen, rumenTopology}

// MoreOptions are the options of those formats.
type MoreOptions struct {
	SLS   SLSOptions   `key:"sls" doc:"sizes that SLS, Rumen and SYNTH files leave open"`
	Rumen RumenOptions `doc:"how Rumen's jobs are replayed"`
}
