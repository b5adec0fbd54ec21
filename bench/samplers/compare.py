"""Effective draws per second of each of mcl's chains, and of emcee, as a Markdown table.

Run it from the root of the repository, with the mcl binary as its argument, in a
Python that has NumPy and emcee:

    python bench/samplers/compare.py ./mcl

mcl is timed as a whole process that is asked for a bulk ESS of 10,000, and credited with no
more. emcee is timed in its sampling loop alone, with 32 walkers and a vectorised density, and
credited with the draws after its first tenth over its longest autocorrelation time.
Each figure is the median of three seeds.
"""
import subprocess
import sys
import time

import emcee
import numpy as np

ESS = 10_000
METHODS = ["auto", "hmc", "nuts", "temper", "baoab", "eqn", "metropolis"]

table = np.loadtxt("examples/langevin/classes.csv", delimiter=",", skiprows=1)
signed = table[:, :2] * (1 - 2 * table[:, 2:])
i = np.arange(1, 11)
precision = np.linalg.inv(np.outer(i, i) * 0.9 ** abs(i[:, None] - i))

# For each model: its file, and for emcee its dimension, its steps and its log density.
MODELS = {
    "classifier": ("examples/langevin/classifier.mcl", 2, 5_000,
                   lambda b: -np.logaddexp(0, b @ signed.T).sum(axis=1) - (b * b).sum(axis=1) / 200),
    "correlated": ("bench/samplers/correlated.mcl", 10, 12_000, lambda x: -((x @ precision) * x).sum(axis=1) / 2),
    "orchards": ("examples/orchards.mcl",),
    "double well": ("examples/langevin/double_well.mcl",),
}


def mcl_rate(file, method, seed):
    start = time.perf_counter()
    subprocess.run([sys.argv[1], "sample", file, "--method", method, "--ess", str(ESS), "--seed", str(seed)],
                   check=True, capture_output=True)
    return ESS / (time.perf_counter() - start)


def emcee_rate(dim, steps, density, seed):
    np.random.seed(seed)
    sampler = emcee.EnsembleSampler(32, dim, density, vectorize=True)
    start = time.perf_counter()
    sampler.run_mcmc(np.random.uniform(-2, 2, (32, dim)), steps)
    seconds = time.perf_counter() - start
    return 32 * 0.9 * steps / sampler.get_autocorr_time(discard=steps // 10).max() / seconds


def median(rate, *args):
    return f"{float(f'{np.median([rate(*args, seed) for seed in (1, 2, 3)]):.2g}'):,.0f}"


print("| method |", " | ".join(MODELS), "|\n|---|" + "--:|" * len(MODELS))
for method in METHODS:
    print(f"| `{method}` |", " | ".join(median(mcl_rate, model[0], method) for model in MODELS.values()), "|")
print("| emcee |", " | ".join(median(emcee_rate, *model[1:]) if model[1:] else "" for model in MODELS.values()), "|")
