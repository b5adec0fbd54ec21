// Most coefficients are shrunk to zero, so the non-centred form is the better one.
data { int N; int K; matrix[N, K] X; vector[N] y; real tau0; }
parameters {
  real alpha; real<lower=0> sigma; real<lower=0> tau; real<lower=0> slab;
  vector<lower=0>[K] lambda;
  vector[K] z;
}
transformed parameters {
  vector[K] beta = z .* inv_sqrt(inv_square(tau * lambda) + inv(slab));
}
model {
  alpha ~ normal(0, 5);
  sigma ~ exponential(1);
  tau ~ cauchy(0, tau0);
  slab ~ inv_gamma(2, 8);
  lambda ~ cauchy(0, 1);
  z ~ std_normal();
  y ~ normal_id_glm(X, alpha, beta, sigma);
}
