"""Compare runs and draw curves with SciPy, statsmodels and scikit-learn, sharing no code with the product.

Run `python reference/paired.py` from the repository's root. It writes the expected values of the Go tests.
"""

import json
import warnings
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from metrics import Floats, Scores, pulls, seeded, share
from scipy import optimize, stats
from scipy.special import expit
from sklearn import calibration
from sklearn import metrics as sk
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

Side: TypeAlias = tuple[Scores, float]
Result: TypeAlias = dict[str, Any]
# A statistic takes one run's rows, a row for each case, in any number of leading dimensions.
Statistic: TypeAlias = Callable[[Floats], Floats]

DRAWS = 20_000
TABLE_4 = {"paraphrase_over_identical": 1, "non_paraphrase_over_identical": 0}
MCNEMAR = ["accuracy", "false_accept_rate", "reverse_flips", "identical_rejected"]


def tango(gained: int, lost: int, n: int) -> Result:
    """Invert the score test, finding the restricted maximum likelihood by search and not by Tango's formula."""

    def excess(change: float) -> float:
        def slope(p_lost: float) -> float:
            return gained / (p_lost + change) + lost / p_lost - 2 * (n - gained - lost) / (1 - 2 * p_lost - change)

        low, high = max(0, -change) + 1e-15, (1 - change) / 2 - 1e-15
        p_lost = low if slope(low) <= 0 else high if slope(high) >= 0 else optimize.brentq(slope, low, high, xtol=1e-16)
        variance = n * (2 * p_lost + change * (1 - change))
        return float((gained - lost - n * change) ** 2 / variance - stats.chi2.ppf(0.95, 1))

    seen, inside = (gained - lost) / n, 1e-10
    return {
        "low": -1 if lost == n else optimize.brentq(excess, -1 + inside, seen - inside, xtol=1e-15),
        "high": 1 if gained == n else optimize.brentq(excess, seen + inside, 1 - inside, xtol=1e-15),
    }


def exact_p(gained: int, lost: int) -> float:
    return float(mcnemar([[0, gained], [lost, 0]], exact=True).pvalue)


def rows(side: Side, key: str) -> tuple[Floats, Statistic, list[list[list[float]]]]:
    """Give a figure's cases, its statistic, and the opposite outcomes that imagined cases move between."""
    s, threshold = side
    called, labelled = s.original > threshold, s.label >= 0
    if key in ("f1", "precision"):

        def of_confusion(r: Floats) -> Floats:
            hits, truths, calls = (r[..., 0] * r[..., 1]).sum(-1), r[..., 0].sum(-1), r[..., 1].sum(-1)
            return np.asarray(2 * hits / (truths + calls) if key == "f1" else hits / calls)

        return np.c_[s.label, called][labelled].astype(float), of_confusion, [[[0, 0], [0, 1]], [[1, 0], [1, 1]]]
    margins = np.c_[s.original - s.identical[s.a], s.reversed - s.identical[s.b]]
    if key.endswith("_gap"):
        margins = margins[s.label == TABLE_4[key.removesuffix("_gap")]].clip(0)
        return np.c_[margins.sum(1), (margins > 0).sum(1)], lambda r: r[..., 0].sum(-1) / r[..., 1].sum(-1), []
    cases = {
        "accuracy": (called == s.label)[labelled],
        "recall": called[s.label == 1],
        "false_accept_rate": called[s.label == 0],
        "reverse_flips": called != (s.reversed > threshold),
        "identical_rejected": s.identical <= threshold,
    } | {name: (margins[s.label == label] > 0).mean(1) for name, label in TABLE_4.items()}
    return cases[key].astype(float)[:, None], lambda r: r[..., 0].sum(-1) / np.float64(r.shape[-2]), [[[0], [1]]]


def padded(before: Floats, after: Floats, opposites: list[list[list[float]]]) -> tuple[Floats, Floats]:
    forth = [outcome for pair in opposites for outcome in pair]
    back = [outcome for pair in opposites for outcome in pair[::-1]]
    return np.r_[before, forth], np.r_[after, back]


