package latent

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/ad"
)

func TestATransportIsAnExactChangeOfVariables(t *testing.T) {
	const n = 60
	u, z, tau := ad.Input(n), ad.Input(n), ad.Input()
	ramp := floats.Span(make([]float64, n), -1, 2)
	logDensity := ad.Concat(
		u.Part(1, n-1).Sub(u.Part(0, n-1)).Div(tau).Square(), u.Sum().Square(), u.Sub(ad.Vector(ramp...)).Square(),
	).Sum().Scale(-0.5)
	live := NewTransport(logDensity, u)
	frozen := live.Frozen([]ad.Value{tau}, []ad.Value{ad.Scalar(0.3)})
	for _, c := range []struct {
		name string
		Transport
		tau      float64
		isNormal bool
	}{{"live", live, 0.1, true}, {"frozen here", frozen, 0.3, true}, {"frozen elsewhere", frozen, 0.1, false}} {
		effects, logJacobian := c.Effects(z)
		back := ad.Substitute([]ad.Value{c.Standardised(), logDensity}, []ad.Value{u}, []ad.Value{effects})
		m := Integrand{}.machine(1, []ad.Value{z, tau}, effects, logJacobian, back[0], ad.Gradient(back[1], z)[0])
		m.Input(1)[0] = c.tau
		at := func(effects, z []float64) {
			copy(m.Input(0), z)
			m.Run()
			copy(effects, m.Output(0))
		}
		jacobian := mat.NewDense(n, n, nil)
		fd.Jacobian(jacobian, at, ramp, &fd.JacobianSettings{Formula: fd.Central, Step: 0.1})
		at(nil, ramp)
		if want, _ := mat.LogDet(jacobian); math.Abs(m.Output(1)[0]-want) > 1e-8 {
			t.Errorf("%s: the log Jacobian is %v, want %v", c.name, m.Output(1)[0], want)
		}
		if !floats.EqualApprox(m.Output(2), ramp, 1e-7) {
			t.Errorf("%s: the way back ends at %v", c.name, m.Output(2))
		}
		if pull := floats.ScaleTo(make([]float64, n), -1, ramp); floats.EqualApprox(m.Output(3), pull, 1e-7) != c.isNormal {
			t.Errorf("%s: the gradient by z is %v", c.name, m.Output(3))
		}
	}
}
