"""Time the runs list as runs pile up, beside MLflow's run search, and a run's pages as its dataset grows.

Run from the repository's root, with a Python that has bench/requirements.txt: python bench/tracking.py ./dashboard
A time is one whole HTTP request on loopback. Requests take turns, so that a busy moment falls on all of them alike.
"""

import argparse
import importlib.metadata
import json
import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from urllib.parse import urlencode

import tracking_servers as servers
from importing import QQP, write_pairs
from tracking_servers import Figures, Server

PAGE_ROWS = 50
TINY_DATASETS, TINY_PAIRS = 20, 40
WARM_UP_ROUNDS = 3
MOST_GROWTH, LEAST_LEAD, IMMEDIATE_MS = 2, 10, 200


@dataclass
class Search:
    name: str
    ours: dict[str, str] = field(default_factory=dict)
    theirs: dict[str, object] = field(default_factory=dict)
    # The rows that both servers must return, given all runs, the newest first.
    expect: Callable[[list[Figures]], list[Figures]] = list

    def page(self) -> str:
        return "/runs?" + urlencode(self.ours)

    def api(self) -> str:
        return "/api/v1/runs?" + urlencode({"limit": PAGE_ROWS, **self.ours})

    def mlflow_body(self) -> bytes:
        return json.dumps(
            {"experiment_ids": [servers.MLFLOW_EXPERIMENT], "max_results": PAGE_ROWS, **self.theirs}
        ).encode()


SEARCHES = [
    Search("newest first"),
    Search(
        "sorted by accuracy",
        {"sort": "-accuracy"},
        {"order_by": ["metrics.accuracy DESC"]},
        lambda runs: sorted(runs, key=lambda run: -run["accuracy"]),
    ),
    Search(
        "accuracy above 60%",
        {"q": "accuracy>60%"},
        {"filter": "metrics.accuracy > 0.6"},
        lambda runs: [run for run in runs if run["accuracy"] > 0.6],
    ),
]

# Each request puts a new value in place of THRESHOLD, so that no cache can hold its answer.
VIEWS = [
    "?threshold=THRESHOLD",
    "/threshold?threshold=THRESHOLD",
    "/examples",
    "/examples?outcome=wrong&threshold=THRESHOLD",
    "/examples?outcome=both_orders&score_above=0.2&score_to=0.25&sort=-length",
    "/examples?outcome=false_positive&slice=length=20+to+29+words",
    "/examples?q=rice",
    "/examples?q=what+is+the+best&sort=-score",
    "/slices",
]


def milliseconds(request: Callable[[], object]) -> float:
    began = time.perf_counter()
    request()
    return 1000 * (time.perf_counter() - began)


