package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/mcl-lang/mcl"
)

// A tall is a model of a table with any number of rows.
type tall struct {
	name, model string
	columns     []string
	next        func() []float64 // simulates a row
	point       mcl.Data
	stepBytes   int // of memory allowed for each step of a recurrence
}

func tallLogistic(r random) tall {
	const k = 25
	names, beta := tabulate(k, func(i int) string { return fmt.Sprint("x", i+1) }), r.normals(k, 0, 0.3)
	return tall{
		name: "logistic",
		model: `data { X: real[N, K] from ["` + strings.Join(names, `", "`) + `"]; y: int(0, 1)[N] }
			prior { alpha ~ normal(0, 2); beta: real[K] ~ normal(0, 1) }
			likelihood { y ~ bernoulli(logit=alpha + X @ beta) }`,
		columns: append(names, "y"),
		next: func() []float64 {
			x := r.normals(k, 0, 1)
			return append(x, float64(indicator(r.logistic(floats.Dot(x, beta)) > 0)))
		},
		point: mcl.Data{"alpha": 0, "beta": beta},
	}
}

const (
	groupsInALoop  = `for i in 1:N { y[i] ~ normal(a[g[i]] + b * x[i], sigma) }`
	groupsAsVector = `y ~ normal(a[g] + b * x, sigma)`
)

func tallGroups(r random, groups int, likelihood string) tall {
	a, row := r.normals(groups, 1, 1), 0
	return tall{
		name: "groups",
		model: `data { g: index(J)[N]; x: real[N]; y: real[N] }
			prior {
				mu ~ normal(0, 5); tau ~ half_normal(2); a: real[J] ~ normal(mu, tau)
				b ~ normal(0, 2); sigma ~ exponential(1)
			}
			likelihood { ` + likelihood + ` }`,
		columns: []string{"g", "x", "y"},
		next: func() []float64 {
			g, x := r.group(row, groups), r.NormFloat64()
			row++
			return []float64{float64(g + 1), x, r.normal(a[g]+0.5*x, 1)}
		},
		point: mcl.Data{"mu": 1, "tau": 1, "a": a, "b": 0.5, "sigma": 1},
	}
}

func tallGARCH(r random) tall {
	const alpha0, alpha1, beta1 = 0.2, 0.2, 0.6
	s, y := 1.0, 0.0
	return tall{
		name: "garch",
		model: `data { y: real[T] }
			prior { mu: real; alpha0: positive; alpha1: real(0, 1); beta1: real(0, 1 - alpha1) }
			likelihood {
				s = ones(T)
				for t in 2:T { s[t] = sqrt(alpha0 + alpha1 * (y[t - 1] - mu)^2 + beta1 * s[t - 1]^2) }
				y ~ normal(mu, s)
			}`,
		columns: []string{"y"},
		next: func() []float64 {
			s = math.Sqrt(alpha0 + alpha1*y*y + beta1*s*s)
			y = r.normal(0, s)
			return []float64{y}
		},
		point:     mcl.Data{"mu": 0, "alpha0": alpha0, "alpha1": alpha1, "beta1": beta1},
		stepBytes: 200,
	}
}

// write saves the model, the point and a table, and returns their path without its extension.
// It holds no table in memory, since Linux counts a parent's peak as its child's.
func (t tall) write(folder string, rows int) (base string, err error) {
	base = filepath.Join(folder, fmt.Sprint(t.name, rows))
	file, err := os.Create(base + ".csv")
	if err != nil {
		return "", err
	}
	w := bufio.NewWriter(file) // Flush reports its errors
	_, _ = w.WriteString(strings.Join(t.columns, ",") + "\n")
	for range rows {
		line := w.AvailableBuffer()
		for _, x := range t.next() {
			line = append(strconv.AppendFloat(line, x, 'g', 6, 64), ',')
		}
		line[len(line)-1] = '\n'
		_, _ = w.Write(line)
	}
	return base, errors.Join(w.Flush(), file.Close(),
		os.WriteFile(base+".mcl", []byte(t.model), 0o644),
		os.WriteFile(base+".json", must(json.Marshal(t.point)), 0o644))
}