def bootstrap(before: Floats, after: Floats, statistic: Statistic) -> Result:
    draws = stats.bootstrap(
        (np.arange(len(before)),),
        lambda i, axis: statistic(after[i]) - statistic(before[i]),
        n_resamples=DRAWS,
        batch=1000,
        method="percentile",
        rng=np.random.default_rng(1),
    ).bootstrap_distribution
    draws = draws[~np.isnan(draws)]
    low, high = np.percentile(draws, [2.5, 97.5])
    p = 2 * (1 + min((draws <= 0).sum(), (draws >= 0).sum())) / (1 + draws.size)
    return {"low": low, "high": high, "p": min(1, p), "resampled_p": True, "resampled_ends": True}


def delong(base: Scores, other: Scores) -> Result | None:
    if not ((base.label == 1).any() and (base.label == 0).any()):
        return None
    wins = [(np.sign(s.original[s.label == 1][:, None] - s.original[s.label == 0]) + 1) / 2 for s in (base, other)]
    aucs = [sk.roc_auc_score(s.label[s.label >= 0], s.original[s.label >= 0]) for s in (base, other)]
    contrast, variance = np.array([-1, 1]), 0.0
    for axis in (0, 1):
        placements = np.stack([w.mean(axis) for w in wins])
        if placements.shape[1] > 1:
            variance += contrast @ np.cov(placements) @ contrast / placements.shape[1]
    value, error = aucs[1] - aucs[0], max(np.sqrt(max(0, variance)), 1 / min(wins[0].shape))
    low, high = np.clip(stats.norm.interval(0.95, value, error), -1, 1)
    return {"value": value, "low": low, "high": high, "p": 2 * stats.norm.sf(abs(value) / error)}


def jackknife(base: Scores, other: Scores) -> Result | None:
    truth = base.label[base.label >= 0] == 1
    if truth.all() or not truth.any():
        return None
    before, after = (s.original[s.label >= 0] for s in (base, other))
    value = sk.average_precision_score(truth, after) - sk.average_precision_score(truth, before)
    error = max(float(np.linalg.norm(pulls(truth, after) - pulls(truth, before))), 1 / min(truth.sum(), (~truth).sum()))
    low, high = np.clip(stats.norm.interval(0.95, value, error), -1, 1)
    return {"value": value, "low": low, "high": high, "p": 2 * stats.norm.sf(abs(value) / error)}


OF_SCORES = {"auc": delong, "average_precision": jackknife}


def difference(base: Side, other: Side, key: str) -> Result | None:
    if key in OF_SCORES:
        return OF_SCORES[key](base[0], other[0])
    (before, statistic, opposites), (after, _, _) = rows(base, key), rows(other, key)
    value = float(statistic(after) - statistic(before))
    if np.isnan(value):
        return None
    gained, lost = int((after > before).sum()), int((after < before).sum())
    if key in MCNEMAR:
        fixed, broken = (gained, lost) if key == "accuracy" else (lost, gained)
        counts = {"value": value, "p": exact_p(gained, lost), "fixed": fixed, "broken": broken}
        return counts | tango(gained, lost, len(before))
    if key.endswith("_gap"):
        if min((before[:, 1] > 0).sum(), (after[:, 1] > 0).sum()) < 5:
            return {"value": value, "low": None, "high": None, "p": 1}
        both = np.r_[before, after]
        opposites = [[[0, 0], both[np.nanargmax(both[:, 0] / both[:, 1])].tolist()]]
    found = bootstrap(*padded(before, after, opposites), statistic)
    if key == "recall":
        found |= tango(gained, lost, len(before)) | {"resampled_ends": False}
    return found | {"value": value, "low": min(value, found["low"]), "high": max(value, found["high"])}


