package optimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mcl-lang/mcl/internal/fault"
	"github.com/mcl-lang/mcl/internal/vec"
)

// A Smooth function has a gradient. Outside its domain it is NaN or +Inf.
type Smooth interface {
	Loss(x []float64) float64
	// Gradient fills grad, and returns the loss.
	Gradient(x, grad []float64) float64
}

// A Differenced objective takes its curvature from differences of its gradient. That costs two gradients for each
// coordinate, so searches steer by a rougher estimate, and ask for this one only where they end.
type Differenced struct {
	Smooth
	// Branches, if set, may return up to so many copies of the function, which can be evaluated side by side.
	Branches func(most int) []Smooth

	logs []int
	// widths has for each coordinate about how far it can move alone before the slope changes much.
	widths []float64
	// hessian is the last, which was taken at x.
	x       []float64
	hessian *mat.SymDense
	secant  *secant
	// last is where the loss was last asked for, since searches come back to it.
	last sounding
}

// A sounding is the loss at a point, and perhaps its gradient.
type sounding struct {
	x, grad []float64
	loss    float64
}

// share is the step of a difference, as a share of a width.
const share = 1e-3

// NewDifferenced returns f as an objective. The coordinates in logs are logarithms of a distance from a bound.
func NewDifferenced(f Smooth, logs []int) *Differenced {
	d := &Differenced{Smooth: f, logs: logs}
	d.secant = &secant{Differenced: d}
	return d
}

// Changed tells the objective that its function has been replaced by a similar one.
func (d *Differenced) Changed() { d.x, d.secant.x, d.last = nil, nil, sounding{} }

// Loss returns its value.
func (d *Differenced) Loss(x []float64) float64 {
	if d.last.x == nil || !slices.Equal(x, d.last.x) {
		d.last = sounding{x: slices.Clone(x), loss: d.Smooth.Loss(x)}
	}
	return d.last.loss
}

// Gradient fills grad, and returns the loss.
func (d *Differenced) Gradient(x, grad []float64) float64 {
	if d.last.grad == nil || !slices.Equal(x, d.last.x) {
		d.last = sounding{x: slices.Clone(x), grad: make([]float64, len(x))}
		d.last.loss = d.Smooth.Gradient(x, d.last.grad)
	}
	copy(grad, d.last.grad)
	return d.last.loss
}

// Curvature returns the Hessian times the directions.
func (d *Differenced) Curvature(x []float64, directions *mat.Dense) *mat.Dense {
	n, count := directions.Dims()
	if count == 1 && n > 1 && d.widths != nil {
		direction := mat.Col(nil, 0, directions)
		return mat.NewDense(n, 1, difference(d.Smooth, x, direction, share/d.length(direction), nil))
	}
	if d.x == nil || !(d.length(shifted(x, -1, d.x)) <= share) {
		d.x = slices.Clone(x)
		d.measure()
		d.secant.restart(d.hessian)
	}
	var product mat.Dense
	product.Mul(d.hessian, directions)
	return &product
}

// measure takes the Hessian at d.x. Where gradients are costly, short steps to one side serve if no direction is weak.
func (d *Differenced) measure() {
	const firm = 0.02
	if d.widths != nil && d.Branches != nil && d.Branches(1) != nil {
		grad := make([]float64, len(d.x))
		d.Gradient(d.x, grad)
		d.hessian = d.alongAxes(d.x, grad, share/10)
		if _, curves := scaledEigenvectors(scaleOf(d.hessian), d.hessian); curves != nil && curves[0] > firm {
			return
		}
	}
	d.hessian = d.alongAxes(d.x, nil, share)
	d.resolveWeakAxes()
}

// scaleOf returns the root of the size of each element on the diagonal.
func scaleOf(hessian *mat.SymDense) []float64 {
	scale := make([]float64, hessian.SymmetricDim())
	for i := range scale {
		scale[i] = math.Sqrt(math.Abs(hessian.At(i, i)))
	}
	return scale
}

// length returns that of a move, in widths.
func (d *Differenced) length(move []float64) float64 {
	return floats.Norm(floats.DivTo(make([]float64, len(move)), move, d.widths), math.Inf(1))
}

