"""Compute Tables 1 to 4 from scores with scikit-learn, statsmodels and NumPy, sharing no code with the product.

Run from the repository's root.
  python reference/metrics.py fixtures                 writes the expected values of the Go tests
  python reference/metrics.py check SCORES REPORT      compares `dashboard eval --scores SCORES --json > REPORT`
"""

import csv
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from scipy.stats import norm
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Figure: TypeAlias = dict[str, Any] | None

OUTPUT = Path("internal/metrics/testdata")
MRPC = Path("../shared/data/mrpc/msr_paraphrase_test.txt")
PYTORCH_SCORES = Path("internal/scorer/neural/testdata")
DRAWS = 20_000
# Two bootstraps differ by chance. This is the most that an end may differ, as a share of the interval's width.
BOOTSTRAP_SLACK = 0.1


@dataclass
class Scores:
    a: Ints
    b: Ints
    label: Ints  # -1 for none
    original: Floats
    reversed: Floats
    identical: Floats  # by sentence


def share(hits: NDArray[np.bool_]) -> Figure:
    if hits.size == 0:
        return None
    low, high = proportion_confint(hits.sum(), hits.size, method="wilson")
    return {"value": hits.mean(), "low": low, "high": high, "count": int(hits.sum()), "total": hits.size}


def bootstrap(size: int, statistic: Callable[[Ints], float]) -> dict[str, Any]:
    """Resample whole pairs, one by one."""
    random = np.random.default_rng(1)
    with np.errstate(invalid="ignore"):
        values = [statistic(random.integers(size, size=size)) for _ in range(DRAWS)]
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return {"low": low, "high": high, "resampled": True}


def auc(truth: NDArray[np.bool_], score: Floats) -> Figure:
    if truth.all() or not truth.any():
        return None
    figure = {"value": metrics.roc_auc_score(truth, score), "low": None, "high": None, "total": truth.size}
    wins = (np.sign(score[truth][:, None] - score[~truth][None, :]) + 1) / 2
    if min(wins.shape) > 1:
        variance = wins.mean(1).var(ddof=1) / wins.shape[0] + wins.mean(0).var(ddof=1) / wins.shape[1]
        if variance > 0:
            figure["low"], figure["high"] = np.clip(norm.interval(0.95, figure["value"], np.sqrt(variance)), 0, 1)
    return figure


def pulls(truth: NDArray[np.bool_], score: Floats) -> Floats:
    """Give the derivative of scikit-learn's average precision by each pair's weight."""

    def weighted(pair: int, step: float) -> float:
        weights = 1 + step * (np.arange(truth.size) == pair)
        return float(metrics.average_precision_score(truth, score, sample_weight=weights))

    def slope(pair: int, step: float) -> float:
        return (weighted(pair, step) - weighted(pair, -step)) / (2 * step)

    return np.array([(4 * slope(pair, 0.002) - slope(pair, 0.004)) / 3 for pair in range(truth.size)])


def average_precision(truth: NDArray[np.bool_], score: Floats) -> Figure:
    if truth.all() or not truth.any():
        return None
    value, cases = metrics.average_precision_score(truth, score), min(truth.sum(), (~truth).sum())
    if value < 1 - 1e-12:
        cases = max(1, int(min(value * (1 - value) / (pulls(truth, score) ** 2).sum(), truth.size)))
    low, high = proportion_confint(min(value, 1) * cases, cases, method="wilson")
    return {"value": value, "low": low, "high": high, "total": truth.size}


def f1(truth: NDArray[np.bool_], called: NDArray[np.bool_]) -> Figure:
    if not (truth | called).any():
        return None
    figure = {"value": metrics.f1_score(truth, called), "total": truth.size}
    hits = truth & called
    if figure["value"] in (0, 1):
        low, high = proportion_confint(hits.sum(), (truth | called).sum(), method="wilson")
        return figure | {"low": 2 * low / (1 + low), "high": 2 * high / (1 + high)}
    return figure | bootstrap(truth.size, lambda i: 2 * hits[i].sum() / (truth[i].sum() + called[i].sum()))


