// The counts pin every weight down, so the centred form is the better one.
data { int N; int K; matrix[N, K] B; array[N] int count; }
parameters { real<lower=0> tau; vector[K] w; real<lower=0> phi; }
model {
  tau ~ std_normal();
  w[1] ~ normal(0, 5);
  w[2:K] ~ normal(w[1:K - 1], tau);
  phi ~ gamma(2, 0.1);
  count ~ neg_binomial_2_log_glm(B, 0, w, phi);
}
