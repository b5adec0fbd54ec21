// Package diagnostic says what is wrong with a result, in a form that a program can act on.
// The codes are stable. The wording of the messages is not.
package diagnostic

import (
	"encoding/json"
	"slices"
)

// A Severity says what a diagnostic means for its result.
type Severity string

const (
	// SeverityFault is a reason not to trust the result.
	SeverityFault Severity = "fault"
	// SeverityWarning is less grave.
	SeverityWarning Severity = "warning"
)

// A Diagnostic is one finding of the checks on a result.
type Diagnostic struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	// Variables names all the elements concerned, the worst first where there is an order.
	Variables []string `json:"variables"`
	// Part names the model of a comparison, or the group of a job, that is concerned.
	Part    string `json:"part,omitempty"`
	Message string `json:"message"`
}

// Fault returns a reason not to trust a result.
func Fault(code Code, message string, variables ...string) Diagnostic {
	return Diagnostic{Code: code, Severity: SeverityFault, Variables: variables, Message: message}
}

// Warning returns a diagnostic that leaves a result trusted.
func Warning(code Code, message string, variables ...string) Diagnostic {
	return Diagnostic{Code: code, Severity: SeverityWarning, Variables: variables, Message: message}
}

// A List is the diagnostics of one result.
type List []Diagnostic

// Has reports whether one of them has the code.
func (l List) Has(code Code) bool {
	return slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Code == code })
}

// Trusted reports whether none is a fault.
func (l List) Trusted() bool { return l.Faults() == nil }

// Faults returns the faults among them.
func (l List) Faults() List { return l.of(SeverityFault) }

// Warnings returns the warnings among them.
func (l List) Warnings() List { return l.of(SeverityWarning) }

func (l List) of(severity Severity) (found List) {
	for _, d := range l {
		if d.Severity == severity {
			found = append(found, d)
		}
	}
	return found
}

// Messages returns their prose.
func (l List) Messages() (messages []string) {
	for _, d := range l {
		messages = append(messages, d.Message)
	}
	return messages
}

// AsWarnings returns them for a result that only builds on theirs, with a preface to each message.
func (l List) AsWarnings(preface string) List {
	warnings := slices.Clone(l)
	for i, d := range l {
		warnings[i].Severity, warnings[i].Message = SeverityWarning, preface+d.Message
	}
	return warnings
}

// OfPart returns them for a result of which theirs is a part. The messages start with its title.
func (l List) OfPart(name, title string) List {
	named := slices.Clone(l)
	for i, d := range l {
		named[i].Part, named[i].Message = name, title+": "+d.Message
	}
	return named
}

// MarshalJSON implements [json.Marshaler]. No list is null.
func (l List) MarshalJSON() ([]byte, error) {
	plain := append([]Diagnostic{}, l...)
	for i, d := range plain {
		plain[i].Variables = append([]string{}, d.Variables...)
	}
	return json.Marshal(plain)
}

// A Verdict is what the checks on a result have found. Results embed one.
type Verdict struct {
	// Diagnostics has the faults and then the warnings.
	Diagnostics List
	// Faults and Warnings are the messages of those. A fault says why the result cannot be trusted.
	Faults, Warnings []string
}

// NewVerdict returns the verdict of some diagnostics.
func NewVerdict(found ...Diagnostic) Verdict {
	faults, warnings := List(found).Faults(), List(found).Warnings()
	all := slices.Concat(faults, warnings)
	return Verdict{Diagnostics: all, Faults: faults.Messages(), Warnings: warnings.Messages()}
}

// Diagnose adds to the verdict.
func (v *Verdict) Diagnose(found ...Diagnostic) {
	*v = NewVerdict(slices.Concat(v.Diagnostics, found)...)
}