// difference returns the change in the gradient along a direction, for a step of 1. It is one-sided if the gradient
// at x is given, and otherwise central.
func difference(f Smooth, x, direction []float64, step float64, grad []float64) []float64 {
	ahead, distance := make([]float64, len(x)), step
	f.Gradient(shifted(x, step, direction), ahead)
	if grad == nil {
		grad, distance = make([]float64, len(x)), 2*step
		f.Gradient(shifted(x, -step, direction), grad)
	}
	floats.Sub(ahead, grad)
	floats.Scale(1/distance, ahead)
	return ahead
}

// alongAxes returns the Hessian, and learns the widths on the way.
func (d *Differenced) alongAxes(x, grad []float64, share float64) *mat.SymDense {
	n := len(x)
	if d.widths == nil {
		d.widths = slices.Repeat([]float64{0.1}, n)
	}
	columns := make([][]float64, n)
	workers := []Smooth{d.Smooth}
	if d.Branches != nil {
		if branches := d.Branches(n); branches != nil {
			workers = branches
		}
	}
	fault.Parallel(len(workers), func(w int) {
		for i := w; i < n; i += len(workers) {
			columns[i] = d.alongAxis(workers[w], x, grad, i, share)
		}
	})
	hessian := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i + 1 {
			hessian.SetSym(i, j, (columns[i][j]+columns[j][i])/2)
		}
	}
	return hessian
}

func (d *Differenced) alongAxis(f Smooth, x, grad []float64, i int, share float64) (column []float64) {
	const tries = 4
	axis := unitDirections(len(x), []int{i}).times([]float64{1})
	for range tries {
		used := d.widths[i]
		column = difference(f, x, axis, share*used, grad)
		d.widths[i] = widthOf(x[i], column[i], used)
		isRough := grad != nil
		if ratio := d.widths[i] / used; ratio > 0.1 && ratio < 100 || ratio > 0.01 && isRough {
			break
		}
	}
	return column
}

// widthOf allows that a coordinate may be a logarithm, whose slope changes within a few units however small it is.
func widthOf(x, curve, used float64) float64 {
	width := 1 / math.Sqrt(math.Abs(curve))
	if math.IsNaN(width) || width == 0 {
		width = used / 100
	}
	return min(max(width, 1e-9*math.Abs(x)), max(1, math.Abs(x)))
}

// resolveWeakAxes measures again the directions in which coordinates nearly cancel, since the errors of differences
// along the axes could be all that there is of their curvature. It takes that as none if two steps disagree on it.
func (d *Differenced) resolveWeakAxes() {
	const weak = 1e-4
	n, scale := len(d.x), scaleOf(d.hessian)
	axes, curves := scaledEigenvectors(scale, d.hessian)
	if axes == nil || !slices.ContainsFunc(curves, func(curve float64) bool { return math.Abs(curve) < weak }) {
		return
	}
	inner, flat := mat.NewSymDense(n, nil), make([]bool, n)
	for k, curve := range curves {
		inner.SetSym(k, k, curve)
		if math.Abs(curve) >= weak {
			continue
		}
		axis := mat.Col(nil, k, axes)
		step := 10 * share / math.Sqrt(max(math.Abs(curve), 1e-8))
		near, far := difference(d.Smooth, d.x, axis, step/2, nil), difference(d.Smooth, d.x, axis, step, nil)
		flat[k] = !(math.Abs(floats.Dot(axis, far)/floats.Dot(axis, near)-1) < 0.25)
		for l := range k + 1 {
			if math.Abs(curves[l]) >= weak {
				continue
			}
			inner.SetSym(k, l, floats.Dot(mat.Col(nil, l, axes), near))
			if flat[k] || flat[l] {
				inner.SetSym(k, l, 0)
			}
		}
	}
	d.hessian = fromAxes(scale, axes, inner)
}

