package scenario

// ResultKeys are the top-level keys of a scenario that concern its results and not the run.
type ResultKeys struct{}
