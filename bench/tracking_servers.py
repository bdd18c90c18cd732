"""The two servers that bench/tracking.py times, each on a free loopback port, and how they are filled with runs."""

import http.client
import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

HOST = "127.0.0.1"
MOST_RUNS_AT_ONCE = 1000
MLFLOW_SEARCH = "/api/2.0/mlflow/runs/search"
MLFLOW_EXPERIMENT = "0"
# None of these is on the path of a search. They keep MLflow off the network, and its job workers off the cores.
MLFLOW_SETTINGS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "DO_NOT_TRACK": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
}

Figures = dict[str, float]


@dataclass
class Server:
    port: int

    def ask(self, path: str, body: bytes | None = None, content_type: str = "application/json") -> bytes:
        """Send a GET, or a POST if there is a body, on a new connection, and read the whole answer."""
        with closing(http.client.HTTPConnection(HOST, self.port, timeout=300)) as connection:
            connection.request("GET" if body is None else "POST", path, body, {"Content-Type": content_type})
            response = connection.getresponse()
            answer = response.read()
        if response.status not in (200, 201, 303):
            sys.exit(f"{path} answered {response.status}: {answer[:500].decode(errors='replace')}")
        return answer

    def ask_json(self, path: str, body: object = None) -> Any:
        return json.loads(self.ask(path, None if body is None else json.dumps(body).encode()))


def wait_until(done: Callable[[], bool], seconds: float, what: str) -> None:
    deadline = time.monotonic() + seconds
    while not done():
        if time.monotonic() > deadline:
            sys.exit(f"gave up after {seconds:g} s of waiting for {what}")
        time.sleep(0.2)


@contextmanager
def serve(command: Callable[[int], list[str]], folder: Path, ready: str, settings: dict[str, str]) -> Iterator[Server]:
    """Run a server, with its own process group and none of the user's settings, until the block ends."""
    with socket.create_server((HOST, 0)) as free:
        server = Server(free.getsockname()[1])
    folder.mkdir(exist_ok=True)
    log = folder / "server.log"
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(("DASHBOARD_", "MLFLOW_"))}
    with log.open("w") as output:
        process = subprocess.Popen(
            command(server.port), cwd=folder, env=inherited | settings, stdout=output, stderr=output, process_group=0
        )

    def answers() -> bool:
        if process.poll() is not None:
            sys.exit(f"{' '.join(command(server.port))} stopped:\n{log.read_text()[-2000:]}")
        with suppress(ConnectionError):
            return bool(server.ask(ready))
        return False

    try:
        wait_until(answers, 300, f"the server in {folder}")
        yield server
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(30)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # any worker that it left behind
        process.wait()


@contextmanager
def parascope(dashboard: Path, folder: Path) -> Iterator[Server]:
    def command(port: int) -> list[str]:
        return [str(dashboard), "serve", "--trust-loopback", "--listen", f"{HOST}:{port}", "--data-dir", "data"]

    with serve(command, folder, "/api/v1/runs?limit=1", {}) as server:
        yield server


def upload(server: Server, path: Path) -> str:
    boundary = uuid.uuid4().hex
    head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="{path.name}"\r\n\r\n'
    body = head.encode() + path.read_bytes() + f"\r\n--{boundary}--\r\n".encode()
    return str(json.loads(server.ask("/api/v1/datasets", body, f"multipart/form-data; boundary={boundary}"))["id"])


def count_runs(server: Server, status: str) -> int:
    return int(server.ask_json(f"/api/v1/runs?limit=1&q=status:{status}")["total"])


def wait_for_runs(server: Server, runs: int) -> None:
    def finished() -> bool:
        if failed := count_runs(server, "failed"):
            sys.exit(f"{failed} runs failed")
        return count_runs(server, "done") == runs

    wait_until(finished, 900, f"{runs:,} runs to finish")


def make_runs(server: Server, files: list[Path], runs: int) -> None:
    """Run bag of words on the files, over and over, through the form that a user would fill in."""
    datasets = [upload(server, path) for path in files]
    started = 0
    while started < runs:
        batch = min(runs - started, MOST_RUNS_AT_ONCE)
        chosen = datasets[:batch]
        models = ["bow"] * (batch // len(chosen))
        form = urlencode({"model": models, "dataset": chosen}, doseq=True)
        server.ask("/runs", form.encode(), "application/x-www-form-urlencoded")
        started += len(models) * len(chosen)
        wait_for_runs(server, started)


def figures_of(run: dict[str, Any]) -> Figures:
    return {key: figure["value"] for key, figure in run["metrics"].items() if figure}


def all_figures(server: Server, runs: int) -> list[Figures]:
    """Return every run's figures, the oldest run's first."""
    pages = (server.ask_json(f"/api/v1/runs?limit=1000&offset={offset}") for offset in range(0, runs, 1000))
    return [figures_of(run) for page in pages for run in page["runs"]][::-1]


@contextmanager
def mlflow(folder: Path, runs: list[Figures]) -> Iterator[Server]:
    """Start a tracking server on SQLite, with its default workers, that holds a finished run for each of these."""
    database = folder / "mlflow.db"

    def command(port: int) -> list[str]:
        options = ["--backend-store-uri", f"sqlite:///{database}", "--host", HOST, "--port", str(port)]
        return [sys.executable, "-m", "mlflow", "server", *options]

    with serve(
        command, folder, f"/api/2.0/mlflow/experiments/get?experiment_id={MLFLOW_EXPERIMENT}", MLFLOW_SETTINGS
    ) as server:
        seed_mlflow(database, runs)
        yield server


def seed_mlflow(database: Path, runs: list[Figures]) -> None:
    """Write the rows that its API would, in one transaction. Runs get no parameters or tags, which would slow it."""
    first_start = int(time.time() * 1000) - len(runs)
    with closing(sqlite3.connect(database, timeout=60)) as db, db:
        for number, figures in enumerate(runs):
            run, at = uuid.uuid4().hex, first_start + number
            db.execute(
                "INSERT INTO runs (run_uuid, name, source_type, user_id, status, start_time, end_time, lifecycle_stage,"
                " artifact_uri, experiment_id) VALUES (?, ?, 'UNKNOWN', '', 'FINISHED', ?, ?, 'active', ?, ?)",
                (run, f"run {number}", at, at, f"mlflow-artifacts:/0/{run}/artifacts", MLFLOW_EXPERIMENT),
            )
            for table in ("metrics", "latest_metrics"):
                db.executemany(
                    f"INSERT INTO {table} (key, value, timestamp, step, is_nan, run_uuid) VALUES (?, ?, ?, 0, 0, ?)",
                    [(key, value, at, run) for key, value in figures.items()],
                )
        db.execute("ANALYZE")  # without these statistics, its sorted search is many times slower
