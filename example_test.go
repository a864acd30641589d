package planstep_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/planstep/planstep"
)

// Run one scenario under two schedulers, and read a figure from each summary.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "result")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	for _, scheduler := range []string{"fcfs", "easy"} {
		scenario, err := planstep.Load(ctx, planstep.Input{File: "testdata/backfill.yaml", Set: []string{"scheduler=" + scheduler}})
		if err != nil {
			log.Fatal(err)
		}
		result, err := scenario.Run(ctx, planstep.Output{Dir: dir, Force: true, NoCharts: true})
		if err != nil {
			log.Fatal(err)
		}
		scenario.Close()
		fmt.Printf("%s: mean wait %.0f s\n", scheduler, result.Metrics["wait_s.mean"])
	}
	// Output:
	// fcfs: mean wait 440 s
	// easy: mean wait 180 s
}

func ExampleIsBadInput() {
	_, err := planstep.Load(context.Background(), planstep.Input{File: "testdata/backfill.yaml", Set: []string{"step=soon"}})
	fmt.Println(planstep.IsBadInput(err))
	// Output: true
}
