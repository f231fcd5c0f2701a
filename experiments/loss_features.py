"""Fits a model of a loss on the features of half the seeds, and scores it on the other half."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import lafayette
from common import FIRST_SEED, QUICK_NODES, Experiment, Options, Record, publish, seeds_from, span

Numbers = NDArray[np.float64]

RIDGE = 1.0  # Some features are sums of others, so the weights need a prior to be unique.
NEWTON_STEPS = 25
RISK_GROUPS = 10


def labelled(seeds: range, name: str, options: Options) -> pd.DataFrame:
    """Return the features of the decided deals, and whether each is lost."""
    out = options.runs / "loss-features" / f"{name}-{span(seeds)}"
    run = lafayette.batch(seeds, out=out, max_nodes=options.max_nodes, workers=options.workers)
    verdicts = run.to_pandas().set_index("seed").verdict
    deals = lafayette.features(seeds).set_index("seed").assign(lost=verdicts == "unwinnable")
    if deals.lost.nunique() < 2:
        raise lafayette.InputError(f"the seeds {span(seeds)} hold no loss: ask for more --deals")
    return deals[verdicts != "unknown"]


def logistic_weights(inputs: Numbers, lost: Numbers) -> Numbers:
    """Fit a ridge logistic regression by Newton's method. The first input is the constant.

    >>> random, planted = np.random.default_rng(0), np.array([-3, 1, -0.5, 0])
    >>> inputs = np.column_stack([np.ones(40_000), random.normal(size=(40_000, 3))])
    >>> lost = random.random(40_000) < _risk(inputs, planted)
    >>> np.allclose(logistic_weights(inputs, lost), planted, atol=0.1)
    True
    """
    weights = np.zeros(inputs.shape[1])
    penalty = RIDGE * np.diag(np.arange(len(weights)) > 0)
    for _ in range(NEWTON_STEPS):
        risk = _risk(inputs, weights)
        slope = inputs.T @ (lost - risk) - penalty @ weights
        curvature = (inputs.T * risk * (1 - risk)) @ inputs + penalty
        weights += np.linalg.solve(curvature, slope)
    return weights


def auc(scores: "pd.Series[float]", lost: "pd.Series[bool]") -> float:
    """Return the chance that a random loss scores above a random win, a tie counting half.

    >>> auc(pd.Series([1, 2, 2, 3]), pd.Series([False, False, True, True]))
    0.875
    """
    losses, wins = int(lost.sum()), int((~lost).sum())
    return float((scores.rank()[lost].mean() - (losses + 1) / 2) / wins)


def model(training: pd.DataFrame, held_out: pd.DataFrame) -> Record:
    known = training.drop(columns="lost")
    mean, spread = known.mean(), known.std().replace(0, 1)

    def inputs(deals: pd.DataFrame) -> Numbers:
        return np.column_stack([np.ones(len(deals)), (deals[known.columns] - mean) / spread])

    weights = logistic_weights(inputs(training), training.lost.to_numpy(float))
    risk = pd.Series(_risk(inputs(held_out), weights), held_out.index)
    features = [
        _feature(name, weight, training, held_out)
        for name, weight in zip(known.columns, weights[1:], strict=True)
    ]
    return {
        "auc": auc(risk, held_out.lost),
        "features": sorted(features, key=lambda feature: -feature["auc"]),
        "risk_groups": _risk_groups(risk, held_out.lost),
    }


def _risk(inputs: Numbers, weights: Numbers) -> Numbers:
    return np.asarray(1 / (1 + np.exp(-inputs @ weights)))


def _feature(name: str, weight: float, training: pd.DataFrame, held_out: pd.DataFrame) -> Record:
    direction = 1 if auc(training[name], training.lost) >= 0.5 else -1
    return {
        "name": name,
        "riskier": "more" if direction > 0 else "fewer",
        "auc": auc(direction * held_out[name], held_out.lost),
        "mean_won": float(held_out[name][~held_out.lost].mean()),
        "mean_lost": float(held_out[name][held_out.lost].mean()),
        "odds_ratio": float(np.exp(weight)),
    }


def _risk_groups(risk: "pd.Series[float]", lost: "pd.Series[bool]") -> list[Record]:
    groups = pd.qcut(risk.rank(method="first"), RISK_GROUPS, labels=False)
    return [
        {"deals": len(some), "predicted": float(some.mean()), "lost": int(lost[some.index].sum())}
        for _, some in risk.groupby(groups)
    ]


def main(options: Options) -> None:
    halves, record = [], {}
    for number, name in enumerate(("training", "held_out")):
        seeds = seeds_from(FIRST_SEED + number * options.deals, options.deals)
        halves.append(deals := labelled(seeds, name, options))
        counts = {"lost": int(deals.lost.sum()), "undecided": len(seeds) - len(deals)}
        record[name] = {"seeds": span(seeds), "deals": len(seeds), **counts}
    publish(options, "loss-features.json", record | model(*halves))


if __name__ == "__main__":
    script = Experiment(__doc__)
    script.size("--deals", 100_000, 1000, "seeds in each half")
    script.size("--max-nodes", 20_000_000, QUICK_NODES, "nodes for each deal")
    script.run(main)
