package hadoop

import (
	"cmp"
	"slices"

	"github.com/planstep/planstep/internal/conf"
	"github.com/planstep/planstep/internal/fault"
)

// typeName returns our name for one of Hadoop's resource types.
func typeName(name string) string {
	switch name {
	case "memory-mb":
		return "memory"
	case "yarn.io/gpu", "gcores":
		return "gpu"
	}
	return name
}

// translateYARN writes what applies under both of YARN's schedulers: the step, the resource types and the sizes of
// containers.
func translateYARN(f *Files, t *Translation) error {
	put(t.Tree, millis(f.or("1000", "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms")), "step")
	t.Labels = isTrue(f.boolean("yarn.node-labels.enabled"))
	if err := translateProfiles(f, t, translateTypes(f, t)); err != nil {
		return err
	}
	length := f.or("0", "yarn.nodemanager.opportunistic-containers-max-queue-length")
	if !isTrue(f.boolean("yarn.resourcemanager.opportunistic-container-allocation.enabled")) {
		length.Text = "0"
	}
	put(t.Tree, length, "cluster", "opportunistic_queue")
	return nil
}

// A hadoopType is a resource type with the keys and defaults that Hadoop has for it.
type hadoopType struct {
	name                              string
	suffix, nodeKey                   string // of its older keys
	minimum, maximum, increment, node string
}

// translateTypes declares the resource types, and returns them for translateProfiles.
func translateTypes(f *Files, t *Translation) []hadoopType {
	types := []hadoopType{
		{"memory-mb", "mb", "memory-mb", "1024", "8192", "1024", "8192"},
		{"vcores", "vcores", "cpu-vcores", "1", "4", "1", "8"},
	}
	list := f.text("yarn.resource-types")
	names := split(list)
	if gcores := slices.IndexFunc(f.keys, isGcoresKey); gcores >= 0 {
		names = append(names, "gcores")
		list = cmp.Or(list, f.raw(f.keys[gcores]))
	}
	declared := &conf.Node{Kind: conf.List}
	for _, name := range names {
		if slices.Contains(t.Types, typeName(name)) {
			continue
		}
		typ := hadoopType{name: name}
		if typeName(name) == "gpu" {
			typ.suffix, typ.nodeKey = "gcores", "gcores"
		}
		if name == "gcores" {
			typ.maximum, typ.increment = "8", "1"
		}
		item := &conf.Node{Kind: conf.Map, At: list.At}
		put(item, conf.NewScalar(typeName(name), list.At), "name")
		put(item, f.get("yarn.resource-types."+name+".units"), "unit")
		declared.Items = append(declared.Items, item)
		types, t.Types = append(types, typ), append(t.Types, typeName(name))
	}
	if len(declared.Items) > 0 {
		put(t.Tree, declared, "cluster", "resources")
	}
	return types
}

func isGcoresKey(key string) bool {
	return slices.Contains([]string{"yarn.nodemanager.resource.gcores", "yarn.scheduler.minimum-allocation-gcores",
		"yarn.scheduler.maximum-allocation-gcores", "yarn.scheduler.increment-allocation-gcores"}, key)
}

// translateProfiles writes the profiles, the bounds and the size of a node. A bound's default yields to the profile of
// its name.
func translateProfiles(f *Files, t *Translation, types []hadoopType) error {
	profiles, err := readProfiles(f, t)
	if err != nil {
		return err
	}
	put(t.Tree, profiles, "cluster", "profiles")
	for _, typ := range types {
		name := typeName(typ.name)
		bound := func(key, hadoopName, otherwise string) {
			keys := []string{"yarn.resource-types." + typ.name + "." + hadoopName + "-allocation",
				"yarn.scheduler." + hadoopName + "-allocation-" + typ.suffix}
			value := f.get(keys...)
			if value == nil && otherwise != "" && profiles.Get(hadoopName).Get(name) == nil {
				value = f.or(otherwise, keys[1])
			}
			put(t.Tree, value, "cluster", key, name)
		}
		bound("min_allocation", "minimum", typ.minimum)
		bound("max_allocation", "maximum", typ.maximum)
		bound("increment", "increment", typ.increment)
		size := f.get("yarn.nodemanager.resource-type."+typ.name, "yarn.nodemanager.resource."+typ.nodeKey)
		if (size == nil || size.Text == "-1") && typ.node != "" {
			size = fixed(typ.node, "yarn.nodemanager.resource."+typ.nodeKey)
		}
		put(t.NodeSize, size, name)
	}
	return nil
}

func readProfiles(f *Files, t *Translation) (*conf.Node, error) {
	switch enabled := isTrue(f.boolean(profilesKey + "enabled")); {
	case f.profiles == nil:
		return nil, nil
	case !enabled:
		f.warn(f.profiles.At, "the profiles are ignored, as in Hadoop, since %senabled is not true", profilesKey)
		return nil, nil
	}
	profiles := f.profiles.Clone()
	for i, profile := range profiles.Items {
		if profile.Get("memory-mb") == nil || profile.Get("vcores") == nil {
			return nil, fault.At(profile.At, "profile %q lacks memory-mb or vcores; give both", profiles.Keys[i])
		}
		for k, key := range profile.Keys {
			profile.Keys[k] = typeName(key)
			if !slices.Contains(t.Types, profile.Keys[k]) {
				return nil, fault.At(profile.Items[k].At,
					"profile %q has the type %q; declare that in yarn.resource-types", profiles.Keys[i], key)
			}
		}
	}
	return profiles, nil
}
