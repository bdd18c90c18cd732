"""Writes internal/model/tokenizer/testdata from Python's tokenizers and transformers, and prints where they differ.

python reference/tokenizer_expected.py [components] [tiny] [real]
"""

import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tokenizer_fixtures as fixtures
import tokenizer_texts as texts
from huggingface_hub import hf_hub_download
from tokenizer_fixtures import Json, config
from tokenizers import Tokenizer
from transformers import AutoTokenizer

ROOT = Path(__file__).resolve().parent.parent
TESTDATA = ROOT / "internal/model/tokenizer/testdata"
SHARED = ROOT.parent / "shared/data"
SEEDED = texts.seeded_texts()

USUAL = ["tokenizer.json", "tokenizer_config.json", "config.json"]
WITH_MAP = [*USUAL, "special_tokens_map.json"]
REAL: list[Json] = [
    {"hub": "cross-encoder/ms-marco-MiniLM-L6-v2", "copy": WITH_MAP},
    {"hub": "sentence-transformers/all-MiniLM-L6-v2", "copy": WITH_MAP},
    {"hub": "sentence-transformers/all-mpnet-base-v2", "copy": WITH_MAP},
    {"hub": "sentence-transformers/all-mpnet-base-v2", "copy": ["vocab.txt", *WITH_MAP[1:]]},
    {"hub": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "copy": WITH_MAP},
    {"hub": "FacebookAI/roberta-base", "copy": USUAL},
    {"hub": "FacebookAI/xlm-roberta-base", "copy": USUAL},
    {"hub": "distilbert/distilbert-base-uncased", "copy": USUAL},
    {"shared": "albert", "copy": USUAL[:2]},
    {"shared": "bert-base-cased", "copy": ["tokenizer.json"]},
    {"shared": "bert-base-cased", "copy": ["vocab.txt"], "files": config("bert", do_lower_case=False)},
    {"shared": "bert-base-uncased", "copy": ["tokenizer.json", "config.json"]},
    {"shared": "bert-base-uncased", "copy": ["vocab.txt", "config.json"]},
    {"shared": "roberta-base", "copy": ["vocab.json", "merges.txt"], "files": config("roberta")},
]


class Plain:
    """tokenizer.json as the tokenizers library reads it."""

    def __init__(self, folder: Path) -> None:
        self.backend = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.side = (self.backend.truncation or {}).get("direction", "right")
        self.backend.no_padding()

    def tokens(self, sentences: list[str]) -> list[list[int]]:
        self.backend.no_truncation()
        return [encoding.ids for encoding in self.backend.encode_batch_fast(sentences, add_special_tokens=False)]

    def encode(self, a: str, b: str | None, limit: int) -> bytes:
        self.backend.enable_truncation(limit, direction=self.side)
        encoding = self.backend.encode(a, b)
        return texts.pack_ids(encoding.ids, encoding.type_ids)


class Auto:
    """The whole folder as transformers reads it."""

    def __init__(self, folder: Path) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.backend = self.tokenizer.backend_tokenizer

    def tokens(self, sentences: list[str]) -> list[list[int]]:
        return self.tokenizer(sentences, add_special_tokens=False, verbose=False)["input_ids"]

    def encode(self, a: str, b: str | None, limit: int) -> bytes:
        # In a batch, because a lone empty second sentence is taken for no sentence.
        second = None if b is None else [b]
        batch = self.tokenizer([a], second, truncation=True, max_length=limit, return_token_type_ids=True)
        return texts.pack_ids(batch["input_ids"][0], batch["token_type_ids"][0])


def write_files(folder: Path, files: Json) -> None:
    for name, content in files.items():
        (folder / name).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())


def results(reference: Plain | Auto, real: bool) -> dict[str, list[bytes]]:
    def tokens(sentences: list[str]) -> list[bytes]:
        return [texts.pack_ids(ids) for ids in reference.tokens(sentences)]

    pairs = texts.seeded_pairs(SEEDED)
    found = {
        "seeded": tokens(SEEDED),
        "pairs": [reference.encode(a, b, limit) + reference.encode(a, None, limit) for a, b, limit in pairs],
    }
    if real:
        found["shared"] = tokens(texts.shared_sentences(SHARED))
        found["mrpc"] = [
            reference.encode(a, b, limit) + reference.encode(a, None, limit) for a, b, limit in texts.mrpc_pairs(SHARED)
        ]
    return found


