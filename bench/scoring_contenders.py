"""Runs dashboard and the peers, each in a process of its own."""

import contextlib
import json
import select
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import scoring_peers
from scoring_peers import Pair, Settings
from scoring_rate import with_threads

MOST_RESTARTS = 2


class PeerError(Exception):
    """A peer has hung or died. The benchmark says so, and goes on without it."""


@dataclass(frozen=True)
class Contender:
    name: str
    title: str
    precision: str
    flags: tuple[str, ...] = ()  # of dashboard eval; a peer has none


ON_CPU = (
    Contender("fp32", "Parascope", "fp32", ("--precision", "fp32")),
    Contender("int8", "Parascope, int8", "int8", ("--precision", "int8")),
    Contender("engine-ort", "Parascope, `--engine onnxruntime`", "fp32", ("--engine", "onnxruntime")),
    Contender("st", "sentence-transformers, defaults", "fp32"),
    Contender("st-sorted", "sentence-transformers, fp32", "fp32"),
    Contender("st-bf16", "sentence-transformers, bf16", "bf16"),
    Contender("ort-default", "ONNX Runtime, defaults", "fp32"),
    Contender("ort", "ONNX Runtime, fp32", "fp32"),
    Contender("ort-int8", "ONNX Runtime, int8", "int8"),
    # Left to itself, it computes in bf16 or fp16 on the CPUs that have them.
    Contender("openvino-default", "OpenVINO, defaults", "its own choice"),
    Contender("openvino", "OpenVINO, fp32", "fp32"),
    Contender("openvino-bf16", "OpenVINO, bf16", "bf16"),
    Contender("openvino-int8", "OpenVINO, int8", "int8"),
    Contender("ct2-default", "CTranslate2, defaults", "fp32"),
    Contender("ct2", "CTranslate2, fp32", "fp32"),
    Contender("ct2-int8", "CTranslate2, int8", "int8"),
)
ON_GPU = (
    Contender("fp16", "Parascope, fp16", "fp16", ("--precision", "fp16")),
    Contender("fp32", "Parascope, fp32", "fp32", ("--precision", "fp32")),
    Contender("st", "sentence-transformers, fp16", "fp16"),
    Contender("st-sorted", "sentence-transformers, fp16, sorted", "fp16"),
)


@dataclass
class Bench:
    """What the contenders share while they run one model."""

    program: Path
    device: str
    cores: int
    patience: float  # seconds; OpenVINO has been seen to deadlock
    model: dict[str, Any]
    files: list[Path]
    inputs: list[list[Pair]]  # the distinct inputs of each file's three conditions


@dataclass
class Turn:
    seconds: float
    scores: list[float]
    peak_bytes: int
    settings: str


def peak_memory(process: psutil.Process) -> int:
    """The kernel's own record of the most resident memory on Linux, and a sample elsewhere. Zero once it has ended."""
    with contextlib.suppress(psutil.Error, OSError):
        if sys.platform != "linux":
            return process.memory_info().rss
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                return int(line.split()[1]) * 1024
    return 0


def read_records(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def distinct_inputs(program: Path, file: Path) -> list[Pair]:
    listed = file.with_suffix(".inputs.jsonl")
    subprocess.run([program, "inputs", "--data", file, "--out", listed], check=True, capture_output=True)
    return [(record["sentence1"], record["sentence2"]) for record in read_records(listed)]


class Ours:
    """Each turn is a fresh dashboard eval, so it has no warm-up."""

    def __init__(self, contender: Contender, bench: Bench) -> None:
        self.contender, self.bench = contender, bench

    def turn(self, sample: int) -> Turn:
        bench, file = self.bench, self.bench.files[sample]
        report, log, scores = (file.with_suffix(ending) for ending in (".json", ".log", ".scores.jsonl"))
        command = [
            bench.program,
            "eval",
            "--model",
            bench.model["folder"],
            "--data",
            file,
            "--json",
            "--scores",
            scores,
        ]
        command += ["--device", bench.device, "--threads", str(bench.cores), "--tests", "none"]
        command += self.contender.flags
        if bench.model["positive_label"]:
            command += ["--positive-label", bench.model["positive_label"]]
        own = child = 0
        with report.open("w") as out, log.open("w") as err, psutil.Popen(command, stdout=out, stderr=err) as process:
            while process.poll() is None:
                with contextlib.suppress(psutil.Error):
                    children = [c for c in process.children() if "scoring-process" in c.cmdline()]
                    own, child = max(own, peak_memory(process)), max([child, *map(peak_memory, children)])
                time.sleep(0.25)
        if process.returncode != 0:
            sys.exit(f"{self.contender.title} exited with {process.returncode}:\n{log.read_text()}")

        by_input = {}
        for row in read_records(scores):
            a, b = row["sentence1"], row["sentence2"]
            columns = {"original": (a, b), "reversed": (b, a), "identical1": (a, a), "identical2": (b, b)}
            by_input.update({pair: row[column] for column, pair in columns.items()})
        provenance = json.loads(report.read_text())["provenance"]
        ordered = [by_input[pair] for pair in bench.inputs[sample]]
        return Turn(provenance["timings"]["score_seconds"], ordered, own + child, provenance["runtime"])

    def close(self) -> None:
        pass


class Theirs:
    """A peer stays loaded between its turns, and suspended, so that its idle threads take no time from the others."""

    def __init__(self, contender: Contender, bench: Bench) -> None:
        self.contender, self.bench = contender, bench
        self.settings: Settings = {}
        self.restarts = 0
        if contender.name != "st" and not contender.name.endswith("-default"):
            # The trial has a process of its own, so that what it loads does not count in the peak.
            self.settings = self.persist(lambda: self.start(None))
            self.close()
        self.persist(self.load)

    def persist(self, work: Callable[[], Any]) -> Any:
        """Tries again after a hang, since to lose a fast peer would flatter us."""
        while True:
            try:
                return work()
            except PeerError:
                if self.restarts == MOST_RESTARTS:
                    raise
                self.restarts += 1

    def load(self) -> None:
        self.start(self.settings)
        self.process.suspend()

    def start(self, settings: Settings | None) -> Any:
        bench, pipe = self.bench, subprocess.PIPE
        command = [sys.executable, scoring_peers.__file__]
        self.process = psutil.Popen(command, stdin=pipe, stdout=pipe, text=True, env=with_threads(bench.cores))
        where = {"name": self.contender.name, "model": bench.model, "device": bench.device, "cores": bench.cores}
        return self.ask(where | {"samples": bench.inputs, "settings": settings})

    def ask(self, request: Any) -> Any:
        print(json.dumps(request), file=self.process.stdin, flush=True)
        if not select.select([self.process.stdout], [], [], self.bench.patience)[0]:
            self.close()
            raise PeerError(f"gave no answer in {self.bench.patience:g} s")
        reply = self.process.stdout.readline()
        if not reply:
            raise PeerError(f"exited with {self.process.wait()}")
        return json.loads(reply)

    def turn(self, sample: int) -> Turn:
        def score() -> Any:
            if self.process.poll() is not None:
                self.load()
            self.process.resume()
            return self.ask(sample)

        seconds, scores = self.persist(score)
        self.process.suspend()
        words = {"graph": "{}", "mode": "{} mode", "streams": "{} at a time", "tokens": "{} tokens a batch"}
        settings = ", ".join(words[key].format(value) for key, value in self.settings.items())
        restarts = f"; restarts after a hang or crash: {self.restarts}" if self.restarts else ""
        return Turn(seconds, scores, peak_memory(self.process), (settings or "its defaults") + restarts)

    def close(self) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            self.process.kill()
        self.process.wait()
