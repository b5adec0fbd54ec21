package mcl

import (
	"math"

	"github.com/mcl-lang/mcl/diagnostic"
)

// MarshalJSON gives what mcl fit --json prints.
func (f Fit) MarshalJSON() ([]byte, error) { return marshal(newFitJSON(f)) }

type fitJSON struct {
	Method        string     `json:"method"`
	MAP           bool       `json:"map"`
	REML          bool       `json:"reml"`
	Converged     bool       `json:"converged"`
	Iterations    int        `json:"iterations"`
	LogLikelihood number     `json:"log_likelihood"`
	LogDensity    number     `json:"log_density"`
	Observations  int        `json:"observations"`
	AIC           *number    `json:"aic"`
	BIC           *number    `json:"bic"`
	ChiSquare     *ChiSquare `json:"chi_square"`
	Level         float64    `json:"level"`
	Integral      *Integral  `json:"integral"`
	diagnostic.Report
	Variables   []Estimate `json:"variables"`
	Parameters  []string   `json:"parameters"`
	Correlation [][]number `json:"correlation"`
	Optima      []Optimum  `json:"optima"`
}

func newFitJSON(f Fit) fitJSON {
	return fitJSON{
		Method: f.Method, MAP: f.MAP, REML: f.REML, Converged: f.Converged, Iterations: f.Iterations,
		Observations: f.Observations, LogLikelihood: number(f.LogLikelihood), LogDensity: number(f.LogDensity),
		AIC: criterion(f.AIC), BIC: criterion(f.BIC), ChiSquare: f.ChiSquare, Level: f.Level, Integral: f.Integral,
		Report: f.Report(), Variables: list(f.Estimates), Parameters: f.Parameters,
		Correlation: convert(f.Correlation, numbers), Optima: f.Optima,
	}
}

// criterion is null for one that is withheld.
func criterion(x float64) *number {
	if math.IsNaN(x) {
		return nil
	}
	return new(number(x))
}

// MarshalJSON implements [json.Marshaler].
func (e Estimate) MarshalJSON() ([]byte, error) {
	return marshal(struct {
		Name  string `json:"name"`
		Value number `json:"estimate"`
		SE    number `json:"se"`
		Lo    number `json:"lo"`
		Hi    number `json:"hi"`
	}{e.Name, number(e.Value), number(e.SE), number(e.Lo), number(e.Hi)})
}

// MarshalJSON implements [json.Marshaler].
func (c ChiSquare) MarshalJSON() ([]byte, error) {
	return marshal(struct {
		Value   number `json:"value"`
		Freedom int    `json:"degrees_of_freedom"`
		P       number `json:"p"`
	}{number(c.Value), c.Freedom, number(c.P)})
}

// MarshalJSON implements [json.Marshaler].
func (in Integral) MarshalJSON() ([]byte, error) {
	return marshal(struct {
		Effects []string `json:"effects"`
		Method  string   `json:"method"`
		Points  int      `json:"points"`
		Error   number   `json:"error"`
	}{in.Effects, in.Method, in.Points, number(in.Error)})
}

// MarshalJSON implements [json.Marshaler].
func (o Optimum) MarshalJSON() ([]byte, error) {
	return marshal(struct {
		LogDensity number   `json:"log_density"`
		Starts     int      `json:"starts"`
		Converged  bool     `json:"converged"`
		Values     []number `json:"values"`
	}{number(o.LogDensity), o.Starts, o.Converged, numbers(o.Values)})
}

// MarshalJSON implements [json.Marshaler].
func (p Propagated) MarshalJSON() ([]byte, error) {
	return marshal(struct {
		Name  string `json:"name"`
		Value number `json:"estimate"`
		SE    number `json:"se"`
	}{p.Name, number(p.Value), number(p.SE)})
}

// MarshalJSON gives what mcl scan --json prints. The grid is its Table, which marshals by itself.
func (s Scan) MarshalJSON() ([]byte, error) {
	best := map[string]number{}
	var height *number
	if s.Best < len(s.Rows) {
		row := s.Rows[s.Best]
		for i, value := range row[:len(row)-1] {
			best[s.Columns[i]] = number(value)
		}
		height = new(number(row[len(row)-1]))
	}
	return marshal(struct {
		Best       map[string]number `json:"best"`
		LogDensity *number           `json:"log_density"`
		diagnostic.Report
	}{best, height, s.Report()})
}

// MarshalJSON gives what mcl surf --json prints. The Points marshal by themselves.
func (s Surface) MarshalJSON() ([]byte, error) {
	var length *number
	if len(s.Points.Columns) == 2 {
		length = new(number(s.Length))
	}
	return marshal(struct {
		Seed        uint64  `json:"seed"`
		LogVolume   number  `json:"log_volume"`
		LogVolumeSE number  `json:"log_volume_se"`
		MaxError    number  `json:"max_error"`
		Length      *number `json:"length,omitempty"`
		diagnostic.Report
		Variables []Extent `json:"variables"`
	}{
		s.Seed, number(s.LogVolume), number(s.LogVolumeSE),
		number(s.MaxError), length, s.Report(), list(s.Extents),
	})
}

// MarshalJSON implements [json.Marshaler].
func (e Extent) MarshalJSON() ([]byte, error) {
	return marshal(struct {
		Name     string `json:"name"`
		Estimate number `json:"estimate"`
		Lo       number `json:"lo"`
		Hi       number `json:"hi"`
	}{e.Name, number(e.Estimate), number(e.Lo), number(e.Hi)})
}
