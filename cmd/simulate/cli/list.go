package cli

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/planstep/planstep/internal/fault"
	"github.com/planstep/planstep/internal/reference"
)

func init() {
	commands = append(commands, command{
		name: "list", rank: 95, args: "[WHAT]", summary: "list the policies and trace formats with their options, or the scenario keys",
		examples: []string{"simulate list", "simulate list scheduler", "simulate list easy", "simulate list keys"},
		setup: func(flags *pflag.FlagSet) func(context.Context, *console, []string) error {
			asJSON := flags.Bool("json", false, "print the list as JSON")
			return func(_ context.Context, con *console, args []string) error {
				topics, err := topicsNamed(strings.Join(args, ""))
				if err != nil {
					return err
				}
				if *asJSON {
					return json.NewEncoder(con.out).Encode(topics)
				}
				_, err = io.WriteString(con.out, reference.Text(topics))
				return err
			}
		},
	})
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
