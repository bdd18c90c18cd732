"""Work out cascades of two scorers with NumPy and scikit-learn, sharing no code with the product.

Run `python reference/cascade.py` from the repository's root. It writes the expected values of the Go tests.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from metrics import Floats
from numpy.typing import NDArray
from sklearn import metrics as sk

PAIRS, STEPS = 200, 20


def fit(truth: NDArray[np.bool_], score: Floats) -> float:
    distinct = np.unique(score)
    return float(max((distinct[1:] + distinct[:-1]) / 2, key=lambda cut: (((score > cut) == truth).sum(), cut)))


def band(score: Floats, cut: float, step: int) -> tuple[float, float]:
    """Take scores from the two sides of the cut in turn, and return the nearest that are left."""
    sides = [sorted(score[score <= cut]), sorted(score[score > cut], reverse=True)]
    for turn in range(step * score.size // STEPS):
        (sides[turn % 2] or sides[1 - turn % 2]).pop()
    return (max(sides[0], default=-np.inf), min(sides[1], default=np.inf)) if step else (np.inf, np.inf)


def case(name: str, seed: int, decimals: int, dear_cut: float | None) -> dict[str, Any]:
    random = np.random.default_rng(seed)
    label = random.choice([0, 1, -1], PAIRS, p=[0.5, 0.4, 0.1])
    all_cheap = np.round(3 * (label == 1) + random.normal(-7, 2, PAIRS), decimals)
    all_dear = np.round(0.4 * (label == 1) + random.normal(0.25, 0.12, PAIRS), 4)
    all_folds = np.array([hashlib.sha256(f"a{i}\nb{i}".encode()).digest()[0] % 5 for i in range(PAIRS)])
    truth, cheap, dear, fold = (column[label >= 0] for column in (label == 1, all_cheap, all_dear, all_folds))
    steps = []
    for step in range(STEPS + 1):
        passed, verdict = np.zeros(truth.size, bool), np.zeros(truth.size, bool)
        for own in (fold == number for number in range(5)):
            cut = fit(truth[~own], cheap[~own])
            low, high = band(cheap[~own], cut, step)
            passed[own] = (low < cheap[own]) & (cheap[own] < high)
            verdict[own] = np.where(passed, dear > (dear_cut or fit(truth[~own], dear[~own])), cheap > cut)[own]
        low, high = band(cheap, fit(truth, cheap), step)
        steps.append(
            {
                "passed": passed.mean(),
                "accuracy": sk.accuracy_score(truth, verdict),
                "f1": sk.f1_score(truth, verdict),
                "banded": int(((low < cheap) & (cheap < high)).sum()),
            }
        )
    scores = {"label": label.tolist(), "cheap": all_cheap.tolist(), "dear": all_dear.tolist()}
    return {"name": name, **scores, "given": dear_cut, "steps": steps}


if __name__ == "__main__":
    cases = [case("logits, both fitted", 1, 4, None), case("ties, and a given threshold", 2, 0, 0.5)]
    lines = "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in cases)
    Path("internal/metrics/threshold/testdata/cascades.jsonl").write_text(lines)
