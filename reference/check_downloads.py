"""Check that `datasets.load_dataset` reads augmented datasets, as the server and the command write them.

Run from the repository's root: python reference/check_downloads.py PATH_OF_DASHBOARD
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import requests

os.environ["HF_HUB_OFFLINE"] = "1"
import datasets

Row = tuple[str, str, int | None]
LOADERS = {"parquet": "parquet", "jsonl": "json", "csv": "csv"}
# The text formats have no types, so readers guess them unless told. docs/datasets.md gives these options.
FEATURES = datasets.Features(
    {"sentence1": datasets.Value("string"), "sentence2": datasets.Value("string"), "label": datasets.Value("float64")}
)
EXACT: dict[str, dict[str, Any]] = {
    "jsonl": {},
    "csv": {"keep_default_na": False, "na_values": [""]},
}

AWKWARD = [
    'She said "no", twice.', '"Quoted whole"', "Two\nlines", "A\ttab; a semicolon", "back\\slash\\", "# no comment",
    "=SUM(A1)", "-5 degrees", "@you", "'tis so", "</script><b>", '{"json": 1}', "long " * 20_000 + "end",
    "今天天气很好", "مرحبا بالعالم", "👩\u200d🔬 cafe\u0301", "a\u2028b\x85c",
    "NA", "null", "None", "007", "1e5", "True", "2024-01-01",
]  # fmt: skip


def tables() -> Iterator[tuple[str, list[Row], list[str]]]:
    """Yield each case's name, its rows, and the formats that need options to be read exactly."""
    plain = [(f"Is train {i} late?", f"Has train {i} been delayed?") for i in range(40)]
    labels = [1, 0, None]
    yield "labelled", [(a, b, i % 2) for i, (a, b) in enumerate(plain)], []
    yield "partly labelled", [(a, b, labels[i % 3]) for i, (a, b) in enumerate(plain)], []
    yield "unlabelled", [(a, b, None) for a, b in plain], []
    yield "awkward", [(text, f"The sentence number {i}.", labels[i % 3]) for i, text in enumerate(AWKWARD)], ["csv"]
    # Readers take a column's type from its first rows: 10 MB of JSON Lines, or 10,000 rows of CSV.
    padding = "and so on " * 50
    yield "labelled late", [(f"Left {i} {padding}.", f"Right {i} {padding}.", None) for i in range(12_000)], ["jsonl"]


def augmented(rows: list[Row], identical: bool) -> list[Row]:
    sentences = dict.fromkeys(s for a, b, _ in rows for s in (a, b))
    return rows + [(b, a, label) for a, b, label in rows] + [(s, s, 1) for s in sentences if identical]


def guarded(text: str) -> str:
    return "'" + text if text[0] in "=+-@" else text


@contextmanager
def serve(dashboard: str, folder: Path) -> Iterator[str]:
    command = [dashboard, "serve", "--trust-loopback", "--listen", "127.0.0.1:0", "--data-dir", str(folder / "data")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[-1].rstrip("/") + "/api/v1"
        finally:
            server.terminate()


def call(method: str, url: str, **options: Any) -> requests.Response:
    response = requests.request(method, url, timeout=600, **options)
    assert response.ok, response.text
    return response


def check(path: Path, want: list[Row], untyped: list[str]) -> None:
    extension = path.suffix[1:]
    marks = ["is_labelled"] if {label for _, _, label in want} == {1, None} else []
    features = datasets.Features({**FEATURES, **dict.fromkeys(marks, datasets.Value("string"))})
    options = {**EXACT[extension], "features": features} if extension in untyped else {}
    if extension == "csv":
        want = [(guarded(a), guarded(b), label) for a, b, label in want]
    cache = str(path.parent / "cache")
    loaded = datasets.load_dataset(LOADERS[extension], data_files=str(path), split="train", cache_dir=cache, **options)
    assert loaded.column_names == list(FEATURES) + marks, loaded.column_names
    loaded = loaded.select_columns(list(FEATURES))
    got = list(zip(*loaded.to_dict().values(), strict=True))
    assert got == want, (path.name, [pair for pair in zip(got, want, strict=False) if pair[0] != pair[1]][:3])
    print(f"{path.name}: {len(got)} pairs, labels as {loaded.features['label'].dtype}")


def main(dashboard: str) -> None:
    datasets.disable_progress_bars()
    with tempfile.TemporaryDirectory() as scratch, serve(dashboard, Path(scratch)) as api:
        for name, rows, untyped in tables():
            source, identical = Path(scratch, f"{name} source.jsonl"), name != "unlabelled"
            source.write_text("".join(json.dumps(dict(zip(FEATURES, row, strict=True))) + "\n" for row in rows))
            fields = {"name": name, "placeholders": "keep"}
            stored = call("POST", f"{api}/datasets", files={"file": source.read_bytes()}, data=fields).json()
            ask = {"datasets": [stored["id"]], "reversed": True, "identical": identical}
            made = call("POST", f"{api}/datasets/augment", json=ask).json()
            for extension in LOADERS:
                path = Path(scratch, f"{name}.{extension}")
                flags = ["--data", str(source), "--reversed", f"--identical={identical}", "--out", str(path)]
                subprocess.run([dashboard, "augment", "--placeholders=keep", *flags], check=True, capture_output=True)
                download = call("GET", f"{api}/datasets/{made['id']}/pairs", params={"format": extension})
                assert download.content == path.read_bytes(), f"the server and the command differ on {path.name}"
                check(path, augmented(rows, identical), untyped)


if __name__ == "__main__":
    main(sys.argv[1])
