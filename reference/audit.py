"""Write what scikit-learn, SciPy and pandas find in seeded and public datasets, for internal/dataset/audit.

Run from the repository's root: python reference/audit.py
"""

import csv
import json
import random
from collections import Counter, defaultdict
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu, norm, rankdata
from sklearn.metrics import roc_auc_score
from statsmodels.stats.multitest import multipletests

OUTPUT = Path("internal/dataset/audit/testdata/sklearn.jsonl")
SHARED = Path("../shared/data")
BAND_STARTS = [0, 1, 2, 3, 5, 10, 30, 100]
Row = tuple[str, str, int]


def seeded(seed: int, pairs: int, sentences: int, lean: float) -> list[Row]:
    """Low numbers are drawn most, and lean says how much likelier they make a paraphrase."""
    rng = random.Random(seed)
    rows = []
    for _ in range(pairs):
        a, b = (int(sentences * rng.random() ** 3) for _ in range(2))
        chance = 0.4 + lean * (0.3 - max(a, b) / sentences)
        rows.append((str(a), str(b), -1 if rng.random() < 0.05 else int(rng.random() < chance)))
    return rows


def public(name: str) -> list[Row]:
    with (SHARED / name).open(encoding="utf-8-sig", newline="") as file:
        is_mrpc = name.startswith("mrpc")
        rows = list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE if is_mrpc else csv.QUOTE_MINIMAL))
    # The first line is MRPC's header, and malformed in the QQP file.
    return [(row[3].strip(), row[4].strip(), int(row[0 if is_mrpc else 5])) for row in rows[1:]]


def with_signals(rows: list[Row]) -> pd.DataFrame:
    table = pd.DataFrame([row for row in rows if row[0] != row[1]], columns=["a", "b", "label"])
    frequency = Counter([*table.a, *table.b])
    partners: dict[str, set[str]] = defaultdict(set)
    for a, b in zip(table.a, table.b, strict=True):
        partners[a].add(b)
        partners[b].add(a)
    table["pair"] = [frozenset(pair) for pair in zip(table.a, table.b, strict=True)]
    table["frequency1"], table["frequency2"] = table.a.map(frequency), table.b.map(frequency)
    table["lower_frequency"] = np.minimum(table.frequency1, table.frequency2)
    table["higher_frequency"] = np.maximum(table.frequency1, table.frequency2)
    table["shared_partners"] = [len(partners[a] & partners[b]) for a, b in table.pair]
    return table[table.label >= 0]


def learnt(table: pd.DataFrame) -> pd.DataFrame:
    """Return the tested half, scored by the other half's share of paraphrases in its cell."""
    firsts = table.drop_duplicates("pair")
    tested = table.pair.isin(set(firsts.pair[firsts.groupby("label").cumcount() % 2 == 1]))
    bands = np.digitize(table[["frequency1", "frequency2", "shared_partners"]], BAND_STARTS)
    table = table.assign(cell=[tuple(row) for row in bands])
    train, test = table[~tested], table[tested]
    prior = Fraction(int(train.label.sum()), len(train))
    cases, hits = Counter(train.cell), Counter(train.cell[train.label == 1])
    return test.assign(together=[float((hits[cell] + 2 * prior) / (cases[cell] + 2)) for cell in test.cell])


def measure(table: pd.DataFrame, key: str) -> dict[str, Any]:
    yes, no = table[key][table.label == 1].to_numpy(), table[key][table.label == 0].to_numpy()
    auc = roc_auc_score(table.label, table[key])
    copies = (table.pair.value_counts() ** 2).sum() / len(table)
    # DeLong's variance, from midranks as Sun and Xu (2014) have it.
    ranks = rankdata(np.concatenate([yes, no]))
    of_yes, of_no = (ranks[: len(yes)] - rankdata(yes)) / len(no), (ranks[len(yes) :] - rankdata(no)) / len(yes)
    half = norm.ppf(0.975) * np.sqrt(copies * (of_yes.var(ddof=1) / len(yes) + of_no.var(ddof=1) / len(no)))
    p = 1.0
    if table[key].nunique() > 1:
        alone = mannwhitneyu(yes, no, use_continuity=False, method="asymptotic").pvalue
        p = 2 * norm.sf(norm.isf(alone / 2) / np.sqrt(copies))
    return {"key": key, "auc": auc, "low": max(0, auc - half), "high": min(1, auc + half), "p": p, "total": len(table)}


def expected(rows: list[Row], other: list[Row]) -> dict[str, Any]:
    table = with_signals(rows)
    keys = ["frequency1", "frequency2", "lower_frequency", "higher_frequency", "shared_partners"]
    signals = [measure(table, key) for key in keys] + [measure(learnt(table), "together")]
    for signal, p in zip(signals, multipletests([s["p"] for s in signals], method="holm")[1], strict=True):
        signal["p"] = p

    ordered, unordered = {row[:2] for row in rows}, {frozenset(row[:2]) for row in rows}
    own, theirs = ({(frozenset((a, b)), label) for a, b, label in side} for side in (rows, other))
    their_pairs, their_sentences = {pair for pair, _ in theirs}, {s for row in other for s in row[:2]}
    by_position = [Counter(row[position] for row in rows) for position in (0, 1)]
    counts = {
        "same_order": len(rows) - len(ordered),
        "reversed": len(ordered) - len(unordered),
        "self_pairs": sum(a == b for a, b, _ in rows),
        "conflicts": sum((pair, 0) in own and (pair, 1) in own for pair in unordered),
        "repeated1": sum(times > 1 for times in by_position[0].values()),
        "repeated2": sum(times > 1 for times in by_position[1].values()),
        "most2": max(by_position[1].values()),
        "shared_pairs": sum(frozenset(row[:2]) in their_pairs for row in rows),
        "contradicted": sum((frozenset((a, b)), 1 - label) in theirs for a, b, label in rows),
        "shared_sentences": len({s for row in rows for s in row[:2]} & their_sentences),
        "touched": sum(a in their_sentences or b in their_sentences for a, b, _ in rows),
    }
    return {"signals": signals, "counts": counts}


def main() -> None:
    cases = []
    for seed, (pairs, sentences, lean) in enumerate([(400, 900, 0.0), (600, 300, 0.9), (300, 25, -0.8), (40, 60, 0.5)]):
        rows, other = seeded(seed, pairs, sentences, lean), seeded(seed + 100, 100, sentences, 0)
        packed = [[[int(a), int(b), label] for a, b, label in side] for side in (rows, other)]
        cases.append({"rows": packed, **expected(rows, other)})
    for files in [["mrpc/msr_paraphrase_test.txt", "mrpc/msr_paraphrase_train.txt"], ["qqp/new_dev.tsv"] * 2]:
        cases.append({"files": files, **expected(public(files[0]), public(files[1]))})
    OUTPUT.write_text("".join(json.dumps(case, separators=(",", ":")) + "\n" for case in cases), encoding="utf-8")


if __name__ == "__main__":
    main()
