package traces_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/planstep/planstep/traces"
)

func Example() {
	trace, err := traces.Load(context.Background(), []string{"testdata/three.swf"}, traces.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer trace.Close()
	fmt.Printf("%s: %d rows, %d skipped\n", trace.Format, trace.Rows, trace.Skipped)
	for jobs := trace.Source(); ; {
		job, err := jobs.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("job %s at %v: %d tasks\n", job.ID, job.Submit, job.Stages[0].Count)
	}
	// Output:
	// swf: 3 rows, 1 skipped
	// job 1 at 0s: 4 tasks
	// job 3 at 1m: 8 tasks
}
