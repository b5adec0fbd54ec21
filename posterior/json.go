package posterior

import (
	"encoding/json"
	"math"
)

// Number is a float64 that JSON can always hold: when not finite it is "inf", "-inf" or "nan".
type Number float64

// MarshalJSON implements [json.Marshaler].
func (n Number) MarshalJSON() ([]byte, error) {
	switch x := float64(n); {
	case math.IsNaN(x):
		return []byte(`"nan"`), nil
	case math.IsInf(x, 1):
		return []byte(`"inf"`), nil
	case math.IsInf(x, -1):
		return []byte(`"-inf"`), nil
	default:
		return appendNumber(nil, x), nil
	}
}

// MarshalJSON implements [json.Marshaler]. A moment that a heavy tail rules out is null.
func (v Variable) MarshalJSON() ([]byte, error) {
	unless := func(ruledOut bool, x float64) *Number {
		if ruledOut {
			return nil
		}
		return new(Number(x))
	}
	return json.Marshal(struct {
		Name     string  `json:"name"`
		Mean     *Number `json:"mean"`
		SD       *Number `json:"sd"`
		Q5       Number  `json:"q5"`
		Q50      Number  `json:"q50"`
		Q95      Number  `json:"q95"`
		Lo       Number  `json:"lo"`
		Hi       Number  `json:"hi"`
		MCSEMean *Number `json:"mcse_mean"`
		ESSBulk  Number  `json:"ess_bulk"`
		ESSTail  Number  `json:"ess_tail"`
		RHat     Number  `json:"rhat"`
		IAT      Number  `json:"iat"`

		Period     float64    `json:"period,omitempty"`
		Categories []Category `json:"categories,omitempty"`
	}{
		v.Name, unless(v.Tail.NoMean, v.Mean), unless(v.Tail.NoVariance, v.SD),
		Number(v.Q5), Number(v.Q50), Number(v.Q95), Number(v.Lo), Number(v.Hi),
		unless(v.Tail.NoVariance, v.MCSEMean),
		Number(v.ESSBulk), Number(v.ESSTail), Number(v.RHat), Number(v.IAT), v.Turn.Period, v.Categories,
	})
}

// MarshalJSON implements [json.Marshaler].
func (s Sensitivity) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Name       string `json:"name"`
		Prior      Number `json:"prior"`
		Likelihood Number `json:"likelihood"`
		Finding    string `json:"finding,omitempty"`
	}{s.Name, Number(s.Prior), Number(s.Likelihood), s.Finding()})
}
