package posterior

import (
	"errors"
	"fmt"

	"github.com/mcl-lang/mcl/diagnostic"
)

// The errors of [Subject.Check] for draws that belong elsewhere match these.
var (
	ErrOtherModel = errors.New("another model")
	ErrOtherData  = errors.New("other data")
)

// A Subject is a model with its data, as draws must know it to be used with it.
type Subject struct {
	// Name is what messages call the model.
	Name string
	// Prior is the identity of the model without its likelihood. The Output of neither counts.
	Posterior, Prior Identity
}

// A Use is what is to be done with draws.
type Use int

const (
	// ForPredicting computes or shows values draw by draw, which has a meaning for a prior or a tempered posterior too.
	ForPredicting Use = iota
	// ForScoring weighs the draws on the assumption that they are of the posterior itself.
	ForScoring
)

// Check refuses draws that are malformed, or of another model or other data. It says if they are of the prior, or
// tempered. A chain of unknown origin passes.
func (s Subject) Check(d *Draws, use Use) (found diagnostic.List, err error) {
	if d == nil || d.Len() == 0 {
		return nil, errors.New("there are no draws")
	}
	if err := d.checkShape(); err != nil {
		return nil, fmt.Errorf("the chains must be equally long, with a number for each name in every draw: %w", err)
	}
	ofPrior, tempered := false, false
	for _, o := range d.Origins {
		if !o.known() {
			continue
		}
		want := s.Posterior
		if o.Model != s.Posterior.Model && o.Model == s.Prior.Model {
			want, ofPrior = s.Prior, true
		}
		if ofPrior && use == ForScoring {
			return nil, fmt.Errorf("%s are from %w: they are of the prior of %s alone. Sample the whole model",
				o.draws(), ErrOtherModel, s.Name)
		}
		if err := s.checkOrigin(o, want); err != nil {
			return nil, err
		}
		tempered = tempered || o.Tempered
	}
	if ofPrior {
		found = append(found, diagnostic.Warning(diagnostic.PriorDraws,
			"the draws are of the prior alone, so they have not seen the observations"))
	}
	const notPosterior = "the draws were made at a temperature other than 1, so they are not of the posterior"
	switch {
	case tempered && use == ForScoring:
		found = append(found, diagnostic.Fault(diagnostic.Tempered, notPosterior+": sample again without one"))
	case tempered:
		found = append(found, diagnostic.Warning(diagnostic.Tempered, notPosterior))
	}
	return found, nil
}

func (s Subject) checkOrigin(o Origin, want Identity) error {
	switch {
	case o.Model != want.Model:
		return fmt.Errorf("%s are from %w than %s: its prior, its likelihood, or a function or a line of data that "+
			"they use differs. Give the model that was sampled, or sample this one", o.draws(), ErrOtherModel, s.Name)
	case o.Groups > 0 && o.GroupData != want.Data:
		return fmt.Errorf("%s are from %w than %s has here: they are of one group of rows. "+
			"Give only that group's rows as the data, or sample again", o.draws(), ErrOtherData, s.Name)
	case o.Groups == 0 && o.Data != want.Data:
		return fmt.Errorf("%s are from %w than %s has here. Give the data and the --set values that were sampled, "+
			"with any rows to predict as --new, or sample again", o.draws(), ErrOtherData, s.Name)
	}
	return nil
}

// draws is what a message calls the draws of an origin.
func (o Origin) draws() string {
	if o.File == "" {
		return "the draws"
	}
	return "the draws in " + o.File
}
