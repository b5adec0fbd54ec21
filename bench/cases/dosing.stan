// Each subject's curve pins its capacity down, so the centred form is the better one.
functions {
  vector change(real t, vector c, real dose, real ka, real vmax, real km) {
    return [dose * ka * exp(-ka * t) - vmax * c[1] / (km + c[1])]';
  }
}
data { int J; int T; vector[J] dose; array[T] real times; array[J] vector[T] level; }
transformed data {
  vector[1] empty = [0]';
  vector[J * T] log_level;
  for (j in 1:J) log_level[(j - 1) * T + 1:j * T] = log(level[j]);
}
parameters {
  real<lower=0> ka; real<lower=0> km; real mu; real<lower=0> tau;
  vector<lower=0>[J] vmax;
  real<lower=0> sigma;
}
model {
  array[J * T] real c;
  for (j in 1:J) {
    c[(j - 1) * T + 1:j * T] = ode_rk45_tol(change, empty, 0, times, 1e-6, 1e-6, 2000, dose[j], ka, vmax[j], km)[:, 1];
  }
  ka ~ lognormal(0, 0.5);
  km ~ lognormal(1.5, 0.5);
  mu ~ normal(0, 0.5);
  tau ~ normal(0, 0.5);
  vmax ~ lognormal(mu, tau);
  sigma ~ normal(0, 0.5);
  log_level ~ normal(log(c), sigma);
}
