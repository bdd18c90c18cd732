"""Seeded networks, small tokenizers and PyTorch's scores: what model_tiny.py and model_real.py share."""

import string
from pathlib import Path
from typing import Any

import torch
import transformers
from sentence_transformers import SentenceTransformer
from tokenizers import pre_tokenizers

Pair = tuple[str, str]

ROOT = Path(__file__).resolve().parent.parent
MRPC = ROOT.parent / "shared" / "data" / "mrpc" / "msr_paraphrase_test.txt"

WORDS = """the a an of to in on at for and or is are was were be it he she they we you i that this with as by from not
no how what which where who why can do does did has have had will would said new good way learn cook rice train last
library closes six bridge council monday dog cat river old more than about after up out one two year people""".split()  # noqa: SIM905
CHARACTERS = string.ascii_lowercase + string.digits + ".,?!'\"-$%:;()"
ENDINGS = ["er", "ed", "es", "ing", "ion", "ly", "al", "an", "ar", "en", "in", "on", "or", "re", "st", "te", "th"]


def wordpiece(tokenizer_class: Any, specials: list[str], max_length: int) -> Any:
    pieces = [*specials, *CHARACTERS, *WORDS, *(f"##{p}" for p in [*CHARACTERS[:36], *ENDINGS])]
    vocab = {piece: i for i, piece in enumerate(dict.fromkeys(pieces))}
    return tokenizer_class(vocab=vocab, model_max_length=max_length)


def byte_level(max_length: int) -> Any:
    merges = [(e[0], e[1]) for e in ENDINGS if len(e) == 2] + [("Ġ", c) for c in "taswcbo"]
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    pieces += [a + b for a, b in merges] + ["<mask>"]
    vocab = {piece: i for i, piece in enumerate(pieces)}
    return transformers.RobertaTokenizer(vocab=vocab, merges=merges, model_max_length=max_length)


def chat_bpe(max_length: int) -> Any:
    """Qwen's kind, which ends an input with its padding token, as that of Qwen3-Embedding does."""
    merges = [("e", "s"), ("y", "es"), ("n", "o"), (".", "Ċ"), ("?", "Ċ")] + [("Ġ", c) for c in "taswcboTHW"]
    pieces = [*sorted(pre_tokenizers.ByteLevel.alphabet()), *(a + b for a, b in merges), "<|endoftext|>"]
    vocab = {piece: i for i, piece in enumerate(pieces)}
    tokenizer = transformers.Qwen2Tokenizer(vocab=vocab, merges=merges, model_max_length=max_length, add_eos_token=True)
    tokenizer.add_tokens(["<|im_start|>", "<|im_end|>", "<think>", "</think>"])
    return tokenizer


def unigram(tokenizer_class: Any, specials: list[str], max_length: int) -> Any:
    pieces = ["▁", *CHARACTERS, *"HTW", *ENDINGS, *(f"▁{w}" for w in WORDS[:40])]
    vocab = [(s, 0.0) for s in specials] + [(p, -3 - i / 64) for i, p in enumerate(pieces)]
    return tokenizer_class(vocab=vocab, model_max_length=max_length)


def seed_weights(module: torch.nn.Module, seed: int) -> None:
    """Makes every weight matter. With transformers' own small weights and zero biases, a miswired graph passes."""
    generator = torch.Generator().manual_seed(seed)
    with torch.no_grad():
        for name, weight in sorted(module.named_parameters()):
            noise = torch.randn(weight.shape, generator=generator)
            if weight.dim() == 1:
                weight.copy_(1 + noise / 4 if name.endswith("weight") else noise / 8)
            elif "embeddings.weight" in name or "relative_attention_bias" in name or "embed_tokens" in name:
                weight.copy_(noise)
            else:
                weight.copy_(noise / weight.shape[1] ** 0.5)


def cross_scores(network: Any, tokenizer: Any, pairs: list[Pair], positive: int = 1) -> list[float]:
    scores: list[float] = []
    for a, b in pairs:
        # In lists, because transformers takes an empty second string for no pair.
        with torch.inference_mode():
            logits = network.eval()(**tokenizer([a], [b], truncation=True, return_tensors="pt")).logits[0].double()
        scores.append(float(logits[0].sigmoid() if len(logits) == 1 else logits.softmax(0)[positive]))
    return scores


def bi_scores(network: SentenceTransformer, pairs: list[Pair]) -> list[float]:
    sentences = list(dict.fromkeys(s for pair in pairs for s in pair))
    vectors = dict(zip(sentences, network.encode(sentences, convert_to_tensor=True).double(), strict=True))
    return [float(torch.cosine_similarity(vectors[a], vectors[b], dim=0).clamp(0, 1)) for a, b in pairs]


def read_mrpc() -> list[Pair]:
    rows = [line.split("\t") for line in MRPC.read_text(encoding="utf-8-sig").split("\n")[1:] if line]
    return [(row[3].strip(), row[4].strip()) for row in rows]


def conditions(pairs: list[Pair]) -> list[Pair]:
    """Every pair, every pair reversed, and each distinct sentence with itself, in order of first use."""
    sentences = dict.fromkeys(s for pair in pairs for s in pair)
    return [*pairs, *((b, a) for a, b in pairs), *((s, s) for s in sentences)]