// scaledEigenvectors returns those of a matrix whose rows and columns are divided by their scale, as directions in
// its own units. It returns nil if the matrix is not finite.
func scaledEigenvectors(scale []float64, m *mat.SymDense) (axes *mat.Dense, curves []float64) {
	scaled := mat.NewSymDense(len(scale), nil)
	for i := range scale {
		if scale[i] == 0 {
			scale[i] = 1
		}
		for j := range i + 1 {
			scaled.SetSym(i, j, m.At(i, j)/scale[i]/scale[j])
		}
	}
	var eigen mat.EigenSym
	if !allFinite(scaled.RawSymmetric().Data) || !eigen.Factorize(scaled, true) {
		return nil, nil
	}
	axes = mat.DenseCopyOf(eigen.RawQ())
	for i, s := range scale {
		floats.Scale(1/s, axes.RawRowView(i))
	}
	return axes, eigen.RawValues()
}

// fromAxes returns the matrix that is inner between such axes.
func fromAxes(scale []float64, axes *mat.Dense, inner mat.Symmetric) *mat.SymDense {
	var duals, whole mat.Dense
	duals.Apply(func(i, _ int, x float64) float64 { return x * scale[i] * scale[i] }, axes)
	whole.Product(&duals, inner, duals.T())
	return mat.NewSymDense(len(scale), whole.RawMatrix().Data)
}

// A secant is a Differenced objective whose curvature is a positive estimate, which each new gradient updates by
// BFGS. It is measured afresh when that costs no more than the steps since the last time.
type secant struct {
	*Differenced
	estimate       *mat.SymDense
	x, grad        []float64
	loss, lastFall float64
	age            int
}

func (s *secant) restart(hessian *mat.SymDense) {
	scale := make([]float64, hessian.SymmetricDim())
	for i := range scale {
		scale[i] = max(math.Sqrt(math.Abs(hessian.At(i, i))), 1e-6/s.widths[i])
	}
	s.estimate, s.x, s.age = nil, nil, 0
	axes, curves := scaledEigenvectors(scale, hessian)
	if axes == nil {
		return
	}
	for k, curve := range curves {
		curves[k] = max(math.Abs(curve), 1e-10)
	}
	s.estimate = fromAxes(scale, axes, mat.NewDiagDense(len(curves), curves))
}

func (s *secant) Curvature(x []float64, directions *mat.Dense) *mat.Dense {
	grad := make([]float64, len(x))
	loss := s.Gradient(x, grad)
	s.lastFall = 0
	if s.estimate != nil && s.x != nil && !slices.Equal(x, s.x) {
		s.lastFall = min(math.Abs(s.loss-loss), 10)
		s.update(shifted(x, -1, s.x), shifted(grad, -1, s.grad))
	}
	if s.estimate == nil {
		s.restart(s.alongAxes(x, grad, share))
	}
	s.x, s.grad, s.loss = slices.Clone(x), grad, loss
	var product mat.Dense
	if s.estimate == nil {
		product.Scale(math.NaN(), directions)
	} else {
		product.Mul(s.estimate, directions)
	}
	// A long step would throw a logarithm onto its bound, where no slope leads back.
	for _, i := range s.logs {
		floats.AddScaled(product.RawRowView(i), min(math.Abs(grad[i])/2, 1)+s.lastFall/10, directions.RawRowView(i))
	}
	return &product
}

// update drops an estimate that has long been misleading. Otherwise it keeps it positive as Powell (1978) does.
func (s *secant) update(move, change []float64) {
	expected := mat.NewVecDense(len(move), nil)
	expected.MulVec(s.estimate, mat.NewVecDense(len(move), move))
	promised, found := floats.Dot(expected.RawVector().Data, move), floats.Dot(change, move)
	if math.Abs(found/promised-1) > 0.25 {
		s.age++
	}
	if s.age > max(len(move)/2, 3) || !vec.Finite(found/promised) {
		s.estimate = nil
		return
	}
	if found < promised/5 {
		kept := 0.8 * promised / (promised - found)
		floats.Scale(kept, change)
		floats.AddScaled(change, 1-kept, expected.RawVector().Data)
		found = promised / 5
	}
	s.estimate.SymRankOne(s.estimate, -1/promised, expected)
	s.estimate.SymRankOne(s.estimate, 1/found, mat.NewVecDense(len(change), change))
}

// steering returns the objective whose curvature a search should steer by.
func (p Problem) steering() Objective {
	if d, ok := p.Objective.(*Differenced); ok {
		return d.secant
	}
	return p.Objective
}
