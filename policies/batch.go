package policies

import "github.com/planstep/planstep/policies/internal/batch"

func init() {
	RegisterScheduler("fifo", "serves jobs in order, and passes over what does not fit", batch.FIFO)
	RegisterScheduler("fcfs", "serves jobs in order, and blocks behind what does not fit", batch.FCFS)
	RegisterScheduler("easy", "fcfs, but later jobs may start if by their estimates they do not delay the first in line", batch.EASY)
	RegisterScheduler("conservative", "books a start for every waiting job, by the totals of free room; later jobs only fill the gaps", batch.Conservative)
}