def time_in_turns(requests: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {name: [] for name in requests}
    for _ in range(WARM_UP_ROUNDS + rounds):
        for name, request in requests.items():
            times[name].append(milliseconds(request))
    return {name: taken[WARM_UP_ROUNDS:] for name, taken in times.items()}


def spread(times: list[float]) -> str:
    return f"{statistics.median(times):8.1f} ms ({min(times):.1f} to {max(times):.1f})"


def ratio(times: list[float], other: list[float]) -> float:
    return statistics.median(times) / statistics.median(other)


def verdict(holds: bool) -> str:
    return "holds" if holds else "MISSED"


def show_growth(name: str, small: list[float], large: list[float]) -> None:
    growth = ratio(large, small)
    print(f"  {name} takes {growth:.2f} times the time; at most {MOST_GROWTH}: {verdict(growth <= MOST_GROWTH)}")


def show_lead(name: str, ours: list[float], theirs: list[float]) -> None:
    lead = ratio(theirs, ours)
    print(f"  {name} is {lead:.1f} times as fast as MLflow; at least {LEAST_LEAD}: {verdict(lead >= LEAST_LEAD)}")


def write_tiny_datasets(folder: Path) -> list[Path]:
    whole = folder / "tiny.csv"
    write_pairs(whole, TINY_DATASETS * TINY_PAIRS)
    header, *rows = whole.read_text(encoding="utf-8").splitlines(keepends=True)
    files = [folder / f"tiny-{number}.csv" for number in range(TINY_DATASETS)]
    for number, path in enumerate(files):
        path.write_text("".join([header, *rows[number::TINY_DATASETS]]), encoding="utf-8")
    return files


def check_rows(search: Search, ours: Server, theirs: Server, runs: list[Figures]) -> None:
    """Stop unless the page, the API and MLflow all list the runs that the search asks for."""
    expected = search.expect(runs[::-1])[:PAGE_ROWS]
    listed = ours.ask_json(search.api())["runs"]
    if [servers.figures_of(run) for run in listed] != expected:
        sys.exit(f"{search.api()} lists the wrong runs")
    linked = set(re.findall(r'href="/runs/([^"/?#]+)"', ours.ask(search.page()).decode()))
    if not linked.issuperset(run["id"] for run in listed):
        sys.exit(f"{search.page()} lacks runs that the API lists")
    found = json.loads(theirs.ask(servers.MLFLOW_SEARCH, search.mlflow_body())).get("runs", [])
    if [{metric["key"]: metric["value"] for metric in run["data"]["metrics"]} for run in found] != expected:
        sys.exit(f"MLflow lists the wrong runs for {search.name}")


def time_runs_list(dashboard: Path, folder: Path, few: int, many: int, rounds: int) -> None:
    files = write_tiny_datasets(folder)
    with servers.parascope(dashboard, folder / "few") as small, servers.parascope(dashboard, folder / "many") as large:
        servers.make_runs(small, files, few)
        making = milliseconds(partial(servers.make_runs, large, files, many))
        runs = servers.all_figures(large, many)
        figures = statistics.mean(map(len, runs))
        print(f"\nMade {many:,} runs in {making / 1000:.0f} s. MLflow gets the same, with {figures:.1f} metrics a run.")
        with servers.mlflow(folder / "mlflow", runs) as peer:
            for search in SEARCHES:
                check_rows(search, large, peer, runs)
                paths = {"The page": search.page(), "The API": search.api()}
                requests = {
                    f"{name}, {size:,} runs": partial(server.ask, path)
                    for name, path in paths.items()
                    for size, server in ((few, small), (many, large))
                }
                requests[f"MLflow, {many:,} runs"] = partial(peer.ask, servers.MLFLOW_SEARCH, search.mlflow_body())
                times = time_in_turns(requests, rounds)

                print(f"\nRuns list, {search.name}")
                for name, taken in times.items():
                    print(f"  {name:<24}{spread(taken)}")
                for name in paths:
                    at_many = times[f"{name}, {many:,} runs"]
                    show_growth(name, times[f"{name}, {few:,} runs"], at_many)
                    show_lead(name, at_many, times[f"MLflow, {many:,} runs"])


def time_run_pages(dashboard: Path, folder: Path, few: int, many: int, rounds: int, restarts: int) -> None:
    start, thresholds = partial(servers.parascope, dashboard, folder / "pages"), count(7000)
    pages: dict[int, str] = {}

    def open_view(server: Server, view: str) -> None:
        server.ask(pages[many] + view.replace("THRESHOLD", f"0.{next(thresholds)}"))

    with start() as server:
        for pairs in (few, many):
            write_pairs(folder / f"{pairs}.csv", pairs)
            request = {"model": "bow", "dataset": servers.upload(server, folder / f"{pairs}.csv")}
            pages[pairs] = "/runs/" + server.ask_json("/api/v1/runs", request)["id"]
        servers.wait_for_runs(server, len(pages))

    with start() as server:
        times = time_in_turns({f"{pairs:,} pairs": partial(server.ask, page) for pairs, page in pages.items()}, rounds)
        later = time_in_turns({view: partial(open_view, server, view) for view in VIEWS}, rounds)
    print("\nRun page")
    for name, taken in times.items():
        print(f"  {name:<24}{spread(taken)}")
    show_growth("The larger", *times.values())

    print(f"\nViews of {many:,} pairs. The first request is to a server that has just started.")
    for view in VIEWS:
        first = []
        for _ in range(restarts):
            with start() as server:
                first.append(milliseconds(partial(open_view, server, view)))
        print(f"  /runs/ID{view}")
        for name, taken in (("first", first), ("later", later[view])):
            holds = statistics.median(taken) <= IMMEDIATE_MS
            print(f"    {name}{spread(taken):<34} at most {IMMEDIATE_MS} ms: {verdict(holds)}")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is below 1")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dashboard", type=Path)
    parser.add_argument("--runs", type=positive, nargs=2, default=[100, 10_000], metavar=("FEW", "MANY"))
    parser.add_argument("--pairs", type=positive, nargs=2, default=[2000, 400_000], metavar=("FEW", "MANY"))
    parser.add_argument("--rounds", type=positive, default=25, help="timings of each request")
    parser.add_argument("--restarts", type=positive, default=3, help="timings of each first request")
    parser.add_argument("--only", choices=["list", "pages"], help="time just the runs list, or just a run's pages")
    args = parser.parse_args()
    if args.runs[0] >= args.runs[1] or args.pairs[0] >= args.pairs[1]:
        parser.error("FEW must be less than MANY")
    if not args.dashboard.is_file():
        parser.error(f"there is no program at {args.dashboard}: run make build")
    if not QQP.is_file():
        parser.error(f"there is no {QQP}: the pairs are made from that file of Quora Question Pairs")
    dashboard, peer = args.dashboard.resolve(), ""
    if args.only != "pages":
        try:
            peer = f" MLflow {importlib.metadata.version('mlflow')}."
        except importlib.metadata.PackageNotFoundError:
            parser.error("this Python has no MLflow: install bench/requirements.txt, or pass --only pages")

    print(f"Medians, with the least and the most. {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.{peer}")
    with tempfile.TemporaryDirectory() as folder:
        if args.only != "pages":
            time_runs_list(dashboard, Path(folder), args.runs[0], args.runs[1], args.rounds)
        if args.only != "list":
            time_run_pages(dashboard, Path(folder), args.pairs[0], args.pairs[1], args.rounds, args.restarts)


if __name__ == "__main__":
    main()
