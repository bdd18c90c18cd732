"""Writes the tiny seeded models of internal/model/modeltest/testdata, and PyTorch's scores for them.

Run: python reference/model_tiny.py
"""

import json
import shutil
import struct
import tempfile
from pathlib import Path
from typing import Any

import onnx
import torch
import transformers as t
from model_parts import ROOT, Pair, bi_scores, byte_level, chat_bpe, cross_scores, seed_weights, unigram, wordpiece
from onnxruntime.quantization import quantize_dynamic
from sentence_transformers import CrossEncoder, SentenceTransformer
from sentence_transformers.sentence_transformer import modules

OUT = ROOT / "internal" / "model" / "modeltest" / "testdata"
HIDDEN = 16
LONG = "The old bridge over the river was closed on Monday, and the council said it would open after one year. " * 9
PAIRS: list[Pair] = [
    ("How can I learn to cook rice?", "What is a good way to learn to cook rice?"),
    ("What is a good way to learn to cook rice?", "How can I learn to cook rice?"),
    ("The library closes at six.", "The library closes at six."),
    ("The dog is old.", "The cat is old."),
    ("The cat is new.", "The dog is new."),
    ("Where is the last train?", "Her dog is afraid of thunder."),
    ("no", "Two people said that it was not the way."),
    ("A <pad> in the text, and a [PAD] too.", "The [SEP] and </s> are only words."),
    ("Café prices rose 12% in 2019!", "東京 is far away 🙂"),
    ("", "One side is empty."),
    (LONG, "The bridge is closed."),
    ("Who said so?", LONG),
    (LONG, LONG[30:]),
]
LABELS: dict[str, Any] = {
    "id2label": {0: "not_equivalent", 1: "equivalent"},
    "label2id": {"not_equivalent": 0, "equivalent": 1},
}
SIZES = {"hidden_size": HIDDEN, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 24}
BERT_SPECIALS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
ROBERTA_SPECIALS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
# The prompt on the card of Qwen3-Reranker.
RERANKER_TEMPLATE = """<|im_start|>system
Judge whether the Document meets the requirements based on the Query and the Instruct provided. \
Note that the answer can only be "yes" or "no".<|im_end|>
<|im_start|>user
<Instruct>: {{ messages | selectattr("role", "eq", "system") | map(attribute="content") | first \
| default("Given a web search query, retrieve relevant passages that answer the query") }}
<Query>: {{ messages | selectattr("role", "eq", "query") | map(attribute="content") | first }}
<Document>: {{ messages | selectattr("role", "eq", "document") | map(attribute="content") | first }}<|im_end|>
<|im_start|>assistant
<think>

</think>


"""

expected: dict[str, list[float]] = {}


def architecture(name: str, **overrides: Any) -> tuple[Any, Any]:
    """Returns a config and a tokenizer."""
    roberta = {**SIZES, "max_position_embeddings": 66, "type_vocab_size": 1, "layer_norm_eps": 1e-2}
    short = {**SIZES, "max_position_embeddings": 64}
    tokenizer = wordpiece(t.BertTokenizer, BERT_SPECIALS, 64)
    settings: dict[str, Any] = short
    if name == "bert":
        settings = {**SIZES, "max_position_embeddings": 256}
        tokenizer.model_max_length = 256
    elif name == "roberta":
        settings, tokenizer = roberta, byte_level(64)
    elif name == "xlm-roberta":
        settings, tokenizer = roberta, unigram(t.XLMRobertaTokenizer, ROBERTA_SPECIALS, 64)
    elif name == "distilbert":
        settings = {"dim": HIDDEN, "n_layers": 2, "n_heads": 4, "hidden_dim": 24, "max_position_embeddings": 64}
        tokenizer = wordpiece(t.DistilBertTokenizer, BERT_SPECIALS, 64)
    elif name in ("electra", "albert"):
        settings = {**short, "embedding_size": 8}
    elif name == "mpnet":
        # Long enough to reach the last bucket of distances.
        settings = {**SIZES, "max_position_embeddings": 142}
        tokenizer = wordpiece(t.MPNetTokenizer, [*ROBERTA_SPECIALS, "[UNK]"], 140)
    elif name == "deberta-v2":  # with the options of DeBERTa-v3
        settings = {
            **short, "relative_attention": True, "position_buckets": 16, "pos_att_type": ["p2c", "c2p"],
            "share_att_key": True, "norm_rel_ebd": "layer_norm", "position_biased_input": False,
            "type_vocab_size": 0, "pooler_hidden_size": HIDDEN, "num_hidden_layers": 1,
        }  # fmt: skip
        tokenizer = unigram(t.DebertaV2Tokenizer, ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]"], 64)
    elif name == "modernbert":
        ids = {"pad_token_id": 1, "bos_token_id": 0, "cls_token_id": 0, "eos_token_id": 2, "sep_token_id": 2}
        settings, tokenizer = {**short, **ids, "local_attention": 8, "global_attn_every_n_layers": 2}, byte_level(64)
    elif name == "qwen3":
        tokenizer = chat_bpe(64)
        settings = {**short, "num_key_value_heads": 2, "head_dim": 6, "pad_token_id": tokenizer.pad_token_id}
    return t.AutoConfig.for_model(name, **{"vocab_size": len(tokenizer), **settings, **overrides}), tokenizer


