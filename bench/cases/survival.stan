// A censored Weibull likelihood is a Poisson one in the event flags, but for the factor
// shape^events (Aitkin and Clayton 1980), so Stan's fused regression applies.
data { int N; int K; matrix[N, K] X; vector[N] time; array[N] int alive; }
transformed data {
  vector[N] log_time = log(time);
  array[N] int died;
  for (i in 1:N) died[i] = 1 - alive[i];
  int deaths = sum(died);
}
parameters { real alpha; vector[K] beta; real<lower=0> shape; }
model {
  alpha ~ normal(0, 5);
  beta ~ std_normal();
  shape ~ gamma(2, 1);
  died ~ poisson_log_glm(X, shape * (log_time - alpha), -shape * beta);
  target += deaths * log(shape);
}
