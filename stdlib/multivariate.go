package stdlib

func multivariateGroups() []group { return nil }
