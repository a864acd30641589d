package sim

// noteChanged follows the making of a class, and whatever may change how it is merged, such as another first job.
func (l *waitLedger) noteChanged(class *waitClass) {
	if !class.changed && class.shape != nil {
		class.changed = true
		l.changed = append(l.changed, class)
	}
}

// judgeNewClasses ends an instant between steps.
func (l *waitLedger) judgeNewClasses() {
	for _, class := range l.changed[l.seen:] {
		if class.first != nil && class.reason() == nil {
			class.clock.set(l.judge(class).reason, l.engine.now)
		}
	}
	l.seen = len(l.changed)
}

// judgeAllClasses ends a step.
func (l *waitLedger) judgeAllClasses() {
	e := l.engine
	for _, class := range l.changed {
		if class.first != nil && class.changed {
			class.changed = false
			l.merge(class)
		}
	}
	l.changed, l.seen = l.changed[:0], 0
	l.judged = e.now
	for _, class := range l.unmerged.classes {
		class.clock.set(l.judge(class).reason, e.now)
	}
	for _, tree := range l.allTrees {
		if root := tree.root; root.isLeaf() {
			root.clock.set(l.judge(root.classes[0]).reason, e.now)
		} else {
			l.judgeRange(root, l.verdictAt(root, 0), l.verdictAt(root, 1))
		}
	}
}

// verdictAt judges the classes at one end of a merged class.
func (l *waitLedger) verdictAt(m *mergedClass, side int) verdict {
	return l.judge(m.end(side).classes[0])
}

// judgeRange sets the reasons of a merged class, given the verdicts at its ends.
func (l *waitLedger) judgeRange(m *mergedClass, least, most verdict) {
	if least == most {
		m.setReason(least.reason, l.engine.now)
		return
	}
	m.split(l.engine.now)
	lower, upper := m.halves[0], m.halves[1]
	lowerMost, upperLeast := least, most
	if !lower.isLeaf() {
		lowerMost = l.verdictAt(lower, 1)
	}
	if !upper.isLeaf() && lowerMost != most { // otherwise all of it has that verdict
		upperLeast = l.verdictAt(upper, 0)
	}
	l.judgeRange(lower, least, lowerMost)
	l.judgeRange(upper, upperLeast, most)
}

// merge puts a class with those that the scheduler now judges alike. It must be judged before time passes.
func (l *waitLedger) merge(class *waitClass) {
	e := l.engine
	var group any
	merger, merges := e.cfg.Scheduler.(WaitGroupMerger)
	if r := class.first.waiting.request; merges && !e.cfg.EveryStep && !r.Strict() {
		group = merger.MergedWaitGroup(r)
	}
	if old := class.merged; old != nil {
		if old.group() == group {
			return
		}
		class.clock.totals = old.addClocksTo(class.clock.totals, e.now, 1)
		l.unmerge(class)
	}
	merged := &l.unmerged
	if group != nil {
		tree := l.treeOf(treeKeyOf(class, group))
		merged = tree.leafFor(tree.sizeOf(class), &l.spareMerged)
		class.clock.set(nil, e.now)
		class.clock.totals = merged.addClocksTo(class.clock.totals, e.now, -1)
	}
	class.merged, class.index = merged, len(merged.classes)
	merged.classes = append(merged.classes, class)
}

// group returns the scheduler's merged group, which is nil for the classes that are not merged.
func (m *mergedClass) group() any {
	if m.tree == nil {
		return nil
	}
	return m.tree.group
}

func (l *waitLedger) treeOf(key treeKey) *sizeTree {
	tree := l.treeByKey[key]
	if tree == nil {
		l.spareTrees.Recycle()
		tree = l.spareTrees.Take()
		*tree = sizeTree{treeKey: key, index: len(l.allTrees)}
		l.treeByKey[key] = tree
		l.allTrees = append(l.allTrees, tree)
	}
	return tree
}

func (l *waitLedger) unmerge(class *waitClass) {
	merged := class.merged
	if merged == nil {
		return
	}
	last := merged.classes[len(merged.classes)-1]
	merged.classes[class.index], last.index = last, class.index
	merged.classes = merged.classes[:len(merged.classes)-1]
	class.merged = nil
	if tree := merged.tree; tree != nil && len(merged.classes) == 0 {
		tree.remove(merged, l.engine.now, &l.spareMerged)
		if tree.root == nil {
			l.dropTree(tree)
		}
	}
}

func (l *waitLedger) dropTree(tree *sizeTree) {
	last := l.allTrees[len(l.allTrees)-1]
	l.allTrees[tree.index], last.index = last, tree.index
	l.allTrees = l.allTrees[:len(l.allTrees)-1]
	delete(l.treeByKey, tree.treeKey)
	l.spareTrees.Give(tree)
}
