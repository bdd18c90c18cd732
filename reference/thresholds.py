"""Fit thresholds, keep targets and judge real models with scikit-learn and SciPy, sharing no code with the product.

Run `python reference/thresholds.py` from the repository's root. It writes the expected values of the Go tests.
"""

import hashlib
import math
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from metrics import Floats, seeded
from numpy.typing import NDArray
from paired import write
from scipy import stats
from sentence_transformers import CrossEncoder, SentenceTransformer
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint
from torch import sigmoid

Bools: TypeAlias = NDArray[np.bool_]
QQP, QQP_PAIRS = Path("../shared/data/qqp/new_dev.tsv"), 300
TARGETS = ["precision >= 80%", "precision >= 99%", "recall >= 90%", "recall >= 99.9%", "false_accept_rate <= 10%"]


def midpoints(score: Floats) -> Floats:
    distinct = np.unique(score)
    return (distinct[1:] + distinct[:-1]) / 2


def fit(truth: Bools, score: Floats) -> float:
    merit = sk.matthews_corrcoef if min(truth.mean(), 1 - truth.mean()) < 0.2 else sk.accuracy_score
    return float(max(midpoints(score), key=lambda cut: (round(merit(truth, score > cut), 12), cut)))


def bound(hits: Bools, alpha: float) -> float:
    return float(stats.binomtest(int(hits.sum()), hits.size, alternative="greater").proportion_ci(1 - alpha).low)


def promise(truth: Bools, score: Floats, target: str) -> float | None:
    key, _, amount = target.split()
    limit, cuts = float(amount[:-1]) / 100, midpoints(score)
    if key == "recall":
        return max((cut for cut in cuts if bound(score[truth] > cut, 0.05) >= limit), default=None)
    if key == "false_accept_rate":
        return min((cut for cut in cuts if 1 - bound(score[~truth] <= cut, 0.05) <= limit), default=None)
    lowest_accepted = [np.sort(score)[::-1][math.ceil(step * score.size / 20) - 1] for step in range(1, 21)]
    tried = [cuts[cuts < low].max(initial=-1) for low in lowest_accepted]
    return min((cut for cut in tried if bound(truth[score > cut], 0.05 / 20) >= limit), default=None)


def held_out(truth: Bools, score: Floats, pairs: list[tuple[str, str]]) -> Bools:
    fold = np.array([hashlib.sha256("\n".join(sorted(pair)).encode()).digest()[0] % 5 for pair in pairs])
    cuts = np.array([fit(truth[fold != own], score[fold != own]) for own in range(5)])
    return np.asarray(score > cuts[fold])


def seeded_case(name: str, seed: int, labels: list[int], decimals: int) -> dict[str, Any]:
    s = seeded(seed, 300, labels, decimals, separation=3)
    known = s.label >= 0
    truth, score = s.label[known] == 1, s.original[known]
    verdicts = held_out(truth, score, [(f"é{a}", f"é{b}") for a, b in zip(s.a[known], s.b[known], strict=True)])
    precision, recall, _ = sk.precision_recall_curve(truth, score)
    return {
        "name": name,
        "input": {key: getattr(s, key).tolist() for key in ["a", "b", "label", "original"]},
        "threshold": fit(truth, score),
        "held_out": {
            "accuracy": sk.accuracy_score(truth, verdicts),
            "f1": sk.f1_score(truth, verdicts),
            "false_accept_rate": verdicts[~truth].mean(),
        },
        "targets": {target: promise(truth, score, target) for target in TARGETS},
        "recall_at_precision": [[least, recall[precision >= least].max()] for least in (0.5, 0.9, 0.95, 1)],
    }


def nonsense(a: str, b: str) -> float:
    return int.from_bytes(hashlib.sha256(f"{a}\n{b}".encode()).digest()[:4]) / 2**32


def real_models() -> list[dict[str, Any]]:
    """Rank four scorers on QQP, and say which a careful analyst would find of any use."""
    rows = [line.split("\t") for line in QQP.read_text(encoding="utf-8").split("\n")[1 : QQP_PAIRS + 1]]
    pairs, truth = [(row[3].strip(), row[4].strip()) for row in rows], np.array([row[5] == "1" for row in rows])
    cross = "cross-encoder/ms-marco-MiniLM-L6-v2"
    scores = {cross: CrossEncoder(cross, activation_fn=sigmoid).predict(pairs)}
    for name in ["sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2"]:
        model = SentenceTransformer(name)
        first, second = (model.encode(list(side), normalize_embeddings=True) for side in zip(*pairs, strict=True))
        scores[name] = (first * second).sum(1)
    scores["nonsense"] = np.array([nonsense(*pair) for pair in pairs])
    found = []
    for name, score in scores.items():
        verdicts = score > 0.5 if name == cross else held_out(truth, score, pairs)
        low, _ = proportion_confint((verdicts == truth).sum(), truth.size, method="wilson")
        found.append(
            {
                "name": name,
                "average_precision": sk.average_precision_score(truth, score),
                "accuracy": sk.accuracy_score(truth, verdicts),
                "beats_majority": bool(low > max(truth.mean(), 1 - truth.mean())),
            }
        )
    return sorted(found, key=lambda model: -model["average_precision"])


if __name__ == "__main__":
    cases = [
        seeded_case("balanced", 1, [0, 1, -1], 6),
        seeded_case("ties", 2, [0, 1], 1),
        seeded_case("few paraphrases", 3, [0] * 8 + [1], 6),
        seeded_case("few non-paraphrases", 4, [1] * 8 + [0], 2),
    ]
    write("metrics/threshold/testdata/fits.jsonl", cases)
    write("server/testdata/qqp_models.jsonl", real_models())
