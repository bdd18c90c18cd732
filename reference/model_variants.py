"""Writes what Python's libraries score for the tiny models once a few files are laid over them, or an option is given.

Run, after model_tiny.py: python reference/model_variants.py
"""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import peft
import torch
import transformers as t
from model_parts import bi_scores, cross_scores, seed_weights
from model_tiny import OUT, PAIRS
from sentence_transformers import CrossEncoder, SentenceTransformer

VARIANTS = OUT / "variants"
TEMPLATE = """{# A pair, in the form that sentence-transformers documents. #}
{%- set task = messages | selectattr("role", "eq", "system") | map(attribute="content") | first | default("Same?") -%}
  {% set second = messages|selectattr('role', 'eq', 'document')|map(attribute='content')|first %}
<s>{{ task }}
Query: {{ messages | selectattr("role", "eq", "query") | map(attribute="content") | first }}
Document:  {{- second }}</s>answer:

"""
# We read a special token in a sentence as text when it goes into a chat template, and the libraries do not.
PLAIN_PAIRS = [(a, b) for a, b in PAIRS if "</s>" not in b]

cases: list[dict[str, Any]] = []


def lay(base: str, edits: dict[str, Any], overlay: str = "") -> Path:
    """Copies a tiny model, with keys set in its JSON files, or files removed, and the overlay's files added."""
    folder = Path(shutil.copytree(OUT / base, Path(tempfile.mkdtemp()) / base))
    for name, keys in edits.items():
        if keys is None:
            (folder / name).unlink()
            continue
        merged = json.loads((folder / name).read_text()) | keys
        (folder / name).write_text(json.dumps({key: value for key, value in merged.items() if value is not None}))
    if overlay:
        shutil.copytree(VARIANTS / overlay, folder, dirs_exist_ok=True)
    return folder


def record(name: str, base: str, scores: list[float], **how: Any) -> None:
    cases.append({"name": name, "base": base, **how, "scores": [round(float(score), 7) for score in scores]})


def classify(folder: Path, pairs: Any = PAIRS, positive: int = 1) -> list[float]:
    network = t.AutoModelForSequenceClassification.from_pretrained(folder)
    return cross_scores(network, t.AutoTokenizer.from_pretrained(folder), pairs, positive)


def adapter(name: str, base: str, auto_class: Any, **settings: Any) -> Path:
    network = peft.get_peft_model(auto_class.from_pretrained(OUT / base), peft.LoraConfig(r=2, **settings))
    seed_weights(torch.nn.ParameterList(weight for weight in network.parameters() if weight.requires_grad), 3)
    with torch.no_grad():
        for key, weight in network.named_parameters():
            weight *= 0.3 if "lora_B" in key else 1
    network.peft_config["default"].base_model_name_or_path = base
    network.peft_config["default"].target_modules = sorted(network.peft_config["default"].target_modules)
    network.save_pretrained(VARIANTS / name, save_embedding_layers=False)
    (VARIANTS / name / "README.md").unlink()
    return lay(base, {}, name)


def adapters() -> None:
    classifier = t.AutoModelForSequenceClassification
    folder = adapter("lora", "bert-cross", classifier, task_type="SEQ_CLS", target_modules="all-linear", lora_alpha=3)
    record("LoRA", "bert-cross", classify(folder), overlay="lora")

    patterns = {"rank_pattern": {"value": 3}, "alpha_pattern": {r"0\.attention\.self\.query": 1}, "lora_alpha": 2}
    folder = adapter("lora-bi", "bert-bi", t.AutoModel, use_rslora=True, bias="lora_only", **patterns)
    network = SentenceTransformer(str(OUT / "bert-bi"))
    network[0].model = t.AutoModel.from_pretrained(folder)
    record("rank-stabilized LoRA with patterns", "bert-bi", bi_scores(network, PAIRS), overlay="lora-bi")

    heads = {"task_type": "SEQ_CLS", "modules_to_save": ["pooler"], "lora_alpha": 2}
    folder = adapter("lora-head", "bert-headless", classifier, **heads)
    record("LoRA that brings the head", "bert-headless", classify(folder), overlay="lora-head")


def heads_and_segments() -> None:
    edits: dict[str, Any] = {"config.json": {"problem_type": "multi_label_classification"}}
    pipeline = t.pipeline("text-classification", str(lay("bert-cross", edits)), top_k=None, truncation=True)
    answers = [pipeline({"text": a, "text_pair": b}) for a, b in PAIRS]
    scores = [next(label["score"] for label in answer if label["label"] == "equivalent") for answer in answers]
    record("a multi-label head", "bert-cross", scores, edits=edits)

    generic = {"tokenizer_class": "PreTrainedTokenizerFast", "backend": None}
    edits = {"tokenizer_config.json": generic}
    record("a plain tokenizer of transformers 5", "bert-cross", classify(lay("bert-cross", edits)), edits=edits)
    edits = {**edits, "config.json": {"transformers_version": "4.57.1"}}
    typed = {
        "tokenizer_config.json": generic | {"model_input_names": ["input_ids", "token_type_ids", "attention_mask"]}
    }
    record("a plain tokenizer of transformers 4", "bert-cross", classify(lay("bert-cross", typed)), edits=edits)


