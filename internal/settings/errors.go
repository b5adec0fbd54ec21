package settings

import "fmt"

// An Error is a fault in the settings that a caller gave. It reads: the setting, the complaint, and any other setting.
type Error struct {
	Setting   Setting
	Complaint string
	Other     *Setting
}

func (e *Error) Error() string { return e.spell(func(s Setting) string { return s.Name }) }

// ForFlags returns the message with the settings named as flags.
func (e *Error) ForFlags() string { return e.spell(func(s Setting) string { return "--" + s.Flag() }) }

func (e *Error) spell(name func(Setting) string) string {
	message := name(e.Setting) + " " + e.Complaint
	if e.Other != nil {
		message += " " + name(*e.Other)
	}
	return message
}

// unused returns the error for a setting that a method would ignore.
func (s Setting) unused(task Task, method string) *Error {
	if s.Serves(task) {
		complaint := fmt.Sprintf("is for %s, but the method is %s", list(s.Methods(task)), method)
		return &Error{Setting: s, Complaint: complaint}
	}
	other := Sampling
	if task == Sampling {
		other = Fitting
	}
	complaint := fmt.Sprintf("is for %v (by %s), not for %v", other, list(s.Methods(other)), task)
	return &Error{Setting: s, Complaint: complaint}
}

// lost returns the error for a setting of the block that cannot be left out without changing what is estimated.
func (s Setting) lost(task Task, method string) *Error {
	complaint := fmt.Sprintf("must be given as %s to override the infer block's, which is for %s and not for %s",
		s.Default, list(s.Methods(task)), method)
	return &Error{Setting: s, Complaint: complaint}
}
