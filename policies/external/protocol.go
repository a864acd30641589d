package external

// protocol is the version of the messages below. Fields may be added within one; docs/external.md describes them.
const protocol = 1

// amounts have one number for each of the hello's resources.
type amounts []float64

type hello struct {
	Protocol  int               `json:"protocol"`
	Step      int64             `json:"step_ms"`
	Seed      uint32            `json:"seed"`
	Resources []string          `json:"resources"`
	Devices   []string          `json:"devices,omitzero"` // the resources of which each unit is a device
	Nodes     []nodeInfo        `json:"nodes"`
	Options   map[string]string `json:"options"`
	Execution *execution        `json:"execution,omitzero"`
	Placer    bool              `json:"placer,omitzero"`   // the scenario chooses one
	Function  string            `json:"function,omitzero"` // of the caller, that is to be the scheduler
}

// execution has the scenario's section of that name, with every default stated.
type execution struct {
	LaunchDelay        int64   `json:"launch_delay_ms"`
	SlowdownRack       float64 `json:"slowdown_rack"`
	SlowdownAny        float64 `json:"slowdown_any"`
	SpreadNodes        float64 `json:"spread_nodes"`
	SpreadRacks        float64 `json:"spread_racks"`
	FailureProbability float64 `json:"failure_probability"`
	Attempts           int     `json:"attempts,omitzero"`
}

type helloReply struct {
	Protocol     int  `json:"protocol"`
	OnlyWithRoom bool `json:"only_with_room"` // keep the changes back until some waiting request fits
	Last         bool `json:"last"`           // send a message after the run, whose answer may have figures
}

type nodeInfo struct {
	Node     int     `json:"node"`
	Name     string  `json:"name"`
	Rack     string  `json:"rack"`
	Label    string  `json:"label"`
	Capacity amounts `json:"capacity"`
	Speed    float64 `json:"speed,omitzero"`
}

// changes are what has happened since the last step, to be applied in the order of the fields.
type changes struct {
	Time     int64          `json:"time_ms"`
	Nodes    []nodeState    `json:"nodes,omitempty"`
	Jobs     []jobInfo      `json:"jobs,omitempty"`
	Started  []started      `json:"started,omitempty"`
	Ended    []ended        `json:"ended,omitempty"`
	Requests []requestState `json:"requests,omitempty"`
	Left     []int          `json:"left,omitempty"`
	Last     bool           `json:"last,omitzero"`
}

type nodeState struct {
	Node int  `json:"node"`
	Open bool `json:"open"`
}

type jobInfo struct {
	Job      int      `json:"job"`
	ID       string   `json:"id"`
	User     string   `json:"user"`
	Queue    string   `json:"queue"`
	Submit   int64    `json:"submit_ms"`
	Priority int      `json:"priority,omitzero"`
	Deadline int64    `json:"deadline_ms,omitzero"`
	After    []string `json:"after,omitzero"`
}

type requestState struct {
	Request  int     `json:"request"`
	Job      int     `json:"job"`
	Stage    int     `json:"stage"`
	Waiting  int     `json:"waiting"`
	Gang     int     `json:"gang"`
	Fewest   [2]int  `json:"fewest,omitzero"`
	Size     amounts `json:"size"`
	Estimate int64   `json:"estimate_ms,omitzero"` // the prediction
	Limit    int64   `json:"limit_ms,omitzero"`    // where it is not the prediction
	Priority int     `json:"priority,omitzero"`
	Label    string  `json:"label,omitzero"`
	Prefers  bool    `json:"prefers,omitzero"`
	Allowed  []int   `json:"allowed,omitzero"`
	Places   [][]int `json:"places,omitzero"`
}

type started struct {
	Container int   `json:"container"`
	Request   int   `json:"request"`
	Node      int   `json:"node"`
	Count     int   `json:"count"`
	Start     int64 `json:"start_ms"`
	Tasks     []int `json:"tasks,omitzero"`
}

type ended struct {
	Container int    `json:"container"`
	Outcome   string `json:"outcome"`
	End       int64  `json:"end_ms"`
	Count     int    `json:"count,omitzero"` // if only a part of the group has ended
}

// decisions are the program's answer to changes, applied in the order of the fields.
type decisions struct {
	Reject  []rejection    `json:"reject"`
	Preempt []int          `json:"preempt"`
	Grant   []grant        `json:"grant"`
	Wake    *int64         `json:"wake_ms"`
	Place   *placeQuestion `json:"place"`
	Room    *int           `json:"room"` // asks how many waiting containers of this request fit
}

// A placeQuestion asks where the placer would put containers. The step goes on after the answer.
type placeQuestion struct {
	Request int `json:"request"`
	Count   int `json:"count"`
}

type placed struct {
	Nodes [][2]int `json:"placed"`
}

type room struct {
	Count int `json:"room"`
}

type lastReply struct {
	Figures map[string]*float64 `json:"figures"`
}

type rejection struct {
	Job    *int   `json:"job"`
	Reason string `json:"reason"`
}

type grant struct {
	Request *int     `json:"request"`
	Count   *int     `json:"count"`
	Nodes   [][2]int `json:"nodes"`
}
