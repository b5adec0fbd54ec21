"""Reads mcl's files with CmdStanPy, ArviZ, pandas and pyarrow, and compares R-hat, ESS and LOO with mcl's."""

import json
import logging
import sys
from pathlib import Path

import arviz as az
import cmdstanpy
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import xarray as xr
from scipy.stats import norm

work = Path(sys.argv[1])
cmdstanpy.utils.get_logger().setLevel(logging.ERROR)


def read_table(path):
    return pd.read_csv(path, float_precision="round_trip")


def read_stan(run):
    return cmdstanpy.from_csv(sorted(map(str, run.glob("stan_*.csv"))))


def compare(what, theirs, ours):
    error = np.max(np.abs(np.asarray(theirs) / np.asarray(ours) - 1))
    print(f"{what:32} largest relative difference {error:.1e}")
    assert error <= 5e-4


def flat(group, names):
    return np.concatenate([group[name].values.ravel() for name in names])


for run in sorted((work / "runs").iterdir()):
    table, fit = read_table(run / "draws.csv"), read_stan(run)
    saved = [name for name in table if not name.startswith(".") and not name.endswith("__")]
    arrays = list(dict.fromkeys(name.split("[")[0] for name in saved))
    tree = az.from_cmdstanpy(fit)
    draws = np.hstack([tree.posterior[name].values.reshape(len(table), -1) for name in arrays])
    assert np.array_equal(draws, table[saved].values), run
    divergences = table["divergent__"].sum() if "divergent__" in table else 0
    assert tree.sample_stats["diverging"].sum() == divergences, run
    assert 0 <= divergences - fit.divergences.sum() <= fit.chains, run  # CmdStanPy 1.3 skips each chain's first draw
    assert run.name != "divergent" or divergences > 0
    assert (fit.max_treedepths.sum() > 0) == (run.name == "deep"), run
    print(f"CmdStanPy and ArviZ, {run.name:11} every draw is equal")

for name in ["plain", "grouped", "fit"]:
    table = read_table(work / f"{name}.csv")
    assert pq.read_schema(work / f"{name}.parquet").names == list(table)
    for other in [read_table(work / f"{name}.csv.gz"), pd.read_parquet(work / f"{name}.parquet")]:
        pd.testing.assert_frame_equal(other, table, check_exact=True, check_dtype=False)
    print(f"pandas, {name:24} gzip and Parquet equal the CSV")

run, arrays = work / "runs" / "schools", ["mu", "tau", "theta", "m"]
summary = pd.DataFrame(json.loads((run / "summary.json").read_text())["variables"])
tree = az.from_cmdstanpy(read_stan(run))
assert tree.posterior["m"].shape == (4, 2500, 2, 3)
compare("ArviZ mean", flat(tree.posterior.mean(["chain", "draw"]), arrays), summary["mean"])
compare("ArviZ R-hat", flat(az.rhat(tree), arrays), summary["rhat"])
compare("ArviZ bulk ESS", flat(az.ess(tree, method="bulk"), arrays), summary["ess_bulk"])
compare("ArviZ tail ESS", flat(az.ess(tree, method="tail", prob=(0.05, 0.95)), arrays), summary["ess_tail"])

# The pointwise likelihood is SciPy's, and owes nothing to mcl.
schools = pd.read_csv("schools.csv")
pointwise = norm.logpdf(schools["y"].values, tree.posterior["theta"].values, schools["sigma"].values)
tree["log_likelihood"] = xr.Dataset({"y": tree.posterior["theta"].copy(data=pointwise)})

# ArviZ takes one relative efficiency for all observations, and mcl has one for each, as R's loo does.
efficiencies = az.ess(np.exp(tree["log_likelihood"].dataset), method="mean", relative=True)["y"].values
# Both of those round the length of the tail up, and ArviZ down: it is given the efficiency that makes up for that.
draws = pointwise[..., 0].size
tails = np.ceil(3 * np.sqrt(draws / efficiencies))
loos = [az.loo(tree, pointwise=True, reff=9 * draws / (tail + 0.5) ** 2) for tail in tails]
elpd = np.array([loo.elpd_i.values[i] for i, loo in enumerate(loos)])
ours = json.loads((work / "loo.json").read_text())["models"][0]
compare("ArviZ elpd", elpd.sum(), ours["elpd"])
compare("ArviZ p_loo", np.log(np.exp(pointwise).mean(axis=(0, 1))).sum() - elpd.sum(), ours["p_loo"])
compare("ArviZ Pareto k", max(loo.pareto_k.values[i] for i, loo in enumerate(loos)), ours["max_pareto_k"])
compare("ArviZ standard error of elpd", np.sqrt(len(elpd) * elpd.var(ddof=1)), ours["se"])
