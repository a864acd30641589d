package format

// more lists the formats beside SWF, SWIM and the native one, in the order in which they are tried.
var more []Format

// MoreOptions are the options of those formats.
type MoreOptions struct{}
