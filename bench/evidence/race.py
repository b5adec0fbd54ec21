"""The time to a log evidence, by mcl and by dynesty, as a Markdown table.

Run it from the root of the repository, in a Python that has NumPy, SciPy and dynesty:

    python bench/evidence/race.py ./mcl

The data is simulated, unless --spectrum, --orbit or --long-orbit names a CSV file. mcl is timed as a
whole process with default settings. dynesty's static sampler is timed in its sampling alone, on one core,
with random walks: its default of uniform proposals takes many times as long once there are several peaks.
Each figure is the median of three seeds, and the range is that of the estimates.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import dynesty
import numpy as np
from scipy import special

Table = dict[str, np.ndarray]
SEEDS = (1, 2, 3)
LOG_ROOT_TWO_PI = np.log(2 * np.pi) / 2


@dataclass
class Case:
    """A model for both programs. The prior maps the unit cube to the parameters."""

    name: str
    model: str
    data: dict[str, np.ndarray | float]
    dimension: int
    prior: Callable[[np.ndarray], np.ndarray]
    log_likelihood: Callable[[np.ndarray], float]
    angles: list[int] | None = None
    live_points: int = 500


@dataclass
class Run:
    """One estimate, with the error that its program states."""

    seconds: float
    log_evidence: float
    error: float


def normal(misses: np.ndarray, sd: np.ndarray | float) -> float:
    """Return the log density of independent normal errors."""
    return float(-np.sum((misses / sd) ** 2 / 2 + np.log(sd) + LOG_ROOT_TWO_PI))


def flux(x: np.ndarray, p: np.ndarray) -> np.ndarray:
    """Return the spectrum of a continuum, a width, and then the heights and the centres."""
    heights, centres = np.split(p[2:], 2)
    return p[0] + heights @ np.exp(-0.5 * ((x - centres[:, None]) / p[1]) ** 2)


def spectrum(table: Table, lines: int) -> Case:
    """Return the case with so many lines."""
    x, y = table["x"], table["y"]
    low = np.array([0, 0.5] + [0] * lines + [6540] * lines)
    span = np.array([2, 3.5] + [2] * lines + [60] * lines)
    return Case(
        f"spectrum, K = {lines}",
        "spectrum.mcl",
        {"x": x, "y": y, "K": lines},
        len(low),
        lambda u: low + span * u,
        lambda p: normal(y - flux(x, p), 0.1),
    )


def velocity(t: np.ndarray, p: np.ndarray) -> np.ndarray:
    """Return that of a star, for parameters in the order of orbit.mcl."""
    log_period, swing, e, periastron, phase, drift = p[:6]
    mean = 2 * np.pi * t / np.exp(log_period) + phase
    eccentric = mean + e * np.sin(mean)
    for _ in range(6):
        eccentric -= (eccentric - e * np.sin(eccentric) - mean) / (1 - e * np.cos(eccentric))
    true = 2 * np.arctan2(np.sqrt(1 + e) * np.sin(eccentric / 2), np.sqrt(1 - e) * np.cos(eccentric / 2))
    return drift + swing * (np.cos(true + periastron) + e * np.cos(periastron))


def orbit(name: str, table: Table, shortest: float, longest: float) -> Case:
    """Return the case whose period lies within a range."""
    t, v, err = table["t"], table["v"], table["err"]

    def prior(u: np.ndarray) -> np.ndarray:
        log_period = np.log(shortest) + u[0] * np.log(longest / shortest)
        e = special.betaincinv(0.867, 3.03, u[2])
        drift, jitter = 20 * special.ndtri(u[5]), 5 * special.ndtri((1 + u[6]) / 2)
        return np.array([log_period, 50 * u[1], e, 2 * np.pi * u[3], 2 * np.pi * u[4], drift, jitter])

    def log_likelihood(p: np.ndarray) -> float:
        return normal(v - velocity(t, p), np.hypot(err, p[6]))

    data = {"t": t, "v": v, "err": err, "shortest": shortest, "longest": longest}
    return Case(name, "orbit.mcl", data, 7, prior, log_likelihood, [3, 4])


def simulated_spectrum(rng: np.random.Generator) -> Table:
    """Return one with two lines."""
    x = np.linspace(6540, 6600, 200)
    return {"x": x, "y": flux(x, np.array([1, 1.6, 0.8, 0.35, 6561, 6586])) + rng.normal(0, 0.1, len(x))}


def simulated_orbit(rng: np.random.Generator, period: float, days: float) -> Table:
    """Return 40 velocities at random times."""
    t, err = np.sort(rng.uniform(0, days, 40)), rng.uniform(2, 3, 40)
    v = velocity(t, np.array([np.log(period), 15, 0.25, 2, 4, 3])) + rng.normal(0, np.hypot(err, 1.5))
    return {"t": t, "v": v, "err": err}


def read(path: Path | None, otherwise: Table) -> Table:
    """Return the columns of a CSV file, if one is named."""
    if path is None:
        return otherwise
    rows = np.genfromtxt(path, delimiter=",", names=True)
    return {name: rows[name] for name in rows.dtype.names}


def run_mcl(binary: str, case: Case, seed: int) -> Run:
    """Fail unless mcl trusts its result."""
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "data.json"
        data.write_text(json.dumps({name: np.asarray(x).tolist() for name, x in case.data.items()}))
        model = Path(__file__).with_name(case.model)
        command = [binary, "sample", model, "--data", data, "--evidence", "--json", "--seed", str(seed)]
        start = time.perf_counter()
        result = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
        return Run(time.perf_counter() - start, result["log_evidence"], result["log_evidence_se"])


def run_dynesty(case: Case, seed: int) -> Run:
    """Run nested sampling until it stops by itself."""
    start = time.perf_counter()
    sampler = dynesty.NestedSampler(
        case.log_likelihood,
        case.prior,
        case.dimension,
        nlive=case.live_points,
        sample="rwalk",
        periodic=case.angles,
        rstate=np.random.default_rng(seed),
    )
    sampler.run_nested(print_progress=False)
    return Run(time.perf_counter() - start, sampler.results.logz[-1], sampler.results.logzerr[-1])


def seconds(runs: list[Run]) -> float:
    """Return their median."""
    return statistics.median(run.seconds for run in runs)


def cells(runs: list[Run]) -> str:
    """Return the time, the range of the estimates and their stated error."""
    estimates = [run.log_evidence for run in runs]
    error = statistics.median(run.error for run in runs)
    return f"{seconds(runs):.3g} | {min(estimates):.2f} to {max(estimates):.2f} | {error:.3f}"


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("binary")
    for flag in ("--spectrum", "--orbit", "--long-orbit"):
        parser.add_argument(flag, type=Path)
    args, rng = parser.parse_args(), np.random.default_rng(1)
    lines = read(args.spectrum, simulated_spectrum(rng))
    cases = [spectrum(lines, k) for k in (1, 2, 3)]
    cases.append(orbit("orbit", read(args.orbit, simulated_orbit(rng, 23.7, 300)), 2, 200))
    long_orbit = orbit("long orbit", read(args.long_orbit, simulated_orbit(rng, 5.13, 2000)), 1, 1000)
    cases.append(replace(long_orbit, live_points=2000))  # 500 miss its peak
    print("| model | mcl, s | log evidence | error | dynesty, s | log evidence | error | ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for case in cases:
        ours = [run_mcl(args.binary, case, seed) for seed in SEEDS]
        theirs = [run_dynesty(case, seed) for seed in SEEDS]
        ratio = seconds(theirs) / seconds(ours)
        print(f"| {case.name} | {cells(ours)} | {cells(theirs)} | {ratio:.0f} |", flush=True)


if __name__ == "__main__":
    main()
