"""Time reading a large file of pairs and evaluating bag of words on it, beside pandas with scikit-learn.

Run from the repository's root: python bench/importing.py ./dashboard
Each side is a whole process, from the file to its figures. The peer computes only accuracy and F1, in one order,
and the time that it takes to load its libraries is not counted against it.
"""

import argparse
import csv
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

QQP = Path("../shared/data/qqp/new_dev.tsv")


@dataclass
class Result:
    seconds: float
    megabytes: float
    accuracy: float
    f1: float


def write_pairs(path: Path, pairs: int) -> None:
    """Repeat the real pairs, putting a seeded real word into each copy, so that sentences stay distinct."""
    with QQP.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.reader(file, delimiter="\t") if len(row) == 6]
    words = sorted({word for row in rows for word in row[3].split() if word.isalpha()})
    chance = random.Random(1)

    def vary(sentence: str, word: str) -> str:
        parts = sentence.split()
        parts.insert(chance.randrange(len(parts) + 1), word)
        return " ".join(parts)

    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "qid1", "qid2", "question1", "question2", "is_duplicate"])
        for i in range(pairs):
            row, word = rows[i % len(rows)], chance.choice(words)
            writer.writerow([i, 2 * i, 2 * i + 1, vary(row[3], word), vary(row[4], word), row[5]])


def peer(path: str) -> None:
    import numpy as np
    import pandas as pd
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.metrics import accuracy_score, f1_score

    began = time.perf_counter()
    frame = pd.read_csv(path, keep_default_na=False)
    codes, sentences = pd.factorize(pd.concat([frame["question1"], frame["question2"]]))
    counts = CountVectorizer(ngram_range=(1, 2)).fit_transform(sentences)
    a, b = np.split(codes, 2)
    squares = np.asarray(counts.multiply(counts).sum(axis=1)).ravel()
    dots = np.asarray(counts[a].multiply(counts[b]).sum(axis=1)).ravel()
    called = (a == b) | (dots / np.sqrt(np.maximum(squares[a] * squares[b], 1)) > 0.5)
    figures = {"accuracy": accuracy_score(frame["is_duplicate"], called), "f1": f1_score(frame["is_duplicate"], called)}
    metrics = {key: {"value": value} for key, value in figures.items()}
    json.dump({"metrics": metrics, "own_seconds": time.perf_counter() - began}, sys.stdout)


def measure(command: list[str]) -> Result:
    with tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        if status != 0:
            sys.exit(f"failed: {' '.join(command)}")
        output.seek(0)
        report = json.load(output)
    accuracy, f1 = (report["metrics"][key]["value"] for key in ("accuracy", "f1"))
    return Result(report.get("own_seconds", seconds), usage.ru_maxrss * 1024 / 1e6, accuracy, f1)


def show(name: str, results: list[Result]) -> float:
    times = [result.seconds for result in results]
    median, peak = statistics.median(times), max(result.megabytes for result in results)
    print(f"{name:<44} {median:6.2f} s ({min(times):.2f} to {max(times):.2f}) {peak:6.0f} MB")
    return median


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dashboard")
    parser.add_argument("--pairs", type=int, default=400_000)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    sizes = [args.pairs // 10, args.pairs, args.pairs * 10]
    ours: dict[int, list[Result]] = {size: [] for size in sizes}
    theirs = []
    with tempfile.TemporaryDirectory() as folder:
        files = {size: Path(folder, f"{size}.csv") for size in sizes}
        for size, path in files.items():
            write_pairs(path, size)
        for _ in range(args.rounds):
            for size, path in files.items():
                ours[size].append(measure([args.dashboard, "eval", "--model", "bow", "--json", "--data", str(path)]))
            theirs.append(measure([sys.executable, __file__, "--peer", str(files[args.pairs])]))

    mine, other = ours[args.pairs][0], theirs[0]
    if abs(mine.accuracy - other.accuracy) > 1e-12 or abs(mine.f1 - other.f1) > 1e-12:
        sys.exit(f"the figures differ: {mine} against {other}")
    small, middle, large = (show(f"dashboard eval, {size:,} pairs", ours[size]) for size in sizes)
    ratio = show(f"pandas with scikit-learn, {args.pairs:,} pairs", theirs) / middle
    print(f"Accuracy and F1 agree. We are {ratio:.1f} times as fast.")
    print(f"Ten times the pairs take {middle / small:.1f} times the time, and then {large / middle:.1f} times.")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--peer"]:
        peer(sys.argv[2])
    else:
        main()
