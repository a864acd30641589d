package reference

import (
	"cmp"
	"fmt"
	"strings"
)

// Text writes topics for a terminal.
func Text(topics []Topic) string {
	var out strings.Builder
	for i, topic := range topics {
		if i > 0 {
			out.WriteString("\n")
		}
		fmt.Fprintf(&out, "%s\n", topic.Title)
		for _, item := range topic.Items {
			fmt.Fprintf(&out, "  %-16s %s\n", item.Name, item.Doc)
			for _, key := range item.Keys {
				setting := key.Name + ": " + cmp.Or(key.Default, "<"+key.Value+">")
				if strings.Contains(key.Value, ", ") && key.Default != "" && key.Value != "true, false" {
					key.Doc += " (" + key.Value + ")"
				}
				fmt.Fprintf(&out, "      %-38s %s\n", setting, key.Doc)
			}
		}
	}
	return out.String()
}

// Markdown writes the reference page.
func Markdown(topics []Topic) string {
	var out strings.Builder
	out.WriteString("# Reference\n\nEvery policy, format and scenario key, as `simulate list` and `simulate list keys` print them. " +
		"[Scenarios](scenarios.md) explains\ntimes, amounts and shares. A distribution is one value, or has [these keys](#workloadestimate_factor).\n" +
		"This page is generated: `PLANSTEP_UPDATE=1 go test ./scenario/reference` rewrites it.\n")
	text := strings.NewReplacer("|", `\|`, "*", `\*`, "<", "&lt;").Replace
	for _, topic := range topics {
		fmt.Fprintf(&out, "\n## %s\n\n", topic.Title)
		if topic.Name != "keys" {
			out.WriteString("| Name | What it is |\n|---|---|\n")
			for _, item := range topic.Items {
				fmt.Fprintf(&out, "| `%s` | %s |\n", item.Name, text(item.Doc))
			}
			out.WriteString("\n")
		}
		for _, item := range topic.Items {
			if len(item.Keys) == 0 {
				continue
			}
			fmt.Fprintf(&out, "### %s\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n", item.Name)
			for _, key := range item.Keys {
				fmt.Fprintf(&out, "| `%s` | %s | %s | %s |\n", key.Name, text(key.Value), text(key.Default), text(key.Doc))
			}
			out.WriteString("\n")
		}
	}
	return strings.TrimSpace(strings.ReplaceAll(out.String(), "\n\n\n", "\n\n")) + "\n"
}
