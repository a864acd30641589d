package sim

import "fmt"

// warnings are kept once for each format, with the first case in full.
type warnings struct {
	list     []warning
	byFormat map[string]int
}

type warning struct {
	text  string
	times int
}

// Warn tells the user of something that may spoil the result. Of the warnings with one format, the first is shown
// with the number of the others.
func (e *Engine) Warn(format string, args ...any) {
	if i, seen := e.warnings.byFormat[format]; seen {
		e.warnings.list[i].times++
		return
	}
	e.warnings.byFormat[format] = len(e.warnings.list)
	e.warnings.list = append(e.warnings.list, warning{fmt.Sprintf(format, args...), 1})
}

func (w *warnings) texts() (texts []string) {
	for _, each := range w.list {
		if each.times > 1 {
			each.text += fmt.Sprintf(" (and %d more like it)", each.times-1)
		}
		texts = append(texts, each.text)
	}
	return texts
}
