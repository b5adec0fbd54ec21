// Each school has pupils enough that the centred form is the better one.
data { int N; int J; int K; array[N] int school; matrix[N, K] X; vector[N] score; }
parameters { real mu; real<lower=0> tau; vector[J] a; vector[K] beta; real<lower=0> sigma; }
model {
  mu ~ normal(0, 5);
  tau ~ normal(0, 2);
  a ~ normal(mu, tau);
  beta ~ normal(0, 2);
  sigma ~ exponential(1);
  score ~ normal_id_glm(X, a[school], beta, sigma);
}