def orders() -> None:
    forward, back = classify(OUT / "roberta-cross"), classify(OUT / "roberta-cross", [(b, a) for a, b in PAIRS])
    record("NLI in one order", "roberta-cross", forward, options={"both_orders": "none"})
    means = [(one + other) / 2 for one, other in zip(forward, back, strict=True)]
    record("the mean of both orders", "roberta-cross", means, options={"both_orders": "mean"})


def prompts() -> None:
    def embed(name: str, edits: dict[str, Any], prompt: str, options: dict[str, str]) -> None:
        network = SentenceTransformer(str(lay("xlmr-bi", edits)))
        network.prompts["query"] = prompt
        record(name, "xlmr-bi", bi_scores(network, PAIRS), edits=edits, options=options)

    embed("a prompt of one's own", {}, "query: ", {"prompt": "query: "})
    embed("no prompt", {}, "", {"prompt_name": "none"})
    named = {"config_sentence_transformers.json": {"prompts": {"query": "which: ", "same": "the way\n"}}}
    embed("a named prompt", named, "the way\n", {"prompt_name": "same"})
    embed("a prompt that is not pooled", {"1_Pooling/config.json": {"include_prompt": False}}, "which: ", {})
    scores = CrossEncoder(str(OUT / "electra-cross")).predict(PAIRS, prompt="who: ", activation_fn=torch.nn.Sigmoid())
    record("a cross-encoder's prompt", "electra-cross", scores, options={"prompt": "who: "})


def chats() -> None:
    (VARIANTS / "chat").mkdir()
    (VARIANTS / "chat" / "chat_template.jinja").write_text(TEMPLATE)
    network = CrossEncoder(str(lay("roberta-cross", {}, "chat")))
    for prompt in ("", "Is it one?"):
        scores = network.predict(PLAIN_PAIRS, prompt=prompt, apply_softmax=True)[:, 1]
        options = {"both_orders": "none", "prompt": prompt}
        record(f"a chat template {prompt}", "roberta-cross", scores, overlay="chat", options=options, pairs=PLAIN_PAIRS)


def newer_architectures() -> None:
    classifier = t.AutoModelForSequenceClassification
    folder = adapter("lora-fused", "modernbert-cross", classifier, target_modules=["Wqkv", "Wi"], lora_alpha=2)
    record("LoRA on fused matrices", "modernbert-cross", classify(folder), overlay="lora-fused")

    old = {"rope_parameters": None, "layer_types": None}
    for base, keys in [
        (
            "modernbert-cross",
            old | {"global_attn_every_n_layers": 3, "global_rope_theta": 50.0, "local_rope_theta": 7.0},
        ),
        ("qwen3-cross", old | {"rope_theta": 50.0, "rope_scaling": None}),
        ("deberta-v3", {"pos_att_type": "c2p"}),
    ]:
        edits: dict[str, Any] = {"config.json": keys}
        record(f"{base} with the keys of transformers 4", base, classify(lay(base, edits)), edits=edits)

    bare = dict.fromkeys(["modules.json", "config_sentence_transformers.json", "sentence_bert_config.json"])
    fp32 = {"model_kwargs": {"dtype": torch.float32}}
    edits = bare | {"chat_template.jinja": None}
    scores = CrossEncoder(str(lay("qwen3-reranker", edits)), **fp32).predict(PAIRS)
    record("a language model without a template", "qwen3-reranker", scores, edits=edits)
    scores = bi_scores(SentenceTransformer(str(lay("qwen3-reranker", edits)), **fp32), PAIRS)
    record("a language model as an embedder", "qwen3-reranker", scores, edits=edits, options={"kind": "bi-encoder"})
    scores = CrossEncoder(str(OUT / "qwen3-reranker"), **fp32).predict(PAIRS, prompt="Is it the same?")
    edits = edits | {"tokenizer_config.json": {"chat_template": "{% for message in messages %}{% endfor %}"}}
    options = {"prompt": "Is it the same?"}
    record("a reranker with its base model's template", "qwen3-reranker", scores, edits=edits, options=options)


def main() -> None:
    shutil.rmtree(VARIANTS, ignore_errors=True)
    for write in (adapters, heads_and_segments, orders, prompts, chats, newer_architectures):
        write()
    (VARIANTS / "expected.json").write_text("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]\n")


if __name__ == "__main__":
    main()
