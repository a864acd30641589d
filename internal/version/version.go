// Package version tells which build of Planstep is running.
package version

import "runtime/debug"

// release is set by the linker in release archives.
var release = "0.1.0-dev"

// String returns the release, with the commit where the build knows it.
func String() string {
	text := release
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch {
			case setting.Key == "vcs.revision":
				text += "+" + setting.Value[:min(12, len(setting.Value))]
			case setting.Key == "vcs.modified" && setting.Value == "true":
				text += ".modified"
			}
		}
	}
	return text
}
