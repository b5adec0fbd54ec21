package density

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/internal/model"
)

// A row's own label follows its observation so closely that no draw shows what the label would be without it,
// and leave-one-out weights miss that unnoticed. So each observation is scored with its label summed out
// (Merkle, Furr and Rabe-Hesketh 2019, "Bayesian comparison of latent variable models").

// Limits on the copies of the likelihood that this makes: one for each value and each group of labels.
const (
	mostLabelGroups = 8
	mostSummedTerms = 1 << 19
)

// SumOutLabels takes the log density of each observation given all parameters. Where one reads an
// element of a discrete array, it returns the density given all else but that element.
func SumOutLabels(m *model.Model, logDensities ad.Value) (scores ad.Value, warnings []string) {
	scores, discrete := logDensities, m.Discrete()
	// The longest array has the last word, since each of its elements rests on the fewest observations.
	slices.SortStableFunc(discrete, func(a, b *model.Var) int { return cmp.Compare(a.Size(), b.Size()) })
	for _, param := range discrete {
		if !logDensities.DependsOn(param.Value) {
			continue
		}
		l := newLabelling(m, param, logDensities)
		groups := l.independentGroups()
		if groups == nil || len(groups) > mostLabelGroups {
			continue // elements that are so tied to each other are not those of single rows
		}
		if k := l.most(); k > alwaysSummed && k*float64(len(groups)*l.factors.Size()) > mostSummedTerms {
			if param.Size() > 1 {
				warnings = append(warnings,
					fmt.Sprintf("%s has too many values to be summed out, so elpd may be too high if few rows "+
						"read each element: "+
						"give it a narrower range, as in int(0, 100)", param.Name))
			}
			continue
		}
		for _, group := range groups {
			scores = l.sumOut(group, scores)
		}
	}
	return scores, warnings
}

// A labelling is a discrete array with the factors of the density that may read it.
type labelling struct {
	support
	labels ad.Value
	// factors has the log density of each observation, and then the summands of the prior.
	factors ad.Value
	reads   []ad.ElementSet
	*ad.Dependence
}

func newLabelling(m *model.Model, param *model.Var, logDensities ad.Value) *labelling {
	priors := model.LogDensities(slices.DeleteFunc(slices.Concat(m.Sites, boundTerms(param)), func(t *model.Site) bool {
		return t.InLikelihood()
	}))
	whole := logDensities.Abs() // which Summands cannot take apart
	l := &labelling{
		support: supportOf(m, param), labels: param.Value,
		Dependence: ad.NewDependence(append(priors, whole), []ad.Value{param.Value}),
	}
	factors := []ad.Value{logDensities}
	l.reads = slices.Clone(l.Summands(whole)[0].Reads)
	for _, prior := range priors {
		for _, s := range l.Summands(prior) {
			if s.DependsOn(l.labels) {
				factors, l.reads = append(factors, s.Value), append(l.reads, s.Reads...)
			}
		}
	}
	l.factors = ad.Concat(factors...)
	return l
}

// independentGroups divides the labels into groups whose members share no factor, or returns nil if one factor reads
// many.
func (l *labelling) independentGroups() [][]int {
	if slices.Contains(l.reads, ad.Everything) {
		return nil
	}
	c := &conditionals{factors: make([][]int32, len(l.lo))}
	for factor, set := range l.reads {
		for _, label := range l.Members(set) {
			c.factors[label] = append(c.factors[label], int32(factor))
		}
	}
	c.colour(len(l.reads))
	return c.groups
}

// sumOut replaces the scores of the observations that read a label of the group.
func (l *labelling) sumOut(group []int, scores ad.Value) ad.Value {
	n, nobody := scores.Size(), len(l.lo)
	inGroup, isSummed := make([]float64, nobody), make([]float64, n)
	for _, label := range group {
		inGroup[label] = 1
	}
	owners := slices.Repeat([]int32{int32(nobody)}, len(l.reads))
	for factor, set := range l.reads {
		for _, label := range l.Members(set) {
			if inGroup[label] == 1 {
				owners[factor] = label
			}
		}
		if factor < n && int(owners[factor]) != nobody {
			isSummed[factor] = 1
		}
	}
	ofOwner := func(x ad.Value) ad.Value { return x.Scatter(owners, nobody+1).Pick(nil, owners[:n], n) }
	var with, without []ad.Value
	for k := range int(l.most()) {
		x, hi := l.value(ad.Scalar(float64(k))), compact(l.hi)
		factors := l.factorsAt(ad.Where(compact(inGroup), x.Min(hi), l.labels.Flat()))
		// Factors of zero are counted apart, since -inf could not be taken out of a total again.
		isZero := model.Not(ad.Scalar(math.Inf(-1)).Less(factors))
		finite := ad.Where(isZero, ad.Scalar(0), factors)
		total, zeros := ofOwner(finite),
			ofOwner(isZero).Add(ad.Concat(hi.Less(x), ad.Vector(0)).Pick(nil, owners[:n], n))
		with = append(with, model.ZeroUnless(zeros.Equal(ad.Scalar(0)), total))
		without = append(without, model.ZeroUnless(zeros.Equal(isZero.Part(0, n)), total.Sub(finite.Part(0, n))))
	}
	return ad.Where(compact(isSummed), logSumExp(with).Sub(logSumExp(without)), scores)
}

// factorsAt returns the factors at other labels, which may be made from the present ones.
func (l *labelling) factorsAt(labels ad.Value) ad.Value {
	standIn := []ad.Value{ad.Input(l.labels.Shape()...)}
	factors := ad.Substitute([]ad.Value{l.factors}, []ad.Value{l.labels}, standIn)
	return ad.Substitute(factors, standIn, []ad.Value{labels.Reshape(l.labels.Shape()...)})[0]
}

func logSumExp(terms []ad.Value) ad.Value {
	high, total := ad.Scalar(-math.MaxFloat64), ad.Scalar(0)
	for _, x := range terms {
		high = high.Max(x)
	}
	for _, x := range terms {
		total = total.Add(x.Sub(high).Exp())
	}
	return high.Add(total.Log())
}
