package fault

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown words the refusal of a name that is not among the valid ones, such as
// `unknown key "vcore"; did you mean "vcores"? Valid: memory, vcores`.
func Unknown(what, name string, valid []string) string {
	const mostListed = 40
	text := fmt.Sprintf("unknown %s %s", what, Quote(name))
	if len(valid) == 0 {
		return text + "; there is none to choose from here"
	}
	list := strings.Join(valid[:min(len(valid), mostListed)], ", ")
	if len(valid) > mostListed {
		list += ", ..."
	}
	if near := nearest(name, valid); near != "" {
		return fmt.Sprintf("%s; did you mean %q? Valid: %s", text, near, list)
	}
	return text + "; use one of: " + list
}

// nearest returns the valid name that takes the fewest edits, if those leave half of the name as it is.
func nearest(name string, valid []string) string {
	const longest = 100
	if len(name) > longest {
		return ""
	}
	best, fewest := "", len(name)/2+1
	for _, candidate := range valid {
		if edits := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); edits < fewest {
			best, fewest = candidate, edits
		}
	}
	return best
}
