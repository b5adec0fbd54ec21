package cli

import "slices"

// A command is one verb of mcl. Its flags are the fields of a struct, which kong fills in.
type command struct {
	name, summary string
	runner
}

type runner interface {
	// Help is the text that follows the summary in the command's own help. It ends with an example.
	Help() string
	run(*console) error
}

// commands lists the commands in the order of mcl --help.
func commands() []command {
	return []command{
		{"run", "Fit or sample, whichever the model calls for.", new(runCommand)},
		{"sample", "Draw from a model's posterior, and summarise it.", new(sampleCommand)},
		{"fit", "Find the maximum likelihood estimates, or the posterior mode.", new(fitCommand)},
		{"simulate", "Draw a data set from a model.", new(simulateCommand)},
		{"predict", "Predict from saved draws, for the data's rows or for new ones.", new(predictCommand)},
		{"compare", "Rank models by cross-validation or by their evidence.", new(compareCommand)},
		{"scan", "Tabulate the profile likelihood on a grid.", new(scanCommand)},
		{"surf", "Map a level surface of the likelihood.", new(surfCommand)},
		{"check", "Find a model's errors without running it.", new(checkCommand)},
		{"summary", "Summarise saved draws.", new(summaryCommand)},
		{"plot", "Draw one figure, as SVG, PNG or PDF.", new(plotCommand)},
		{"report", "Write one HTML page with the verdict, the table and plots.", new(reportCommand)},
		{"logp", "Print the log density and its gradient at one point.", new(logpCommand)},
		{"eval", "Run statements, and print the last value.", new(evalCommand)},
		{"repl", "Calculate, build a model and explore its draws at a prompt.", new(replCommand)},
		{"fmt", "Lay model files out in the standard way.", new(fmtCommand)},
		{"completion", "Print a script that completes mcl's commands in a shell.", new(completionCommand)},
		{"doc", "Describe a function or a distribution, or list them all.", new(docCommand)},
		{"version", "Print the version.", new(versionCommand)},
	}
}

func find(all []command, name string) (command, bool) {
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == name }); i >= 0 {
		return all[i], true
	}
	return command{}, false
}