def leaderboard(sides: list[Side], key: str) -> list[Result]:
    def test(a: Side, b: Side) -> tuple[float, float]:
        if key in OF_SCORES:
            found = OF_SCORES[key](a[0], b[0])
            assert found is not None
            return found["value"], found["p"]
        (before, statistic, opposites), (after, _, _) = rows(a, key), rows(b, key)
        value = float(statistic(after) - statistic(before))
        if key in MCNEMAR:
            return value, exact_p(int((after > before).sum()), int((after < before).sum()))
        before, after = padded(before, after, opposites)
        n, change = len(before), statistic(after) - statistic(before)
        without = [statistic(np.delete(after, i, 0)) - statistic(np.delete(before, i, 0)) for i in range(n)]
        return value, 2 * stats.norm.sf(abs(change) / np.sqrt((n - 1) * np.var(without) + change**2 / n))

    matches = list(combinations(range(len(sides)), 2))
    changes, ps = zip(*(test(sides[a], sides[b]) for a, b in matches), strict=True)
    ranks = [{"index": i, "rank": 1, "best": 1, "worst": len(sides)} for i in range(len(sides))]
    for (a, b), change, clear in zip(matches, changes, multipletests(ps, method="holm")[0], strict=True):
        if change != 0:
            ahead, behind = (b, a) if (change > 0) == (key in ("accuracy", "f1", *OF_SCORES)) else (a, b)
            ranks[behind]["rank"] += 1
            ranks[behind]["best"] += int(clear)
            ranks[ahead]["worst"] -= int(clear)
    return sorted(ranks, key=lambda rank: rank["rank"])


def curves(s: Scores) -> Result:
    truth, score = s.label[s.label >= 0] == 1, s.original[s.label >= 0]
    if truth.size == 0:
        return {}
    cuts = np.unique(np.r_[0, score])
    found: Result = {"best_accuracy": max(sk.accuracy_score(truth, score > cut) for cut in cuts)}
    shares, means = calibration.calibration_curve(truth, score, n_bins=10, pos_label=True)
    bins = np.digitize(score, np.arange(1, 10) / 10, right=True)
    figures = [share(truth[bins == each]) for each in np.unique(bins)]
    found["calibration"] = [{"mean_score": m, "share": f} for m, f in zip(means, figures, strict=True)]
    found["calibration_error"] = np.average(abs(shares - means), weights=np.unique(bins, return_counts=True)[1])
    if truth.any():
        precision, recall, _ = sk.precision_recall_curve(truth, score)
        found["precision_recall"] = np.c_[recall, precision][-2::-1].tolist()  # its last point has no threshold
        found["best_f1"] = max(sk.f1_score(truth, score > cut) for cut in cuts)
    if truth.any() and not truth.all():
        found["roc"] = np.stack(sk.roc_curve(truth, score, drop_intermediate=False)[:2], axis=1).tolist()
    return found


def sibling(s: Scores, seed: int, skill: float, decimals: int = 4) -> Scores:
    """Make another model of the same pairs. With more skill it is more often right, and more consistent."""
    random = np.random.default_rng(seed)
    logit = 4 * (s.original - 0.5) + skill * ((s.label == 1) - 0.5) + random.normal(0, 0.6, s.label.size)
    original, backward = (expit(logit + random.normal(0, 0.8 / (1 + skill), logit.size)) for _ in range(2))
    identical = expit(random.normal(1.5 + skill, 1.5, s.identical.size))
    scores = (each.round(decimals) for each in (original, backward, identical))
    return Scores(s.a, s.b, s.label, *scores)


def as_json(sides: list[Side]) -> list[Result]:
    return [{"threshold": threshold, "input": {k: v.tolist() for k, v in vars(s).items()}} for s, threshold in sides]


