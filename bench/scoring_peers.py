"""The two usual ways of running a cross-encoder from Python, each given every advantage that its user could."""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
import transformers
from onnxruntime.transformers import optimizer
from sentence_transformers import CrossEncoder

Pair = tuple[str, str]

BATCH_SIZES = (4, 8, 16, 32, 64)
TRIAL_INPUTS = 128
INPUT_NAMES = ["input_ids", "attention_mask", "token_type_ids"]


@dataclass
class Peer:
    name: str
    settings: str
    score: Callable[[list[Pair]], list[float]]


def sort_by_length(model: str, inputs: list[Pair]) -> list[Pair]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    ids = tokenizer([a for a, _ in inputs], [b for _, b in inputs], truncation=True)["input_ids"]
    return [pair for _, pair in sorted(zip(map(len, ids), inputs, strict=True))]


def fastest(candidates: list[Peer], ordered: list[Pair]) -> Peer:
    """Tries each setting twice on inputs of middling length, and keeps the best."""
    start = max((len(ordered) - TRIAL_INPUTS) // 2, 0)
    trial = ordered[start : start + TRIAL_INPUTS]
    best = [float("inf")] * len(candidates)
    for _ in range(2):
        for i, candidate in enumerate(candidates):
            began = time.perf_counter()
            candidate.score(trial)
            best[i] = min(best[i], time.perf_counter() - began)
    return candidates[best.index(min(best))]


def pytorch_peer(model: str, ordered: list[Pair], cores: int) -> Peer:
    torch.set_num_threads(cores)
    encoder = CrossEncoder(model, device="cpu", activation_fn=torch.nn.Sigmoid())

    def score(size: int, inputs: list[Pair]) -> list[float]:
        # predict sorts what it is given by characters, which pads more than the order by tokens that it is given
        # here. One batch a call keeps the better order.
        batches = (inputs[i : i + size] for i in range(0, len(inputs), size))
        return [float(s) for batch in batches for s in encoder.predict(batch, batch_size=size, show_progress_bar=False)]

    name = "CrossEncoder.predict"
    return fastest([Peer(name, f"batches of {size}", partial(score, size)) for size in BATCH_SIZES], ordered)


def export(model: str, folder: Path) -> dict[str, Path]:
    """Returns the plain export, and the same after ONNX Runtime's own optimizer for transformers."""
    network = transformers.AutoModelForSequenceClassification.from_pretrained(model, attn_implementation="eager").eval()
    sample = transformers.AutoTokenizer.from_pretrained(model)(
        ["One.", "Two words."], ["A.", "B."], padding=True, return_tensors="pt"
    )
    plain, optimized = folder / "plain.onnx", folder / "optimized.onnx"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network,
            (),
            plain,
            kwargs={name: sample[name] for name in INPUT_NAMES},
            input_names=INPUT_NAMES,
            output_names=["logits"],
            dynamic_axes={name: {0: "batch", 1: "length"} for name in INPUT_NAMES} | {"logits": {0: "batch"}},
            opset_version=17,
            dynamo=False,
        )
    config = network.config
    fused = optimizer.optimize_model(str(plain), "bert", config.num_attention_heads, config.hidden_size)
    fused.save_model_to_file(str(optimized))
    return {"plain export": plain, "optimized export": optimized}


def onnxruntime_peer(model: str, ordered: list[Pair], cores: int, folder: Path) -> Peer:
    onnxruntime.disable_telemetry_events()
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)

    def score(session: Any, size: int, inputs: list[Pair]) -> list[float]:
        logits = []
        for i in range(0, len(inputs), size):
            first, second = zip(*inputs[i : i + size], strict=True)
            feeds = tokenizer(list(first), list(second), padding=True, truncation=True, return_tensors="np")
            logits.append(session.run(["logits"], dict(feeds))[0][:, 0])
        return [float(s) for s in 1 / (1 + np.exp(-np.concatenate(logits).astype(np.float64)))]

    candidates = []
    for graph, file in export(model, folder).items():
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = cores
        session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
        candidates += [
            Peer("ONNX Runtime in Python", f"{graph}, batches of {size}", partial(score, session, size))
            for size in BATCH_SIZES
        ]
    return fastest(candidates, ordered)


def weight_bytes(model: str) -> int:
    network = transformers.AutoModelForSequenceClassification.from_pretrained(model)
    return sum(4 * int(weight.numel()) for weight in network.parameters())


def versions() -> str:
    return (
        f"PyTorch {torch.__version__}, transformers {transformers.__version__}, ONNX Runtime {onnxruntime.__version__}"
    )
