package trace

import (
	"math/rand/v2"
	"testing"

	"github.com/mcl-lang/mcl/internal/modeltest"
)

// series returns data of n rows, in subjects of uneven length.
func series(n int) map[string]any {
	rng := rand.New(rand.NewPCG(1, 1))
	flag, subject, first := make([]float64, n), make([]float64, n), []float64{1}
	for i := range n {
		if i > 0 && i%10 == 0 || i%10 == 4 {
			first = append(first, float64(i+1))
		}
		flag[i], subject[i] = float64(rng.IntN(2)), float64(len(first))
	}
	return map[string]any{
		"y": modeltest.Normals(rng, n, 1), "x": modeltest.Normals(rng, n, 1), "flag": flag, "subject": subject,
		"first": append(first, float64(n+1)),
	}
}

const seriesHeader = `
data { y: real[N]; x: real[N]; flag: int[N]; subject: int[N]; first: int[S]; J = S - 1 }
fn hinge(v, k) { if v < k { return 0 }; return v - k }
fn flow(t, y, ka, ke) = [-ka * y[1], ka * y[1] - ke * y[2] + 0.1]
prior { a: real; b: real[3]; u: real[J] }
`

// Tracing allocates for every statement and node, so a loop that is unrolled shows in the count.
func TestUsualLoopsAreTracedOnce(t *testing.T) {
	for name, likelihood := range map[string]string{
		"rows": `for i in 1:N { y[i] ~ normal(u[subject[i]] + hinge(x[i], a) + hinge(x[i], 0), exp(a)) }`,
		"filled array": `mu = zeros(N); for i in 1:N { for k in 1:3 { mu[i] += b[k] * x[i]^k } }; ` +
			`y ~ normal(mu, 1)`,
		"sums by group": `s = zeros(J); for i in 1:N { s[subject[i]] += a * y[i] }; target += -(s - u)^2`,
		"if on data": `for i in 1:N { if flag[i] { y[i] ~ normal(a, ` +
			`1) } else { target += logccdf(normal(a, 1), y[i]) } }`,
		"if on the step": `for t in 1:N { if t == 1 { y[t] ~ normal(0, ` +
			`1) } else { y[t] ~ normal(a * y[t - 1], 1) } }`,
		"if on a parameter": `for i in 1:N { if x[i] > a { m = b[1] } else { m = b[2] }; y[i] ~ normal(m, 1) }`,
		"filter":            `target += sum([sin(a * y[i]) for i in 1:N if flag[i]])`,
		"GARCH": `v = ones(N)
			for t in 2:N { v[t] = exp(b[1]) + sigmoid(b[2]) * (y[t - 1] - a)^2 + sigmoid(b[3]) * v[t - 1] }
			y ~ normal(a, sqrt(v))`,
		"GARCH by its sd": `s = ones(N)
			for t in 2:N { s[t] = sqrt(exp(b[1]) + y[t - 1]^2 + sigmoid(b[3]) * s[t - 1]^2) }
			y ~ normal(a, s)`,
		"AR(3)":          `for t in 4:N { m = a; for k in 1:3 { m += b[k] * y[t - k] }; y[t] ~ normal(m, 1) }`,
		"AR(3) by slice": `for t in 4:N { y[t] ~ normal(dot(b, y[t - 3:t - 1]), 1) }`,
		"AR(12)":         `for t in 13:N { m = a; for k in 1:12 { m += a^k * y[t - k] }; y[t] ~ normal(m, 1) }`,
		"MA(3)": `e = zeros(N)
			for t in 1:N { e[t] = y[t] - a; for k in 1:min(t - 1, 3) { e[t] -= b[k] / 3 * e[t - k] } }
			target += -e^2`,
		"MA(2) by slice": `e = zeros(N); for t in 3:N { e[t] = y[t] - dot(b[1:2] / 3, ` +
			`e[t - 2:t - 1]) }; target += -e^2`,
		"ARMA": `e = y[1] - a; for t in 2:N { m = a + b[1] * y[t - 1] + tanh(b[2]) * e; ` +
			`y[t] ~ normal(m, 1); e = y[t] - m }`,
		"seasonal smoothing": `level = a; s = zeros(N)
			for t in 13:N { e = y[t] - level - s[t - 12]; level += 0.3 * e; s[t] = s[t - 12] + sigmoid(b[1]) * e; target += -e^2 }`,
		"HMM in logs": `f = b; P = outer(b, b)
			for t in 1:N { f = [logsumexp(f + P[:, k]) + logpdf(normal(b[k], 1), y[t]) for k in 1:3] }
			target += logsumexp(f)`,
		"HMM in a table": `f = zeros(N, 3); P = outer(b, b)
			for t in 2:N { for k in 1:3 {
				ways = zeros(3)
				for j in 1:3 { ways[j] = f[t - 1, j] + P[j, k] }
				f[t, k] = logsumexp(ways) - (y[t] - b[k])^2
			} }
			target += logsumexp(f[N])`,
		"HMM rescaled": `f = softmax(b); P = softmax(outer(b, b))
			for t in 1:N { f = (f @ P) * pdf(normal(b, 1), y[t]); target += log(sum(f)); f /= sum(f) }`,
		"Kalman filter": `m = [0, 0]; P = eye(2); F = [[1, 1], [0, tanh(a)]]; H = [1, 0]
			for t in 1:N {
				m = F @ m; P = F @ P @ transpose(F) + diag(exp(b[1:2]))
				v = H @ P @ H + exp(b[3]); K = P @ H / v
				y[t] ~ normal(H @ m, sqrt(v))
				m += K * (y[t] - H @ m); P -= outer(K, K) * v
			}`,
		"Kalman filter with gaps": `m = [0, 0]; P = eye(2); F = [[1, 1], [0, tanh(a)]]
			for t in 1:N {
				if flag[t] { v = P[1, 1] + exp(b[3]); y[t] ~ normal(m[1], sqrt(v)); K = P[:, 1] / v; m += K * (y[t] - m[1]); P -= outer(K, K) * v }
				m = F @ m; P = F @ P @ transpose(F) + diag(exp(b[1:2]))
			}`,
		"an update at one step": `q = b; for t in 1:N { if t == 5 { q = q * sin(q[2]) + x[t] }; q = tanh(q + a); ` +
			`y[t] ~ normal(q[3], 1) }`,
		"one of two updates": `q = 0
			for t in 1:N { y[t] ~ normal(q, 1); if flag[t] { r = tanh(a * q + x[t]) } else { r = q * sigmoid(b[1]) }; q = r + b[2] }`,
		"Kalman filter of two series": `m = [0, 0]; P = eye(2)
			for t in 1:N {
				P += diag(exp(b[1:2])); V = P + exp(a) * eye(2); z = [y[t], x[t]]
				z ~ mvnormal(m, V)
				m += P @ solve(V, z - m); P -= P @ inverse(V) @ P
			}`,
		"series by subject": `for j in 1:J {
				q = u[j]
				for t in first[j]:first[j + 1] - 1 { y[t] ~ normal(q, 1); q += sigmoid(a) * (y[t] - q) }
			}`,
		"slices by subject": `for j in 1:J { own = first[j]:first[j + 1] - 1; ` +
			`y[own] ~ normal(u[j] + a * x[own], 1) }`,
		"sums of ragged slices": `for i in 1:N { y[i] ~ normal(sum(b[1:flag[i] + 2]) + a * x[i], 1) }`,
		"ragged in a condition": `for i in 1:N { if x[i] > 0 { m = logsumexp(exp(b[2 - flag[i]:3])) } else { m = a ` +
			`}; y[i] ~ normal(m, 1) }`,
		"ragged lists": `target += -([sum([sin(a * y[t]) for t in first[j]:first[j + 1] - 1]) for ` +
			`j in 1:J] - u)^2`,
		"ragged writes": `m = zeros(N); for j in 1:J { m[first[j]:first[j + 1] - 1] = u[j] }; y ~ normal(m, 1)`,
		"series that restart": `q = 0
			for t in 1:N {
				if t == first[subject[t]] { q = u[subject[t]] }
				y[t] ~ normal(q, 1); q += sigmoid(a) * (y[t] - q)
			}`,
		"restart by comparing rows": `q = 0
			for t in 1:N {
				if t == 1 or subject[t] != subject[t - 1] { q = u[subject[t]] }
				y[t] ~ normal(q, 1); q += sigmoid(a) * (y[t] - q)
			}`,
		"learning two values": `q = [0, 0]
			for t in 1:N { flag[t] ~ bernoulli(logit=a * (q[2] - q[1])); c = flag[t] + 1; q[c] += sigmoid(b[1]) * (y[t] - q[c]) }`,
		"ratings": `r = u
			for t in 1:N {
				i = subject[t]; j = subject[(7 * t) % N + 1]; d = r[i] - r[j]
				flag[t] ~ bernoulli(logit=d); r[i] += sigmoid(a) * (flag[t] - sigmoid(d)); r[j] -= y[t] / 9
			}`,
		"risk sets":   `e = a * x; for i in 1:N { if flag[i] { target += e[i] - logsumexp(e[i:N]) } }`,
		"running max": `for i in 1:N { y[i] ~ normal(max(a * x[1:i]) + mean(tanh(b[1] * x[1:i])), 1) }`,
		"delays":      `w = exp(-exp(a) * (1:N)); for i in 2:N { y[i] ~ normal(dot(x[1:i - 1], reverse(w[1:i - 1])), 1) }`,
		"self-excitement": `s = cumsum(abs(x))
			for i in 2:N { target += log(exp(a) + sum(exp(-exp(b[1]) * (s[i] - s[1:i - 1])))) }`,
		"self-excitement in a list": `s = cumsum(abs(x))
			for i in 2:N { target += log(exp(a) + sum([(1 + s[i] - s[j])^(-exp(b[1])) for j in 1:i - 1])) }`,
		"logs of pairs": `for i in 1:N { target += logsumexp(-(a * x[1:i] - y[i])^2) }`,
		"a linear ode for each row": `for i in 1:N {
				y[i] ~ normal(ode(flow, [1, 0], [abs(x[i])], exp(a), exp(u[subject[i]]), rtol=1e-12, atol=1e-12)[1, 2], 1)
			}`,
	} {
		t.Run(name, func(t *testing.T) {
			text := seriesHeader + "likelihood {\n" + likelihood + "\n}"
			cost := func(n int) float64 {
				values := series(n)
				return testing.AllocsPerRun(1, func() { _, _ = spaceOf(t, traced(t, text, values, false)).Compile() })
			}
			const few, many = 100, 400
			if a, b := cost(few), cost(many); b > a*1.2+5*(many-few) {
				t.Errorf("%d rows take %v allocations, and %d take %v", few, a, many, b)
			}

			space := spaceOf(t, traced(t, text, series(132), false))
			x := modeltest.Normals(rand.New(rand.NewPCG(2, 2)), space.Dim(), 0.5)
			got, gradient := modeltest.AsSampled(targetOf(t, space), x)
			want, wantGradient := asWritten(t, traced(t, text, series(132), true), x)
			modeltest.WantNear(t, "against the unrolled loop", 1e-8, append(gradient, got), append(wantGradient, want))
		})
	}
}
