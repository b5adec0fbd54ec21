data { int N; int K; int C; matrix[N, K] X; array[N] int rating; }
parameters { vector[K] beta; ordered[C - 1] cuts; }
model {
  beta ~ normal(0, 2);
  cuts ~ normal(0, 5);
  rating ~ ordered_logistic_glm(X, beta, cuts);
}
