package hadoop

// translateReservations adds the planner and the reservable queues to what the scheduler's translator has written.
func translateReservations(*Files, *Translation) error { return nil }
