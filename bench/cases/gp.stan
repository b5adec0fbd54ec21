data { int N; array[N] real x; vector[N] y; }
transformed data { vector[N] zero = zeros_vector(N); }
parameters { real<lower=0> amplitude; real<lower=0> reach; real<lower=0> sigma; }
model {
  amplitude ~ normal(0, 2);
  reach ~ inv_gamma(5, 5);
  sigma ~ std_normal();
  y ~ multi_normal_cholesky(zero, cholesky_decompose(add_diag(gp_exp_quad_cov(x, amplitude, reach), square(sigma))));
}
