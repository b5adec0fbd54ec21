package stdlib

func univariateGroups() []group { return nil }
