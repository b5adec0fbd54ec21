package diagnostic

// A Report is the part of a result's JSON that says what is wrong with it, in prose and for programs.
type Report struct {
	// Warnings has the messages of the faults too.
	Warnings    []string `json:"warnings"`
	Diagnostics List     `json:"diagnostics"`
}

// Report returns the verdict as JSON has it.
func (v Verdict) Report() Report {
	return Report{Warnings: append([]string{}, v.Diagnostics.Messages()...), Diagnostics: v.Diagnostics}
}
