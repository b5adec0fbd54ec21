// The 2 by 2 algebra is written out in scalars, with the covariance as [[a, b], [b, c]].
data { int T; vector[T] y; }
transformed data {
  int N = 0;
  for (t in 1:T) N += !is_nan(y[t]);
}
parameters { real<lower=0> sigma_level; real<lower=0> sigma_slope; real<lower=0> sigma; }
model {
  real q_level = square(sigma_level);
  real q_slope = square(sigma_slope);
  real r = square(sigma);
  real level = 0; real slope = 0;
  real a = 100; real b = 0; real c = 1;
  array[N] real miss;
  array[N] real f;
  int n = 0;
  for (t in 1:T) {
    if (!is_nan(y[t])) {
      n += 1;
      miss[n] = y[t] - level;
      f[n] = a + r;
      real gain_level = a / f[n];
      real gain_slope = b / f[n];
      level = fma(gain_level, miss[n], level);
      slope = fma(gain_slope, miss[n], slope);
      c -= gain_slope * b;
      b = gain_slope * r;
      a = gain_level * r;
    }
    level += slope;
    real b_next = b + c;
    a += b + b_next + q_level;
    b = b_next;
    c += q_slope;
  }
  sigma_level ~ std_normal();
  sigma_slope ~ normal(0, 0.5);
  sigma ~ normal(0, 2);
  miss ~ normal(0, sqrt(f));
}
