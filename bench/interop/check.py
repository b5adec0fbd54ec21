"""Reads mcl's files with ArviZ and pandas, and compares R-hat, ESS and LOO with mcl's."""

import json
import sys
from pathlib import Path

import arviz as az
import numpy as np
import pandas as pd
from scipy.stats import norm

work = Path(sys.argv[1])
summary = pd.DataFrame(json.loads((work / "summary.json").read_text())["variables"]).set_index("name")
schools = pd.read_csv("schools.csv")
failed = False


def compare(what, theirs, ours, tolerance=5e-4):
    global failed
    error = np.max(np.abs(np.asarray(theirs) / np.asarray(ours) - 1))
    failed |= not error <= tolerance
    print(f"{what:32} largest relative difference {error:.1e}")


def flat(dataset):
    return np.concatenate([dataset[name].values.ravel() for name in ["mu", "tau", "theta", "m"]])


fit = az.from_cmdstan(posterior=sorted(map(str, work.glob("stan_*.csv"))))
assert fit.posterior["m"].shape == (4, 2000, 2, 3) and "diverging" in fit.sample_stats
compare("ArviZ mean", flat(fit.posterior.mean(["chain", "draw"])), summary["mean"])
compare("ArviZ R-hat", flat(az.rhat(fit)), summary["rhat"])
compare("ArviZ bulk ESS", flat(az.ess(fit, method="bulk")), summary["ess_bulk"])
compare("ArviZ tail ESS", flat(az.ess(fit, method="tail")), summary["ess_tail"])

# The pointwise likelihood is SciPy's, and owes nothing to mcl.
pointwise = norm.logpdf(schools["y"].values, fit.posterior["theta"].values, schools["sigma"].values)
fit.add_groups(log_likelihood={"y": pointwise})
loo, ours = az.loo(fit, pointwise=True, reff=1), json.loads((work / "loo.json").read_text())["models"][0]
compare("ArviZ elpd", loo.elpd_loo, ours["elpd"])
compare("ArviZ p_loo", loo.p_loo, ours["p_loo"])
compare("ArviZ Pareto k", loo.pareto_k.max(), ours["max_pareto_k"])
# ArviZ divides the variance by n, and mcl by n - 1, as R's loo does.
compare("ArviZ standard error of elpd", loo.se * np.sqrt(len(schools) / (len(schools) - 1)), ours["se"])

table = pd.read_csv(work / "draws.csv", float_precision="round_trip")
labelled = table[[f"theta[{label}]" for label in schools["school"]]]
compare("pandas against ArviZ, each draw", labelled, fit.posterior["theta"].values.reshape(labelled.shape), 0)
sys.exit(int(failed))
