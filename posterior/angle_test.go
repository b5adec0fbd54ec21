package posterior

import (
	"bytes"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var day = Circle{0, 24}

// hoursAround returns normal draws as they are in line, on a clock in t[2], and half a day later in t[1].
func hoursAround(middle float64, seed uint64) *Draws {
	rng := rand.New(rand.NewPCG(seed, 0))
	d := &Draws{Names: []string{"t[1]", "t[2]", "line"}, Chains: make([][]float64, 4)}
	for c := range d.Chains {
		for range 300 {
			x := middle + rng.NormFloat64()
			d.Chains[c] = append(d.Chains[c], day.Wrap(x+12), day.Wrap(x), x)
		}
	}
	d.SetAngles(map[string]Circle{"t": day})
	return d
}

func TestAnUnwrappedAngleHasTheSummaryOfTheLine(t *testing.T) {
	for middle, turns := range map[float64]float64{0.5: 0, -0.5: 1} {
		d := hoursAround(middle, 1)
		noon, got, want := d.Variable(0), d.Variable(1), d.Variable(2)
		for name, gap := range map[string]float64{
			"mean": got.Mean - want.Mean - 24*turns, "5%": got.Q5 - want.Q5 - 24*turns,
			"95%": got.Q95 - want.Q95 - 24*turns, "sd": got.SD - want.SD, "mcse": got.MCSEMean - want.MCSEMean,
			"bulk ESS": got.ESSBulk - want.ESSBulk, "tail ESS": got.ESSTail - want.ESSTail,
			"R-hat": (got.RHat - want.RHat) / 1e5, // rounding decides a tie among the folded ranks
		} {
			if !(math.Abs(gap) < 1e-9) {
				t.Errorf("round %g, the %s is off by %g", middle, name, gap)
			}
		}
		if remark := (Summary{noon, got, want}).AngleRemark(); !strings.HasSuffix(remark, ": t[2]") {
			t.Errorf("the remark is %q", remark)
		}
	}
}

func TestFilesKeepTheirAngles(t *testing.T) {
	d, other := hoursAround(0, 1), hoursAround(0, 2)
	other = &Draws{Names: other.Names, Chains: other.Chains} // as from a file that records none
	for name, write := range map[string]func(*bytes.Buffer) error{
		"a table": func(w *bytes.Buffer) error { return d.WriteCSV(w, 1) },
		"Stan's":  func(w *bytes.Buffer) error { return d.WriteStan(w, 0, StanRun{}) },
		"groups":  func(w *bytes.Buffer) error { return WriteGroups(w, []Group{{"a", d}, {"b", other}}) },
	} {
		var text bytes.Buffer
		if err := write(&text); err != nil {
			t.Fatal(err)
		}
		groups, err := ReadGroups(name, &text)
		if err != nil {
			t.Fatal(err)
		}
		if !maps.Equal(groups[0].Angles(), d.Angles()) || !slices.Equal(groups[0].Names, d.Names) {
			t.Errorf("%s has the angles %v and the columns %q", name, groups[0].Angles(), groups[0].Names)
		}
		if len(groups) > 1 && (len(groups[1].Angles()) > 0 || !slices.Equal(groups[1].Names, d.Names)) {
			t.Errorf("the other group has the angles %v and the columns %q", groups[1].Angles(), groups[1].Names)
		}
	}
	merged, err := Merge(other, d)
	if err != nil || merged.Angles()["t"] != day || len(other.Angles()) > 0 {
		t.Errorf("merging has lost the angle, or changed a part (%v)", err)
	}
}

func TestAnImpossibleCircleIsRefused(t *testing.T) {
	_, err := ReadCSV("a.csv", strings.NewReader(".chain,t,t_angle_lo__,t_angle_period__\n1,3,0,-24\n"))
	if err == nil || !strings.Contains(err.Error(), `a.csv: the range of the angle "t"`) {
		t.Errorf("the error is %v", err)
	}
}
