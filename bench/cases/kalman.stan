// The 2 by 2 algebra is written out in scalars, with the covariance as [[a, b], [b, c]].
data { int T; vector[T] y; }
parameters { real<lower=0> sigma_level; real<lower=0> sigma_slope; real<lower=0> sigma; }
model {
  real q_level = square(sigma_level);
  real q_slope = square(sigma_slope);
  real r = square(sigma);
  real level = 0; real slope = 0;
  real a = 100; real b = 0; real c = 1;
  array[T] real miss;
  array[T] real f;
  for (t in 1:T) {
    miss[t] = y[t] - level;
    f[t] = a + r;
    real gain_level = a / f[t];
    real gain_slope = b / f[t];
    slope = fma(gain_slope, miss[t], slope);
    level = fma(gain_level, miss[t], level) + slope;
    real b_seen = gain_slope * r;
    c -= gain_slope * b;
    b = b_seen + c;
    a = fma(gain_level, r, b_seen) + b + q_level;
    c += q_slope;
  }
  sigma_level ~ std_normal();
  sigma_slope ~ normal(0, 0.5);
  sigma ~ normal(0, 2);
  miss ~ normal(0, sqrt(f));
}
