package fair

import (
	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/policies/internal/heartbeat"
	"github.com/planstep/planstep/policies/internal/placement"
)

// Options are the keys of the scheduler. A fraction that Hadoop reads as a float32 is one here too.
type Options struct {
	Calculator       string         `default:"dominant" oneof:"dominant,memory" doc:"the root's policy is drf under dominant and fair under memory, and a queue without one has its parent's"`
	QueuePolicy      string         `oneof:"fair,drf" doc:"the policy of every queue that states none, whatever the calculator and its parent"`
	QueueMaxCapacity *cluster.Share `doc:"the max_capacity of every queue that states none; amounts bind the root too"`
	QueueMaxRunning  *int           `min:"0" doc:"the max_running of every queue that states none, parents and the root included"`
	heartbeat.UserLimits
	MasterLimit     float32          `default:"0.5" min:"0" doc:"the part of its fair share that a leaf's masters may hold; above 1 there is no limit"`
	AvoidDeadlock   bool             `default:"true" doc:"a leaf's first master passes master_limit, masters leave a quarter of the cluster and of each maximum to tasks, and no node is reserved for a request that its masters leave no room for"`
	SizeBasedWeight bool             `doc:"a job's weight is the logarithm of the memory that it holds and asks for, not 1"`
	Placement       []placement.Rule `doc:"rules that find a job's queue, tried in order (default: the queue that the job names)"`

	AssignMultiple           bool `default:"true" doc:"a heartbeat may grant more than one container"`
	DynamicMaxAssign         bool `doc:"a heartbeat stops once it has granted more than half of the node's free room; max_assign does not apply"`
	MaxAssign                int  `doc:"the most grants in one heartbeat; 0 or less is no limit"`
	ReservationEndsHeartbeat bool `doc:"a reserved node grants nothing more in the heartbeat that serves its reservation"`

	ReservationThreshold float32 `default:"2" min:"0" doc:"a request of this many increments may reserve a node; without an increment, any that is larger than the smallest so far"`
	ReservableNodes      float32 `default:"0.05" min:"0" doc:"the part of the nodes that one job may reserve"`
	SpareReservations    bool    `doc:"a request may reserve more nodes than it has tasks waiting"`
	NodeLocality         float32 `default:"-1" doc:"a stage passes up this part of the nodes, 1 at most, before it settles for a preferred rack; negative turns delay scheduling off"`
	RackLocality         float32 `default:"-1" doc:"and then this part before it settles for any node; negative turns delay scheduling off"`
	StaleRequests        bool    `doc:"a task that starts goes on asking for its other places until the step ends, when its master calls"`
	Quirks               bool    `doc:"copy the orders that Hadoop leaves to hash tables and heaps: of jobs that wait since the same time, of starved jobs and their requests, and of victims. The seed picks one of them"`
	heartbeat.OrderOptions
	heartbeat.GuardOptions
}
