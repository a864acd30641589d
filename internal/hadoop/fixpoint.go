package hadoop

func translateFixpoint(*Files, *Translation) error { return nil }