def describe(reference: Plain | Auto, found: dict[str, list[bytes]]) -> Json:
    chunks = {"seeded": texts.SEEDED_CHUNK, "pairs": 4 * texts.SEEDED_CHUNK, "sweep": texts.SWEEP_CHUNK}
    expected: Json = {
        "kind": type(reference.backend.model).__name__,
        "vocab_size": max(reference.backend.get_vocab().values()) + 1,
        "digests": {name: texts.digests(found[name], chunks.get(name, texts.SHARED_CHUNK)) for name in found},
    }
    return expected | (limits(reference) if isinstance(reference, Auto) else {})


def limits(auto: Auto) -> Json:
    length = auto.tokenizer.model_max_length
    return {"pad_id": auto.tokenizer.pad_token_id, "max_length": length if length < 1e9 else 0}


def component_case(name: str, part: str, spec: Json, swept: bool) -> Json:
    tokenizer = Tokenizer.from_str(json.dumps({part: spec, "model": {"type": "BPE", "vocab": {}, "merges": []}}))

    def apply(text: str) -> bytes:
        if part == "normalizer":
            return tokenizer.normalizer.normalize_str(text).encode()
        return b"\xfe".join(word.encode() for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(text))

    digests = {"seeded": texts.digests(map(apply, SEEDED), texts.SEEDED_CHUNK)}
    if swept:
        digests["sweep"] = texts.digests(map(apply, texts.sweep_texts()), texts.SWEEP_CHUNK)
    return {"name": name, part: spec, "digests": digests}


def components() -> list[Json]:
    groups = [
        ("normalizer", fixtures.SWEPT_NORMALIZERS, True),
        ("normalizer", fixtures.NORMALIZERS, False),
        ("pre_tokenizer", fixtures.SWEPT_PRE_TOKENIZERS, True),
        ("pre_tokenizer", fixtures.PRE_TOKENIZERS, False),
    ]
    return [component_case(name, part, spec, swept) for part, specs, swept in groups for name, spec in specs.items()]


def tiny() -> list[Json]:
    cases = []
    for name, files in (fixtures.PLAIN_FOLDERS | fixtures.AUTO_FOLDERS).items():
        with tempfile.TemporaryDirectory() as folder:
            write_files(Path(folder), files)
            reference = Plain(Path(folder)) if name in fixtures.PLAIN_FOLDERS else Auto(Path(folder))
        cases.append({"name": name, **describe(reference, results(reference, real=False)), "files": files})
    return cases


def real_case(source: Json, folder: Path) -> Json:
    for file in source["copy"]:
        path = (
            hf_hub_download(source["hub"], file) if "hub" in source else SHARED / "tokenizers" / source["shared"] / file
        )
        shutil.copyfile(path, folder / file)
    write_files(folder, source.get("files", {}))
    name = f"{source.get('hub') or source['shared']} {source['copy'][0]}"
    reference = Plain(folder) if "tokenizer.json" in source["copy"] else Auto(folder)
    found = results(reference, real=True)
    case = {"name": name, **source}
    if isinstance(reference, Plain) and len(source["copy"]) > 1:
        auto = Auto(folder)
        case |= limits(auto)
        for part, theirs in results(auto, real=True).items():
            differing = [i for i, result in enumerate(theirs) if result != found[part][i]]
            print(f"{name}, {part}: AutoTokenizer differs on {len(differing)} of {len(theirs)} {differing[:5]}")
    found["sweep"] = [texts.pack_ids(*reference.tokens([text])) for text in texts.sweep_texts()]
    return case | describe(reference, found)


def real() -> list[Json]:
    cases = []
    for source in REAL:
        with tempfile.TemporaryDirectory() as folder:
            cases.append(real_case(source, Path(folder)))
    return cases


def write_lines(name: str, items: list[Any], escape: bool = False) -> None:
    lines = ",\n".join(json.dumps(item, ensure_ascii=escape, separators=(",", ":")) for item in items)
    (TESTDATA / f"{name}.json").write_text(f"[\n{lines}\n]\n", encoding="utf-8")


def main() -> None:
    parts: dict[str, Callable[[], list[Json]]] = {"components": components, "tiny": tiny, "real": real}
    TESTDATA.mkdir(exist_ok=True)
    write_lines("texts", SEEDED, escape=True)
    for name in sys.argv[1:] or parts:
        write_lines(name, parts[name]())


if __name__ == "__main__":
    main()
