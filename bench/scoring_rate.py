"""The machine's rate of fp32 matrix multiplication, and the multiplication that scoring needs."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

LIBRARIES = ("NumPy", "PyTorch", "ONNX Runtime")
# Rows, inner size and columns: the feed-forward layers of MiniLM and of BERT-base, and a square.
SHAPES = ((768, 384, 1536), (768, 768, 3072), (1536, 1536, 1536))
WINDOWS, WINDOW_SECONDS = 3, 0.2
SUSTAINED_SECONDS = 2.5


def with_threads(threads: int) -> dict[str, str]:
    names = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")
    return os.environ | dict.fromkeys(names, str(threads))


def operations(model: dict[str, Any], sequences: set[tuple[int, ...]]) -> int:
    """Counts the products' operations for these token ids, without any padding."""
    layers, heads, hidden, inner = model["size"]
    lengths = [len(ids) for ids in sequences]
    per_token = 2 * (4 * hidden * hidden + 2 * hidden * inner)
    layer = sum(n * per_token + 4 * n * n * hidden for n in lengths)
    # The first layer's queries, keys and values need one product for each distinct token.
    repeated = (sum(lengths) - len(set().union(*sequences))) * 6 * hidden * hidden
    if model["bi_encoder"]:
        return layers * layer - repeated
    # A classifier's last layer computes its first token alone, with no keys or values. Then comes the pooler.
    last = sum(per_token + 4 * n * heads * hidden + 2 * hidden * hidden for n in lengths)
    return (layers - 1) * layer + last - repeated


@dataclass(order=True)
class Product:
    """A library's way to multiply, with the operations a second of its best short window."""

    best: float
    library: str
    shape: list[int]
    threads: int
    streams: int

    def __str__(self) -> str:
        return f"{self.library}, {' × '.join(map(str, self.shape))}, {self.streams} at a time"

    def sustained(self) -> float:
        """Measures it over as long as a turn takes, in which the machine's other users may get in the way."""
        return measure(self.library, self.threads, self.streams, [self.shape], 1, SUSTAINED_SECONDS)[0]


def measure(library: str, threads: int, *rest: Any) -> tuple[float, list[int]]:
    """Calls main in a process with so many threads."""
    command = [sys.executable, __file__, json.dumps([library, threads, *rest])]
    rate, shape = json.loads(
        subprocess.run(command, env=with_threads(threads), check=True, stdout=subprocess.PIPE).stdout
    )
    return rate, shape


def fastest_product(cores: int) -> Product:
    """Tries each library on all cores together, and with a call on each."""
    found = []
    for library in LIBRARIES:
        for streams in sorted({1, cores}):
            rate, shape = measure(library, cores // streams, streams, SHAPES, WINDOWS, WINDOW_SECONDS)
            found.append(Product(rate, library, shape, cores // streams, streams))
    return max(found)


def product(library: str, threads: int, rows: int, inner: int, columns: int) -> Callable[[], Any]:
    random = np.random.default_rng(0)
    a, b, c = (random.standard_normal(s, np.float32) for s in ((rows, inner), (inner, columns), (rows, columns)))
    if library == "NumPy":
        return lambda: np.matmul(a, b, out=c)
    if library == "PyTorch":
        import torch

        x, y, z = map(torch.from_numpy, (a, b, c))
        return lambda: torch.mm(x, y, out=z)

    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    # The second factor is a constant, so it is packed once, as a model's weights are.
    first, result = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in "ac")
    nodes = [helper.make_node("MatMul", ["a", "b"], ["c"])]
    graph = helper.make_graph(nodes, "product", first, result, [numpy_helper.from_array(b, "b")])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    return lambda: session.run(None, {"a": a})


def calls_a_second(window: float, call: Callable[[], Any]) -> float:
    began, calls = time.perf_counter(), 0
    while (seconds := time.perf_counter() - began) < window:
        call()
        calls += 1
    return calls / seconds


def main(library: str, threads: int, streams: int, shapes: list[list[int]], windows: int, seconds: float) -> None:
    rates = []
    with ThreadPoolExecutor(streams) as pool:
        for shape in shapes:
            calls = [product(library, threads, *shape) for _ in range(streams)]
            list(pool.map(partial(calls_a_second, 0.05), calls))  # warms up
            best = max(sum(pool.map(partial(calls_a_second, seconds), calls)) for _ in range(windows))
            rates.append((best * 2 * shape[0] * shape[1] * shape[2], shape))
    print(json.dumps(max(rates)))


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