def seeded(auto_class: Any, config: Any) -> Any:
    network = auto_class.from_config(config, attn_implementation="eager")
    seed_weights(network, 7)
    return network.eval()


def cross(name: str, family: str, dtype: torch.dtype = torch.float32, shard: str = "1GB", **overrides: Any) -> None:
    config, tokenizer = architecture(family, **(overrides or LABELS))
    network = seeded(t.AutoModelForSequenceClassification, config)
    network.to(dtype).save_pretrained(OUT / name, max_shard_size=shard)
    tokenizer.save_pretrained(OUT / name)
    positive = config.label2id.get("entailment", 1)
    expected[name] = cross_scores(network.float(), tokenizer, PAIRS, positive)
    if "entailment" in config.label2id:
        back = cross_scores(network, tokenizer, [(b, a) for a, b in PAIRS], positive)
        expected[name] = list(map(min, expected[name], back))


def transformer(family: str, folder: Path, **overrides: Any) -> Any:
    config, tokenizer = architecture(family, **overrides)
    seeded(t.AutoModel, config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return modules.Transformer(str(folder))


def bi(name: str, family: str, pooling: Any, *steps: Any, max_length: int = 0, **settings: Any) -> SentenceTransformer:
    for i, step in enumerate(steps):
        seed_weights(step, i)
    with tempfile.TemporaryDirectory() as folder:
        first = transformer(family, Path(folder))
        first.max_seq_length = max_length or first.max_seq_length
        network = SentenceTransformer(modules=[first, modules.Pooling(HIDDEN, pooling), *steps], **settings)
        network.save(str(OUT / name), create_model_card=False)
    network = SentenceTransformer(str(OUT / name))
    expected[name] = bi_scores(network, PAIRS)
    return network


def cross_with_modules() -> None:
    """A CrossEncoder as sentence-transformers saves it, and one whose head is made of its modules."""
    with tempfile.TemporaryDirectory() as folder:
        config, tokenizer = architecture("electra", num_labels=1)
        seeded(t.AutoModelForSequenceClassification, config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        CrossEncoder(folder).save_pretrained(str(OUT / "electra-cross"), create_model_card=False)
    with tempfile.TemporaryDirectory() as folder:
        last = modules.Dense(HIDDEN, 1, activation_function=torch.nn.Identity(), module_output_name="scores")
        steps = [modules.Dense(HIDDEN, HIDDEN, False, torch.nn.GELU()), modules.LayerNorm(HIDDEN), last]
        for i, step in enumerate(steps):
            seed_weights(step, i)
        network = CrossEncoder(modules=[transformer("electra", Path(folder)), modules.Pooling(HIDDEN, "cls"), *steps])
        network.save_pretrained(str(OUT / "modules-cross"), create_model_card=False)
    for name in ("electra-cross", "modules-cross"):
        expected[name] = CrossEncoder(str(OUT / name)).predict(PAIRS, activation_fn=torch.nn.Sigmoid()).tolist()


def old_bert() -> None:
    """A checkpoint of 2019: TensorFlow's names, no model_type, only vocab.txt, and data at an odd offset."""
    config, tokenizer = architecture("bert", max_position_embeddings=64, hidden_act="gelu_new")
    tokenizer.model_max_length = 64
    network = seeded(t.AutoModelForSequenceClassification, config)
    expected["bert-old"] = cross_scores(network, tokenizer, PAIRS)
    header, data = {}, b""
    for name, tensor in network.state_dict().items():
        name = name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta")
        raw = tensor.numpy().tobytes()
        header[name] = {"dtype": "F32", "shape": list(tensor.shape), "data_offsets": [len(data), len(data) + len(raw)]}
        data += raw
    text = json.dumps(header).encode()
    text += b" " * (1 - len(text) % 2)
    folder = OUT / "bert-old"
    folder.mkdir()
    (folder / "model.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + data)
    keys = [*SIZES, "hidden_act", "max_position_embeddings", "type_vocab_size", "vocab_size"]
    (folder / "config.json").write_text(json.dumps({key: getattr(config, key) for key in keys}, indent=2) + "\n")
    vocab = tokenizer.get_vocab()
    (folder / "vocab.txt").write_text("".join(f"{piece}\n" for piece in sorted(vocab, key=vocab.get)))


class Exported(torch.nn.Module):
    def __init__(self, network: Any, inputs: list[str], output: str, half: bool) -> None:
        super().__init__()
        self.network, self.inputs, self.output, self.half_output = network, inputs, output, half

    def forward(self, *tensors: torch.Tensor) -> torch.Tensor:
        feeds = {name: tensor.long() for name, tensor in zip(self.inputs, tensors, strict=True)}
        result = self.network(feeds) if isinstance(self.network, SentenceTransformer) else self.network(**feeds)
        return result[self.output].half() if self.half_output else result[self.output]


def export(network: Any, file: Path, inputs: list[str], output: str, **options: Any) -> None:
    shape = options.get("shape", (2, 24))
    samples = tuple(torch.ones(shape, dtype=options.get("dtype", torch.int64)) for _ in inputs)
    free = {name: {0: "batch", 1: "length"} for name in inputs}
    free[output] = {0: "batch", 1: "length"} if output == "last_hidden_state" else {0: "batch"}
    file.parent.mkdir(parents=True, exist_ok=True)
    torch.onnx.export(
        Exported(network, inputs, output, options.get("half", False)).eval(), samples, file, dynamo=False,
        input_names=inputs, output_names=[output], dynamic_axes=None if "shape" in options else free, opset_version=17,
    )  # fmt: skip
    graph = onnx.load(file)
    # Numbers for names, and no stack traces: those are most of a tiny graph's size.
    kept = {"", output, *inputs, *(weight.name for weight in graph.graph.initializer)}
    short: dict[str, str] = {}
    if all(node.op_type != "If" for node in graph.graph.node):
        for node in graph.graph.node:
            node.name = node.doc_string = ""
            for names in (node.input, node.output):
                names[:] = [n if n in kept else short.setdefault(n, f"v{len(short)}") for n in names]
    external = options.get("external", False)
    onnx.save(graph, file, save_as_external_data=external, location=f"{file.name}_data", size_threshold=512)


def onnx_cross(name: str, family: str, inputs: list[str], file: str = "model.onnx", **options: Any) -> None:
    config, tokenizer = architecture(family, **LABELS)
    network = seeded(t.AutoModelForSequenceClassification, config)
    config.architectures = [type(network).__name__]
    config.save_pretrained(OUT / name)
    tokenizer.save_pretrained(OUT / name)
    if "shape" in options:
        tokenizer.model_max_length = options["shape"][1]
    expected[name] = cross_scores(network, tokenizer, PAIRS)
    export(network, OUT / name / file, inputs, "logits", **options)


def onnx_models() -> None:
    masked = ["input_ids", "attention_mask"]
    typed = [*masked, "token_type_ids"]
    onnx_cross("onnx-cross", "bert", typed)
    onnx_cross("onnx-deberta", "deberta-v2", masked, "onnx/model.onnx")
    onnx_cross("onnx-modernbert", "modernbert", masked, "onnx/model.onnx")
    onnx_cross("onnx-albert", "albert", ["token_type_ids", "input_ids"], dtype=torch.int32)
    onnx_cross("onnx-fixed", "roberta", [*masked, "position_ids"], shape=(3, 40), dtype=torch.int32)
    onnx_cross("onnx-fp16", "distilbert", masked, half=True)

    shutil.copytree(OUT / "onnx-cross", OUT / "onnx-quantized", ignore=shutil.ignore_patterns("*.onnx"))
    quantize_dynamic(OUT / "onnx-cross" / "model.onnx", OUT / "onnx-quantized" / "model_quantized.onnx")

    network = bi("onnx-bi", "distilbert", "max", modules.Dense(HIDDEN, 8))
    export(network[0].auto_model, OUT / "onnx-bi" / "onnx" / "model.onnx", masked, "last_hidden_state", external=True)
    network = bi("onnx-pooled", "distilbert", "mean", modules.Dense(HIDDEN, 8), modules.Normalize())
    export(network, OUT / "onnx-pooled" / "model.onnx", masked, "sentence_embedding")
    for name in ("onnx-bi", "onnx-pooled"):
        (OUT / name / "model.safetensors").unlink()


def newer_architectures() -> None:
    biases: dict[str, Any] = dict.fromkeys(["norm_bias", "attention_bias", "mlp_bias", "classifier_bias"], True)
    cross("modernbert-cross", "modernbert", classifier_pooling="mean", num_hidden_layers=3, **LABELS)
    cross("modernbert-biased", "modernbert", hidden_activation="silu", **biases, **LABELS)
    bi("modernbert-bi", "modernbert", "cls")

    cross("deberta-v3", "deberta-v2", num_hidden_layers=2, **LABELS)
    v2: dict[str, Any] = {
        "conv_kernel_size": 3,
        "conv_act": "gelu",
        "position_biased_input": True,
        "type_vocab_size": 2,
    }
    unshared: dict[str, Any] = {
        "share_att_key": False,
        "position_buckets": -1,
        "max_relative_positions": 9,
        "norm_rel_ebd": "none",
    }
    cross("deberta-v2", "deberta-v2", num_hidden_layers=2, **v2, **unshared, **LABELS)
    bi("deberta-bi", "deberta-v2", "mean")

    cross("qwen3-cross", "qwen3", attention_bias=True, **LABELS)
    bi("qwen3-bi", "qwen3", "lasttoken", modules.Normalize(), prompts={"q": "Same:\n"}, default_prompt_name="q")
    with tempfile.TemporaryDirectory() as folder:
        rotary = {"rope_parameters": {"rope_type": "default", "rope_theta": 1e6}}
        config, tokenizer = architecture("qwen3", max_position_embeddings=512, tie_word_embeddings=True, **rotary)
        tokenizer.model_max_length, tokenizer.chat_template = 512, RERANKER_TEMPLATE
        network = seeded(t.AutoModelForCausalLM, config)
        network.lm_head.weight.data /= 3  # or the last token would drown the pair
        network.bfloat16().save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        CrossEncoder(folder).save_pretrained(str(OUT / "qwen3-reranker"), create_model_card=False)
    (OUT / "qwen3-reranker" / "generation_config.json").unlink()
    network = CrossEncoder(str(OUT / "qwen3-reranker"), model_kwargs={"dtype": torch.float32})
    expected["qwen3-reranker"] = network.predict(PAIRS).tolist()


def main() -> None:
    shutil.rmtree(OUT, ignore_errors=True)
    nli = ["contradiction", "entailment", "neutral"]
    cross("bert-cross", "bert")
    cross("bert-fp16-sharded", "bert", torch.float16, "8KB", max_position_embeddings=256, hidden_act="relu", **LABELS)
    cross("roberta-cross", "roberta", id2label=dict(enumerate(nli)), label2id={n: i for i, n in enumerate(nli)})
    cross("xlmr-bf16", "xlm-roberta", torch.bfloat16, hidden_act="silu", **LABELS)
    cross("distilbert-cross", "distilbert")
    cross("mpnet-cross", "mpnet")
    cross_with_modules()
    old_bert()
    newer_architectures()

    bi("bert-bi", "bert", "mean", modules.Normalize())
    bi("roberta-bi", "roberta", "cls", modules.Dense(HIDDEN, 12), max_length=32)
    bi("xlmr-bi", "xlm-roberta", "mean", prompts={"query": "which: "}, default_prompt_name="query", truncate_dim=10)
    bi("distilbert-bi", "distilbert", ("max", "cls", "mean_sqrt_len_tokens"), modules.Normalize(), modules.Dense(48, 8))
    bi("electra-bi", "electra", ("weightedmean", "lasttoken"))
    bi("mpnet-bi", "mpnet", "mean")

    config, tokenizer = architecture("bert")
    seeded(t.AutoModelForMaskedLM, config).save_pretrained(OUT / "bert-headless")
    tokenizer.save_pretrained(OUT / "bert-headless")
    expected["bert-headless"] = bi_scores(SentenceTransformer(str(OUT / "bert-headless")), PAIRS)

    config, tokenizer = architecture("bert", max_position_embeddings=64, **LABELS)
    network = seeded(t.AutoModelForSequenceClassification, config)
    network.classifier.weight.data[0, 0] = torch.nan
    network.save_pretrained(OUT / "bert-nan")
    tokenizer.save_pretrained(OUT / "bert-nan")

    onnx_models()
    for file in OUT.glob("*/tokenizer.json"):
        file.write_text(json.dumps(json.loads(file.read_text()), separators=(",", ":"), ensure_ascii=False) + "\n")
    for file in OUT.glob("*/README.md"):
        file.unlink()
    lines = ",\n".join(f"  {json.dumps(name)}: {[round(s, 7) for s in scores]}" for name, scores in expected.items())
    (OUT / "expected.json").write_text(f'{{"pairs": {json.dumps(PAIRS)},\n"scores": {{\n{lines}\n}}}}\n')


if __name__ == "__main__":
    main()
