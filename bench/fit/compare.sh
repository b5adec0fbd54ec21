#!/bin/sh
# Times a logistic fit with standard errors on 1,000,000 rows by 25 columns, three times
# each, in mcl, statsmodels and R. Each simulates the same design in memory, untimed.
# PYTHON and RSCRIPT name the interpreters.
set -e
cd "$(dirname "$0")"

go test -run '^$' -bench Logistic -benchtime 1x -count 3 | grep '^Benchmark'

"${PYTHON:-python3}" - <<'END'
import time
import numpy as np
from statsmodels.discrete.discrete_model import Logit

rng = np.random.default_rng(1)
X = rng.standard_normal((1_000_000, 25))
X[:, 0] = 1
y = (rng.random(len(X)) < 1 / (1 + np.exp(-X @ np.linspace(-0.5, 0.5, 25)))).astype(float)
for _ in range(3):
    start = time.process_time()
    model = Logit(y, X)
    wall, cpu = time.perf_counter(), time.process_time()
    model.fit(disp=0).bse
    print(f"statsmodels Logit.fit: {time.perf_counter() - wall:.2f} s wall, {time.process_time() - cpu:.2f} s CPU; "
          f"constructor {cpu - start:.2f} s CPU")
END

"${RSCRIPT:-Rscript}" - <<'END'
set.seed(1)
X <- cbind(1, matrix(rnorm(24e6), ncol = 24))
y <- rbinom(nrow(X), 1, plogis(X %*% seq(-0.5, 0.5, length.out = 25)))
for (run in 1:3) {
  took <- system.time(vcov(glm(y ~ X - 1, family = binomial())))
  cat(sprintf("R glm: %.2f s wall, %.2f s CPU\n", took[[3]], took[[1]] + took[[2]]))
}
END
