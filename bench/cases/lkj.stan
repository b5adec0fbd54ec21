data { int N; int K; array[N] vector[K] Y; }
parameters { vector[K] mu; vector<lower=0>[K] tau; cholesky_factor_corr[K] L; }
model {
  mu ~ normal(0, 5);
  tau ~ exponential(1);
  L ~ lkj_corr_cholesky(2);
  Y ~ multi_normal_cholesky(mu, diag_pre_multiply(tau, L));
}
