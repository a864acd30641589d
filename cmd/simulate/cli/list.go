package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/scenario/reference"
)

var listCommand = command{
	name: "list", args: "[WHAT]",
	summary:  "list the policies and trace formats with their options, or the scenario keys",
	examples: []string{"simulate list", "simulate list scheduler", "simulate list easy", "simulate list keys"},
	setup: func(flags *pflag.FlagSet) action {
		var out outputFlags
		flags.BoolVar(&out.json, "json", false, "print the list as JSON")
		return func(_ context.Context, con *console, args []string) error {
			topics, err := topicsNamed(strings.Join(args, ""))
			if err != nil {
				return err
			}
			return out.print(con, jsonOf(topics), reference.Text(topics))
		}
	},
}

// topicsNamed returns the topic or the items of a name; with none, all but the scenario keys.
func topicsNamed(name string) (found []reference.Topic, err error) {
	topics := reference.Topics()
	if name == "" {
		return topics[:len(topics)-1], nil
	}
	var names, itemNames []string
	for _, topic := range topics {
		if name == topic.Name || name == topic.Name+"s" {
			return []reference.Topic{topic}, nil
		}
		names = append(names, topic.Name)
		topic.Items = slices.DeleteFunc(topic.Items, func(item reference.Item) bool {
			if !strings.ContainsAny(item.Name, ".(") {
				itemNames = append(itemNames, item.Name)
			}
			return item.Name != name && !strings.HasPrefix(item.Name, name+".")
		})
		if len(topic.Items) > 0 {
			found = append(found, topic)
		}
	}
	if found == nil {
		err = fault.New("%s", fault.Unknown("topic", name, append(names, itemNames...)))
	}
	return found, err
}
