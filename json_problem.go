package mcl

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// MarshalJSON implements [json.Marshaler].
func (p Parameter) MarshalJSON() ([]byte, error) {
	return marshal(struct {
		Name  string `json:"name"`
		Shape []int  `json:"shape"`
	}{p.Name, list(p.Shape)})
}

// MarshalJSON gives what mcl logp --json prints.
func (d Density) MarshalJSON() ([]byte, error) {
	gradient := map[string]Array{}
	for i := range min(len(d.names), len(d.Gradient)) {
		gradient[d.names[i]] = d.Gradient[i]
	}
	return marshal(struct {
		LogPrior      number           `json:"log_prior"`
		LogLikelihood number           `json:"log_likelihood"`
		Gradient      map[string]Array `json:"gradient"`
	}{number(d.LogPrior), number(d.LogLikelihood), gradient})
}

// MarshalJSON implements [json.Marshaler].
func (c GradientCheck) MarshalJSON() ([]byte, error) {
	return marshal(struct {
		Error       number `json:"gradient_error"`
		Parameter   string `json:"parameter,omitempty"`
		Agrees      bool   `json:"agrees"`
		Checked     int    `json:"checked"`
		Coordinates int    `json:"coordinates"`
	}{number(c.Error), c.Parameter, c.Agrees(), c.Checked, c.Coordinates})
}

// MarshalJSON gives what mcl simulate --json prints, and any Data as [Simulation.WriteJSON] writes it.
func (s Simulation) MarshalJSON() ([]byte, error) {
	parameters := map[string]Array{}
	for _, p := range s.Parameters {
		parameters[p.Name] = p.Array
	}
	var data bytes.Buffer
	if s.Data != nil {
		if err := s.WriteJSON(&data); err != nil {
			return nil, err
		}
	}
	return marshal(struct {
		Seed       uint64           `json:"seed"`
		Parameters map[string]Array `json:"parameters"`
		Warnings   []string         `json:"warnings"`
		Data       json.RawMessage  `json:"data,omitempty"`
	}{s.Seed, parameters, list(s.Warnings), data.Bytes()})
}

// MarshalJSON implements [json.Marshaler].
func (e Envelope) MarshalJSON() ([]byte, error) {
	return marshal(struct {
		Name        string   `json:"name"`
		Discrete    bool     `json:"discrete"`
		X           []number `json:"x"`
		LogDensity  []number `json:"log_density"`
		LogProposal []number `json:"log_proposal"`
		LogBound    number   `json:"log_bound"`
	}{e.Name, e.Discrete, numbers(e.X), numbers(e.LogDensity), numbers(e.LogProposal), number(e.LogBound)})
}

// MarshalJSON implements [json.Marshaler].
func (o Outcome) MarshalJSON() ([]byte, error) {
	kind, ok := map[OutcomeKind]string{Continuous: "continuous", Discrete: "discrete", Binary: "binary"}[o.Kind]
	if !ok {
		return nil, fmt.Errorf("there is no outcome of kind %d", o.Kind)
	}
	return marshal(struct {
		Name         string        `json:"name"`
		Kind         string        `json:"kind"`
		Censored     bool          `json:"censored"`
		Labels       []string      `json:"labels,omitempty"`
		Observations []Observation `json:"observations"`
		Weights      []number      `json:"weights,omitempty"`
	}{o.Name, kind, o.Censored, o.Labels, list(o.Observations), numbers(o.Weights)})
}

// MarshalJSON implements [json.Marshaler].
func (o Observation) MarshalJSON() ([]byte, error) {
	return marshal(struct {
		Name    string `json:"name"`
		Value   number `json:"value"`
		Error   number `json:"error"`
		Lo      number `json:"lo"`
		Hi      number `json:"hi"`
		AtMost  bool   `json:"at_most"`
		AtLeast bool   `json:"at_least"`
	}{o.Name, number(o.Value), number(o.Error), number(o.Lo), number(o.Hi), o.AtMost, o.AtLeast})
}
