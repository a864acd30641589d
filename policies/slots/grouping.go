package slots

// picksInARow returns how many picks in a row, from 1 to most, would go to the first stage of the first queue: until it
// meets a limit, or its queue has used more than the next. They make one grant, which is cheaper than many.
func picksInARow(st *stage, most int) int {
	if st.pool.orders.mayChangeWithGrant() {
		return 1
	}
	sh, asking := st.account.share, st.pool.order.asking.Items()
	most = min(most, st.Waiting())
	if len(asking) == 1 && sh.maximum == noMaximum && !sh.queue.limitsUsers() {
		return max(most, 1)
	}
	count := 1
	for ; count < most && st.account.limit(st.slots, count*st.slots) == nil; count++ {
		if len(asking) > 1 && sh.usageWith(count*st.slots) > asking[1].usage {
			break
		}
	}
	return count
}