def over_identical(margins: Floats) -> tuple[Figure, Figure]:
    """Take a row of two margins for each pair, and give the rate and the gap."""
    pairs, over = len(margins), margins > 0
    if pairs == 0:
        return None, None
    counts, sums = over.sum(1), np.where(over, margins, 0).sum(1)
    rate = {"value": over.mean(), "count": int(over.sum()), "total": over.size}
    if len(set(counts)) == 1:
        rate["low"], rate["high"] = proportion_confint(over.mean() * pairs, pairs, method="wilson")
    else:
        rate |= bootstrap(pairs, lambda i: counts[i].mean() / 2)
    if not over.any():
        return rate, None
    gap = {"value": margins[over].mean(), "total": int(over.sum()), "low": None, "high": None}
    if (counts > 0).sum() > 1:
        gap |= bootstrap(pairs, lambda i: sums[i].sum() / counts[i].sum())
    return rate, gap


def histogram(low: int, series: dict[str, Floats]) -> dict[str, list[int]]:
    """NumPy's bins hold their lower edge and ours their upper one, so count the mirror image."""
    edges = np.arange(low * 20, 21) / 20
    return {key: np.histogram(-v.ravel(), -edges[::-1])[0][::-1].tolist() for key, v in series.items() if v.size}


def tables(s: Scores, threshold: float) -> dict[str, Any]:
    truth, score = s.label[s.label >= 0] == 1, s.original[s.label >= 0]
    called = score > threshold
    both = np.stack([s.original, s.reversed], axis=1)
    margins = both - np.stack([s.identical[s.a], s.identical[s.b]], axis=1)
    figures = {
        "accuracy": share(truth == called),
        "f1": f1(truth, called),
        "precision": share(truth[called]),
        "recall": share(called[truth]),
        "false_accept_rate": share(called[~truth]),
        "average_precision": average_precision(truth, score),
        "auc": auc(truth, score),
        "reverse_flips": share((s.original > threshold) != (s.reversed > threshold)),
        "identical_rejected": share(s.identical <= threshold),
    }
    for label, key in [(1, "paraphrase_over_identical"), (0, "non_paraphrase_over_identical")]:
        figures[key], figures[key + "_gap"] = over_identical(margins[s.label == label])
    cells = metrics.confusion_matrix(truth, called, labels=[False, True]).ravel() if truth.size else np.zeros(4, int)
    names = ["true_negatives", "false_positives", "false_negatives", "true_positives"]
    labels = {"paraphrase": 1, "non_paraphrase": 0, "unlabelled": -1}
    return {
        "metrics": figures,
        "confusion": dict(zip(names, cells.tolist(), strict=True)),
        "margins": histogram(-1, {key: margins[s.label == label] for key, label in labels.items()}),
        "scores": histogram(
            0,
            {
                "all": both,
                "paraphrase": both[s.label == 1],
                "non_paraphrase": both[s.label == 0],
                "identical": s.identical,
            },
        ),
    }


def seeded(seed: int, pairs: int, labels: list[int], decimals: int, separation: float = 2) -> Scores:
    """Make a noisy model. Few decimals make many ties, some of them with the threshold."""
    random = np.random.default_rng(seed)
    a, b = random.integers(pairs + 1, size=(2, pairs))
    label = random.choice(labels, size=pairs)
    logit = random.normal(separation * (label == 1) - separation / 2, 1.5)
    original, backward = (expit(logit + random.normal(0, 0.7, pairs)).round(decimals) for _ in range(2))
    return Scores(a, b, label, original, backward, expit(random.normal(2, 1.5, pairs + 1)).round(decimals))


def numbered(first: list[str], second: list[str]) -> tuple[Ints, Ints, int]:
    numbers: dict[str, int] = {}
    pairs = [[numbers.setdefault(text, len(numbers)) for text in pair] for pair in zip(first, second, strict=True)]
    a, b = np.array(pairs).T
    return a, b, len(numbers)


