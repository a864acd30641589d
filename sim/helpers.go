package sim

import "slices"

// without removes an item from a slice that has it, in place.
func without[T comparable](items []T, item T) []T {
	i := slices.Index(items, item)
	return slices.Delete(items, i, i+1)
}

func distinct[T comparable](items []T, order func(a, b T) int) []T {
	slices.SortFunc(items, order)
	return slices.Compact(items)
}

func has[T any](sorted []T, item T, order func(a, b T) int) bool {
	_, found := slices.BinarySearchFunc(sorted, item, order)
	return found
}

func signOf(positive bool) int {
	if positive {
		return 1
	}
	return -1
}
