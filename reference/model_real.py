"""Writes PyTorch's scores for real models on the MRPC test set to internal/scorer/neural/testdata.

Each file has one score a line: the pairs, the pairs reversed, then each distinct sentence with itself.

Run: python reference/model_real.py
"""

import torch
import transformers as t
from model_parts import ROOT, bi_scores, conditions, cross_scores, read_mrpc
from sentence_transformers import SentenceTransformer

OUT = ROOT / "internal" / "scorer" / "neural" / "testdata"
LONG_SUITE_PAIRS = 24
HEADS = {
    "FacebookAI/roberta-base": ["classifier.dense", "classifier.out_proj"],
    "FacebookAI/xlm-roberta-base": ["classifier.dense", "classifier.out_proj"],
    "distilbert/distilbert-base-uncased": ["pre_classifier", "classifier"],
}
BI_ENCODERS = [
    "sentence-transformers/all-mpnet-base-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "answerdotai/ModernBERT-base",
]


def write(repo: str, kind: str, scores: list[float]) -> None:
    OUT.mkdir(exist_ok=True)
    (OUT / f"{repo.split('/')[1]}.{kind}.txt").write_text("".join(f"{s:.7f}\n" for s in scores))
    print(f"{repo} as a {kind}: {len(scores)} scores from {min(scores):.4f} to {max(scores):.4f}", flush=True)


def seed_head(network: torch.nn.Module, layers: list[str]) -> None:
    """Fills the head from a generator that seededHead in internal/scorer/neural/real_test.go repeats."""
    state = 1
    for layer in layers:
        for part in ("weight", "bias"):
            tensor = network.get_parameter(f"{layer}.{part}")
            values = []
            for _ in range(tensor.numel()):
                state = state * 48271 % 2147483647
                values.append((state % 2001 - 1000) / 8192)
            tensor.data = torch.tensor(values).reshape(tensor.shape)


def main() -> None:
    pairs = read_mrpc()
    repo = "sentence-transformers/all-MiniLM-L6-v2"
    write(repo, "bi-encoder", bi_scores(SentenceTransformer(repo), conditions(pairs)))
    repo = "cross-encoder/ms-marco-MiniLM-L6-v2"
    network = t.AutoModelForSequenceClassification.from_pretrained(repo)
    write(repo, "cross-encoder", cross_scores(network, t.AutoTokenizer.from_pretrained(repo), conditions(pairs)))

    few = pairs[:LONG_SUITE_PAIRS]
    # One pair that is longer than every model's limit.
    overlong = (" ".join(a for a, _ in few), " ".join(b for _, b in few))
    inputs = [*conditions(few), overlong]
    for repo, layers in HEADS.items():
        network = t.AutoModelForSequenceClassification.from_pretrained(repo)
        seed_head(network, layers)
        write(repo, "cross-encoder", cross_scores(network, t.AutoTokenizer.from_pretrained(repo), inputs))
    repo = "cross-encoder/nli-deberta-v3-xsmall"
    network, tokenizer = (
        t.AutoModelForSequenceClassification.from_pretrained(repo),
        t.AutoTokenizer.from_pretrained(repo),
    )
    orders = (cross_scores(network, tokenizer, order) for order in (inputs, [(b, a) for a, b in inputs]))
    write(repo, "cross-encoder", list(map(min, *orders)))
    for repo in [*HEADS, *BI_ENCODERS]:
        write(repo, "bi-encoder", bi_scores(SentenceTransformer(repo), inputs))


if __name__ == "__main__":
    main()
