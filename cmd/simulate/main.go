// Simulate replays workloads on simulated clusters. Run `simulate --help` to see how.
package main

import "github.com/planstep/planstep/cmd/simulate/cli"

func main() { cli.Main() }
