data { int K; int T; row_vector[T] y; vector[K] guess; }
transformed data { vector[K] start = rep_vector(1.0 / K, K); }
parameters { array[K] simplex[K] move; ordered[K] mu; real<lower=0> sigma; }
model {
  matrix[K, T] emit;
  matrix[K, K] transition;
  real factor = -0.5 * inv_square(sigma);
  for (k in 1:K) {
    emit[k] = factor * square(y - mu[k]);
    transition[k] = move[k]';
  }
  mu ~ normal(guess, 0.5);
  sigma ~ std_normal();
  target += hmm_marginal(emit, transition, start) - T * log(sigma);
}