def comparisons() -> list[Result]:
    mixed, tied, small = seeded(1, 300, [0, 1, 1, -1], 4), seeded(2, 150, [0, 1], 1), seeded(3, 12, [0, 1], 3)
    bare, positive, single = seeded(4, 30, [-1], 3), seeded(5, 60, [1], 3), seeded(9, 1, [1], 3)
    apart = seeded(8, 40, [0, 1], 4, separation=30)
    made = {
        "better": [(mixed, 0.5), (sibling(mixed, 1, 2), 0.5)],
        "ties, and two thresholds": [(tied, 0.5), (sibling(tied, 2, 0, decimals=1), 0.7)],
        "the same scores": [(tied, 0.5), (tied, 0.5)],
        "small": [(small, 0.5), (sibling(small, 3, 1), 0.5)],
        "unlabelled": [(bare, 0.5), (sibling(bare, 4, 1), 0.5)],
        "only paraphrases, and one calls none so": [(positive, 0.5), (sibling(positive, 5, 0), 1.0)],
        "always right, then always wrong": [(apart, 0.5), (replace(apart, original=1 - apart.original), 0.5)],
        "one pair": [(single, 0.5), (sibling(single, 6, 0), 0.5)],
    }
    keys = [*MCNEMAR, "f1", "precision", "recall", *OF_SCORES, *TABLE_4, *(key + "_gap" for key in TABLE_4)]
    return [
        {
            "name": name,
            "sides": as_json(sides),
            "differences": {key: difference(sides[0], sides[1], key) for key in keys},
        }
        for name, sides in made.items()
    ]


def leaderboards() -> list[Result]:
    data = seeded(10, 250, [0, 1], 3)
    sides = [(sibling(data, seed, skill, 3), 0.5) for seed, skill in enumerate([0, 1.5, 0.2, 5, 2.5])]
    sides.append(sides[1])
    keys = [*MCNEMAR, "f1", *OF_SCORES, *TABLE_4]
    return [{"name": "six runs", "sides": as_json(sides), "ranks": {key: leaderboard(sides, key) for key in keys}}]


def curve_cases() -> list[Result]:
    made = {
        "mixed": seeded(1, 150, [0, 1, 1, -1], 5),
        "ties": seeded(2, 200, [0, 1], 1),
        "piled at 0 and 1": seeded(3, 100, [0, 1], 2, separation=9),
        "unlabelled": seeded(4, 20, [-1], 3),
        "only paraphrases": seeded(5, 20, [1], 3),
        "only non-paraphrases": seeded(6, 20, [0], 3),
        "one pair": seeded(9, 1, [1], 3),
    }
    return [{"name": name, "sides": as_json([(s, 0.5)]), "curves": curves(s)} for name, s in made.items()]


def tests_of_counts() -> list[Result]:
    tables = [(0, 0, 1), (0, 0, 50), (1, 0, 1), (0, 7, 7), (5, 5, 10), (3, 2, 40), (0, 9, 44), (20, 10, 50)]
    tables += [(0, 0, 400_000), (10_300, 10_000, 400_000), (60_000, 61_500, 400_000), (900, 100, 2_000)]
    cases = [{"gained": b, "lost": c, "n": n, "p": exact_p(b, c)} | tango(b, c, n) for b, c, n in tables]
    adjusted = multipletests([case["p"] for case in cases], method="holm")[1]
    return [case | {"p_holm": p} for case, p in zip(cases, adjusted, strict=True)]


def write(name: str, cases: list[Result]) -> None:
    path = Path("internal", name)
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(case, separators=(",", ":"), allow_nan=False) + "\n" for case in cases))


if __name__ == "__main__":
    # NaN stands for an undefined figure, and resamples that give it are dropped.
    np.seterr(invalid="ignore", divide="ignore")
    warnings.simplefilter("ignore", stats.DegenerateDataWarning)
    write("metrics/testdata/comparisons.jsonl", comparisons())
    write("metrics/testdata/leaderboards.jsonl", leaderboards())
    write("metrics/testdata/curves.jsonl", curve_cases())
    write("base/stats/testdata/paired.jsonl", tests_of_counts())
