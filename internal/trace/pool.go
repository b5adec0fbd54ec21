package trace

import (
	"slices"

	"github.com/mcl-lang/mcl/ad"
	"github.com/mcl-lang/mcl/lang"
	"github.com/mcl-lang/mcl/stdlib"
)

// A Pool returns the value in every draw of each of some numbers, which may read the uniforms.
// With one, a reduction of lone numbers in a script's last statement goes over the draws.
type Pool func(numbers, uniforms []ad.Value) ([][]float64, error)

// A pooling is a Pool with the text that it serves. The model's own functions keep the meaning that they have there.
type pooling struct {
	draws  Pool
	script *lang.Source
}

// overDraws returns the call with their draws in place of any lone numbers that the entry would reduce.
func (c invocation) overDraws(t *tracer, entry *stdlib.Entry) (invocation, error) {
	if t.pooling.draws == nil || c.at.Where().Source != t.pooling.script {
		return c, nil
	}
	named := make([]stdlib.Arg, len(c.args))
	for i, arg := range c.written {
		if arg.Name != nil {
			named[i].Name = arg.Name.Name
		}
	}
	positions := entry.Reduced(named)
	var numbers []ad.Value
	for _, i := range positions {
		x := c.args[i].Array
		if !x.Valid() || x.Rank() > 0 {
			return c, nil
		}
		numbers = append(numbers, x)
	}
	if !slices.ContainsFunc(numbers, func(x ad.Value) bool { return !x.IsConst() }) {
		return c, nil
	}
	if t.region.loop != nil {
		return c, errUnroll
	}
	draws, err := t.pooling.draws(numbers, t.uniforms)
	if err != nil {
		return c, lang.Errorf(c.at, "%s of a lone number goes over the draws: %w", entry.Name, err)
	}
	c.args = slices.Clone(c.args)
	for k, i := range positions {
		c.args[i] = array(ad.Vector(draws[k]...))
	}
	return c, nil
}