def pytorch_on_mrpc(name: str) -> Scores:
    rows = [line.split("\t") for line in MRPC.read_text(encoding="utf-8-sig").rstrip("\n").split("\n")[1:]]
    a, b, _ = numbered([row[3].strip() for row in rows], [row[4].strip() for row in rows])
    original, backward, identical = np.split(np.loadtxt(PYTORCH_SCORES / name), [len(rows), 2 * len(rows)])
    return Scores(a, b, np.array([int(row[0]) for row in rows]), original, backward, identical)


def write_fixtures() -> None:
    made = {
        "mixed": (seeded(1, 400, [0, 1, 1, -1], 6), 0.5),
        "ties": (seeded(2, 300, [0, 1], 1), 0.5),
        "other threshold": (seeded(3, 300, [0, 1], 2), 0.8),
        "unlabelled": (seeded(4, 30, [-1], 3), 0.5),
        "only paraphrases, all called so": (seeded(5, 200, [1], 6), 0.0),
        "only non-paraphrases, none called a paraphrase": (seeded(6, 200, [0], 3), 1.0),
        "nothing called a paraphrase": (seeded(7, 300, [0, 1], 3), 1.0),
        "separated": (seeded(8, 300, [0, 1], 4, separation=30), 0.5),
        "one pair": (seeded(9, 1, [1], 3), 0.5),
    }
    cases = [
        {"name": name, "threshold": threshold, "input": {k: v.tolist() for k, v in vars(scores).items()}}
        | tables(scores, threshold)
        for name, (scores, threshold) in made.items()
    ]
    cases += [
        {"name": name, "threshold": 0.5, "pytorch_on_mrpc": name} | tables(pytorch_on_mrpc(name), 0.5)
        for name in ["ms-marco-MiniLM-L6-v2.cross-encoder.txt", "all-MiniLM-L6-v2.bi-encoder.txt"]
    ]
    OUTPUT.mkdir(exist_ok=True)
    (OUTPUT / "expected.jsonl").write_text("".join(json.dumps(case, separators=(",", ":")) + "\n" for case in cases))


def read_scores(path: Path) -> Scores:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    a, b, sentences = numbered([row["sentence1"] for row in rows], [row["sentence2"] for row in rows])
    original, backward, first, second = (
        np.array([float(row[name]) for row in rows]) for name in ["original", "reversed", "identical1", "identical2"]
    )
    identical = np.zeros(sentences)
    identical[a], identical[b] = first, second
    return Scores(a, b, np.array([int(row["label"] or -1) for row in rows]), original, backward, identical)


def differences(key: str, want: Figure, got: Figure) -> list[str]:
    if want is None or got is None:
        return [] if want is got else [f"{key}: {got}, want {want}"]
    found = []
    for part in want.keys() - {"resampled"}:
        slack = 1e-12
        if want.get("resampled") and part in ("low", "high"):
            slack = BOOTSTRAP_SLACK * (want["high"] - want["low"])
        if (want[part] is None) != (got[part] is None) or abs((want[part] or 0) - (got[part] or 0)) > slack:
            found.append(f"{key}.{part}: {got[part]}, want {want[part]}")
    return found


def check(scores: Path, report_path: Path) -> int:
    report = json.loads(report_path.read_text())
    want = tables(read_scores(scores), report["threshold"])
    found = [
        line for key, figure in want["metrics"].items() for line in differences(key, figure, report["metrics"][key])
    ]
    got = {  # the file of scores holds no strangers
        name: {s["key"]: s["counts"] for s in h["series"] if s["key"] != "stranger"}
        for name, h in report["histograms"].items()
    }
    got["confusion"] = report["confusion"]
    found += [f"{name}: {value}, want {want[name]}" for name, value in got.items() if value != want[name]]
    print("\n".join(found) or f"{len(want['metrics'])} figures, the confusion matrix and both histograms agree")
    return 1 if found else 0


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["fixtures"]:
            write_fixtures()
        case ["check", scores_file, report_file]:
            sys.exit(check(Path(scores_file), Path(report_file)))
        case _:
            sys.exit(__doc__)
