"""Scores the MRPC test set with dashboard, CrossEncoder.predict and Python's ONNX Runtime, on the same cores.

Run: python bench/scoring.py ./dashboard [--rounds N]

Exits with 1 if a target is missed. Use taskset to choose the cores: all three inherit them.
"""

import argparse
import contextlib
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# These are read when the libraries load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")

import psutil
import scoring_peers
from scoring_peers import Pair, Peer

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
MRPC = Path(__file__).resolve().parents[2] / "shared" / "data" / "mrpc" / "msr_paraphrase_test.txt"
TARGET_RATIO = 1.25
TARGET_DIFFERENCE = 1e-4
MEMORY_ALLOWANCE = 300e6
OURS = "dashboard eval"


@dataclass
class Run:
    score_seconds: float
    process_seconds: float
    peak_bytes: int
    scores: dict[Pair, float]


def peak_of_children(pid: int) -> int:
    """The scoring process's peak resident memory: the kernel's own record on Linux, and a sample elsewhere."""
    peak = 0
    with contextlib.suppress(psutil.Error, OSError):
        for child in psutil.Process(pid).children():
            if "scoring-process" not in child.cmdline():
                continue
            peak = max(peak, child.memory_info().rss)
            for line in Path(f"/proc/{child.pid}/status").read_text().splitlines():
                if line.startswith("VmHWM:"):
                    peak = max(peak, int(line.split()[1]) * 1024)
    return peak


def read_scores(file: Path) -> dict[Pair, float]:
    scores = {}
    with file.open(encoding="utf-8-sig", newline="") as rows:
        for row in csv.DictReader(rows):
            a, b = row["sentence1"], row["sentence2"]
            columns = {"original": (a, b), "reversed": (b, a), "identical1": (a, a), "identical2": (b, b)}
            scores.update({pair: float(row[column]) for column, pair in columns.items()})
    return scores


def run_dashboard(program: Path, data: Path, folder: Path) -> Run:
    report, log, scores = folder / "report.json", folder / "log.txt", folder / "scores.csv"
    command = [str(program), "eval", "--model", f"hf:{MODEL}", "--data", str(data)]
    command += ["--json", "--scores", str(scores), "--device", "cpu"]
    peak, began = 0, time.perf_counter()
    with report.open("w") as out, log.open("w") as err, subprocess.Popen(command, stdout=out, stderr=err) as process:
        while process.returncode is None:
            peak = max(peak, peak_of_children(process.pid))
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
    seconds = time.perf_counter() - began
    if process.returncode != 0:
        sys.exit(f"{OURS} exited with {process.returncode}:\n{log.read_text()}")
    timings = json.loads(report.read_text())["provenance"]["timings"]
    return Run(timings["score_seconds"], seconds, peak, read_scores(scores))


@contextlib.contextmanager
def announced(number: int, name: str) -> Iterator[None]:
    """Prints a turn's time and the cores that it kept busy, which are fewer when other work got in its way."""
    began, cpu = time.perf_counter(), sum(os.times()[:4])
    yield
    seconds, cpu = time.perf_counter() - began, sum(os.times()[:4]) - cpu
    print(f"round {number}  {name:24}{seconds:6.1f} s on {cpu / seconds:.2f} cores", flush=True)


def spread(values: list[float], digits: int) -> str:
    return f"{statistics.median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def verdict(met: bool, text: str) -> bool:
    print(f"{'met   ' if met else 'MISSED'}  {text}")
    return met


def report(runs: list[Run], peers: list[Peer], seconds: dict[str, list[float]], differences: dict[str, float]) -> bool:
    ours = [run.score_seconds for run in runs]
    print(f"\n{'':24}{'seconds':24}{'ours is faster by':24}{'largest difference':20}settings")
    print(f"{OURS:24}{spread(ours, 1):24}")
    ratios = {}
    for peer in peers:
        ratios[peer.name] = [theirs / own for theirs, own in zip(seconds[peer.name], ours, strict=True)]
        cells = f"{spread(seconds[peer.name], 1):24}{spread(ratios[peer.name], 2):24}{differences[peer.name]:<20.1e}"
        print(f"{peer.name:24}{cells}{peer.settings}")
    print(f"\nMedians (lowest to highest) of {len(runs)} rounds, for tokenizing and scoring with the model loaded.")
    print(f"The whole of {OURS}, from start to exit, took {spread([r.process_seconds for r in runs], 1)} s.\n")

    ratio = min(statistics.median(values) for values in ratios.values())
    difference = max(differences.values())
    peak, weights = max(run.peak_bytes for run in runs), scoring_peers.weight_bytes(MODEL)
    limit = 2 * weights + MEMORY_ALLOWANCE
    results = [
        verdict(ratio >= TARGET_RATIO, f"{ratio:.2f} times as fast as the faster peer; the target is {TARGET_RATIO}"),
        verdict(difference <= TARGET_DIFFERENCE, f"scores within {difference:.1e}; the target is {TARGET_DIFFERENCE}"),
        verdict(0 < peak < limit, f"the scoring process peaked at {peak / 1e6:.0f} MB; the limit is {limit / 1e6:.0f}"),
    ]
    return all(results)


def benchmark(program: Path, data: Path, rounds: int, folder: Path) -> bool:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    print(f"{MODEL} on {data.name}, {cores} cores; {scoring_peers.versions()}", flush=True)

    def own_turn(number: int) -> Run:
        with announced(number, OURS):
            return run_dashboard(program, data, folder)

    # The peers score exactly the distinct inputs that dashboard did, and get them sorted for free.
    runs = [own_turn(1)]
    inputs = scoring_peers.sort_by_length(MODEL, list(runs[0].scores))
    print(f"Choosing the peers' fastest settings for {len(inputs)} distinct inputs", flush=True)
    peers = [
        scoring_peers.onnxruntime_peer(MODEL, inputs, cores, folder),
        scoring_peers.pytorch_peer(MODEL, inputs, cores),
    ]

    seconds: dict[str, list[float]] = {peer.name: [] for peer in peers}
    differences = {}
    for number in range(1, rounds + 1):
        # Every other round runs backwards, so that a drift in the machine's speed favours nobody.
        backwards = number % 2 == 0
        if number > 1 and not backwards:
            runs.append(own_turn(number))
        for peer in reversed(peers) if backwards else peers:
            with announced(number, peer.name):
                began = time.perf_counter()
                scores = peer.score(inputs)
                seconds[peer.name].append(time.perf_counter() - began)
            differences[peer.name] = max(abs(runs[0].scores[i] - s) for i, s in zip(inputs, scores, strict=True))
        if backwards:
            runs.append(own_turn(number))
    return report(runs, peers, seconds, differences)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dashboard", type=Path, help="the built program")
    parser.add_argument("--rounds", type=int, default=2, help="how often each of the three runs (default 2)")
    parser.add_argument("--data", type=Path, default=MRPC, help="the dataset (default: the MRPC test set)")
    args = parser.parse_args()
    for file in (args.dashboard, args.data):
        if not file.is_file():
            parser.error(f"{file} does not exist")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if benchmark(args.dashboard.resolve(), args.data, args.rounds, Path(folder)) else 1)


if __name__ == "__main__":
    main()
