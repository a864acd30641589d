package cli

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/reports"
	"github.com/planstep/planstep/reports/render"
	"github.com/planstep/planstep/reports/split"
)

// byFlags are the flags that split the job metrics into groups.
type byFlags struct{ split.Rule }

func addByFlags(flags *pflag.FlagSet) *byFlags {
	f := new(byFlags)
	flags.StringVar(&f.By, "by", "", "split the job metrics by a `COLUMN` of jobs.arrow, an attribute or a formula")
	flags.StringSliceVar(&f.Bins, "bins", nil, "put the numbers of --by into bins with these upper `EDGES`, as in 1,8,64 or 1m,1h; none keeps each value apart")
	return f
}

func (f *byFlags) check() error {
	if f.By == "" && f.Bins != nil {
		return fault.New("--bins needs something to put into them; add --by, as in --by requested_vcores")
	}
	return nil
}

// draw adds the charts, the report and any groups to a result that is in place. It returns the groups, or nil.
func (f *byFlags) draw(ctx context.Context, out *outputFlags) (*reports.Split, error) {
	options := render.Options{NoCharts: out.noCharts}
	options.By = f.Rule
	err := options.Write(ctx, out.dir)
	if err != nil && f.By != "" {
		err = fmt.Errorf("%w\nThe result is kept in %s; split it with simulate report --by", err, out.dir)
	}
	return options.Split, err
}
