"""The machine's rate of fp32 matrix multiplication, and the multiplication that scoring needs."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

LIBRARIES = ("NumPy", "PyTorch", "ONNX Runtime")
# Rows, inner size and columns: the feed-forward layers of MiniLM and of BERT-base, and a square.
SHAPES = ((768, 384, 1536), (768, 768, 3072), (1536, 1536, 1536))
WINDOWS, WINDOW_SECONDS = 3, 0.2


def with_threads(threads: int) -> dict[str, str]:
    names = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")
    return os.environ | dict.fromkeys(names, str(threads))


def operations(model: dict[str, Any], lengths: list[int]) -> int:
    """Counts the products' operations for distinct sequences of these lengths, without any padding."""
    layers, heads, hidden, inner = model["size"]
    per_token = 2 * (4 * hidden * hidden + 2 * hidden * inner)
    layer = sum(n * per_token + 4 * n * n * hidden for n in lengths)
    if model["bi_encoder"]:
        return layers * layer
    # A classifier's last layer computes its first token alone, with no keys or values. Then comes the pooler.
    last = sum(per_token + 4 * n * heads * hidden + 2 * hidden * hidden for n in lengths)
    return (layers - 1) * layer + last


def best_rate(cores: int) -> tuple[float, str]:
    """Returns the most operations a second that any library reaches, on all cores together or with a call on each."""
    rates = []
    for library in LIBRARIES:
        for streams in sorted({1, cores}):
            command = [sys.executable, __file__, library, str(cores // streams), str(streams)]
            output = subprocess.run(command, env=with_threads(cores // streams), check=True, stdout=subprocess.PIPE)
            rate, shape = json.loads(output.stdout)
            rates.append((rate, f"{library}, {' × '.join(map(str, shape))}, {streams} at a time"))
    return max(rates)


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


def calls_a_second(call: Callable[[], Any]) -> float:
    began, calls = time.perf_counter(), 0
    while (seconds := time.perf_counter() - began) < WINDOW_SECONDS:
        call()
        calls += 1
    return calls / seconds


def main(library: str, threads: int, streams: int) -> None:
    rates = []
    with ThreadPoolExecutor(streams) as pool:
        for shape in SHAPES:
            calls = [product(library, threads, *shape) for _ in range(streams)]
            best = max(sum(pool.map(calls_a_second, calls)) for _ in range(WINDOWS))
            rates.append((best * 2 * shape[0] * shape[1] * shape[2], shape))
    print(json.dumps(max(rates)))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
