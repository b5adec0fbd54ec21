package density

import (
	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/infer"
	"github.com/mcl-lang/mcl/internal/model"
)

// A centrer has the machines that make a target an [infer.Centrable], and the centring that it starts with.
type centrer struct {
	prepare, centre, uncentre *ad.Machine
	firstK, firstM            []float64
}

// startCentring takes each value to be observed where it is at the heaviest peak.
func (t *Target) startCentring() {
	c := t.space.centred
	if c == nil {
		return
	}
	t.prepare, t.centre = c.prepare().NewUnboundedMachine(), c.centre().NewUnboundedMachine()
	t.firstK, t.firstM = c.firstK, make([]float64, len(c.firstK))
	if peaks := t.survey.found.Peaks; peaks != nil {
		t.FromMap(inAllLanes(peaks[0].X))
		for i, value := range lane(t.centre.Output(1), 0) {
			if !model.NotFinite(value) {
				t.firstM[i] = value
			}
		}
	}
	t.SetCentring(t.firstK, t.firstM)
}

// Centring returns the k and the m that the target starts with.
func (t *Target) Centring() (k, m []float64) { return t.firstK, t.firstM }

// SetCentring gives each observed value its k and its m.
func (t *Target) SetCentring(k, m []float64) {
	copy(t.prepare.Input(0), k)
	copy(t.prepare.Input(1), m)
	t.prepare.Run()
	ad.Spread(t.tuning, t.prepare.Output(0))
}

// Uncentre changes points to coordinates that do not depend on the centring, and says what they show of the values.
func (t *Target) Uncentre(x, grad []float64) infer.Pulls {
	if t.uncentre == nil {
		t.uncentre = t.space.centred.uncentre().NewUnboundedMachine()
	}
	m := t.uncentre
	t.load(m, x)
	copy(m.Input(len(t.space.inputs)), grad)
	m.Run()
	copy(x, m.Output(0))
	return infer.Pulls{Value: m.Output(1), Pull: m.Output(2), Scale: m.Output(3)}
}

// Centre undoes Uncentre.
func (t *Target) Centre(x []float64) {
	if t.centre == nil {
		return
	}
	t.load(t.centre, x)
	t.centre.Run()
	copy(x, t.centre.Output(0))
}
