"""Components and tiny tokenizer folders that between them use every option that Parascope reads."""

import base64
import itertools
import random
import string
from typing import Any

from tokenizer_charsmap import build_charsmap
from tokenizers import pre_tokenizers

Json = dict[str, Any]

BEHAVIORS = ["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]
GPT2_REGEX = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
GPT4_REGEX = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+"
    r"|\s+(?!\S)|\s+"
)
WORDS = "the cat sat on mat run ing un aff able para phrase question ab an na aa 00 cafe The CAT".split(" ")  # noqa: SIM905
LETTERS = string.ascii_lowercase + "TC0123456789.,!'-[]<>é中文"


def step(name: str, **fields: Any) -> Json:
    return {"type": name, **fields}


def bert_normalizer(**changes: bool | None) -> Json:
    usual = {"clean_text": True, "handle_chinese_chars": True, "strip_accents": None, "lowercase": True}
    return step("BertNormalizer", **usual | changes)


def replace(kind: str, pattern: str, content: str) -> Json:
    return step("Replace", pattern={kind: pattern}, content=content)


def split(kind: str, pattern: str, behavior: str = "Isolated", invert: bool = False) -> Json:
    return step("Split", pattern={kind: pattern}, behavior=behavior, invert=invert)


def byte_level(add_prefix_space: bool = False, **fields: bool) -> Json:
    return step("ByteLevel", add_prefix_space=add_prefix_space, trim_offsets=True, **fields)


def metaspace(scheme: str = "always", split: bool = True) -> Json:
    return step("Metaspace", replacement="▁", prepend_scheme=scheme, split=split)


def normalizer_sequence(*steps: Json) -> Json:
    return step("Sequence", normalizers=steps)


def pre_tokenizer_sequence(*steps: Json) -> Json:
    return step("Sequence", pretokenizers=steps)


PRECOMPILED = step(
    "Precompiled",
    precompiled_charsmap=base64.b64encode(
        build_charsmap({"1": "one", "\t": " ", "\r": " ", "\x01": "", "e\u0301": "é", "ª": "a", "™": "TM"})
    ).decode(),
)

# Those that depend on Unicode's tables, and so are also tried on every code point.
SWEPT_NORMALIZERS = {
    "BertNormalizer": bert_normalizer(),
    "BertNormalizer cased": bert_normalizer(lowercase=False),
    **{name: step(name) for name in ["NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents"]},
    "NFD then NFC": normalizer_sequence(step("NFD"), step("NFC")),
    "Precompiled": PRECOMPILED,
}
NORMALIZERS = {
    "BertNormalizer keeping accents": bert_normalizer(strip_accents=False, handle_chinese_chars=False),
    "BertNormalizer unclean": bert_normalizer(strip_accents=True, lowercase=False, clean_text=False),
    "Strip left": step("Strip", strip_left=True, strip_right=False),
    "Strip right then Prepend": normalizer_sequence(
        step("Strip", strip_left=False, strip_right=True), step("Prepend", prepend="▁")
    ),
    "Replace string": replace("String", "..", "$1"),
    **{
        f"Replace {regex}": replace("Regex", regex, "_")
        for regex in [" {2,}", r"\s{2,}|[\n\r\t]", r"^\s+|\s+$", "$", "a*", r"\d{,2}\.", r"[^\S\n]", r"\p{Lu}."]
    },
}
SWEPT_PRE_TOKENIZERS = {
    **{name: step(name) for name in ["BertPreTokenizer", "Whitespace", "WhitespaceSplit"]},
    "ByteLevel": byte_level(),
    "Digits": step("Digits", individual_digits=False),
    "Split GPT-4": split("Regex", GPT4_REGEX),
}
PRE_TOKENIZERS = {
    "ByteLevel with a prefix": byte_level(True),
    "ByteLevel unsplit": byte_level(use_regex=False),
    "Digits one by one": step("Digits", individual_digits=True),
    "Metaspace old": step("Metaspace", replacement="▁", str_rep="▁", add_prefix_space=True),
    "Metaspace unsplit": metaspace(split=False),
    **{f"Metaspace {scheme}": metaspace(scheme) for scheme in ["always", "first", "never"]},
    **{f"Punctuation {behavior}": step("Punctuation", behavior=behavior) for behavior in BEHAVIORS},
    "Split GPT-2": split("Regex", GPT2_REGEX),
    **{
        f"Split {pattern!r} {behavior}{' inverted' * invert}": split(kind, pattern, behavior, invert)
        for kind, pattern in [("String", " "), ("Regex", "a*")]
        for behavior, invert in itertools.product(BEHAVIORS, [False, True])
    },
    "Sequence": pre_tokenizer_sequence(step("WhitespaceSplit"), step("Punctuation"), byte_level(True)),
}


def numbered(tokens: list[str]) -> dict[str, int]:
    return {token: i for i, token in enumerate(dict.fromkeys(tokens))}


def wordpiece_tokens(*specials: str, prefix: str = "##") -> list[str]:
    return [*specials, *(start + piece for start in ("", prefix) for piece in [*LETTERS, *WORDS])]


def bpe(alphabet: list[str], words: list[str], prefix: str = "", suffix: str = "", **fields: Any) -> Json:
    """A model whose merges build each word from the left."""
    tokens, merges = [*alphabet], []
    for word in words:
        left, *rest = [word[0], *(prefix + c for c in word[1:])]
        rest[-1] += suffix
        for right in rest:
            merges.append((left, right))
            tokens += [left, right, left := left + right.removeprefix(prefix)]
    return step("BPE", vocab=numbered(tokens), merges=list(dict.fromkeys(merges)), **fields)


def unigram(specials: list[str], unk_id: int, extra: list[str], **fields: Any) -> Json:
    rng = random.Random(2)
    pieces = ["▁", *LETTERS, *WORDS, *("▁" + word for word in WORDS), *extra]
    vocab = [[token, 0.0] for token in specials] + [[piece, -rng.randint(8, 40) / 4] for piece in pieces]
    return step("Unigram", unk_id=unk_id, vocab=vocab, **fields)


def added(content: str, token_id: int = 0, **options: bool) -> Json:
    usual = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    return {"id": token_id, "content": content, **usual, **options}


def template(single: str, pair: str, **ids: list[int]) -> Json:
    def pieces(text: str) -> list[Json]:
        named = [piece.split(":") for piece in text.split()]
        return [{"SpecialToken" if name in ids else "Sequence": {"id": name, "type_id": int(n)}} for name, n in named]

    specials = {name: {"id": name, "ids": value, "tokens": [name] * len(value)} for name, value in ids.items()}
    return step("TemplateProcessing", single=pieces(single), pair=pieces(pair), special_tokens=specials)


def tokenizer_file(model: Json, **parts: Any) -> Json:
    return {"tokenizer.json": {"version": "1.0", "added_tokens": [], "model": model, **parts}}


BERT_SPECIALS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
ROBERTA_SPECIALS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
BERT_VOCAB = {"vocab.txt": "\n".join(wordpiece_tokens(*BERT_SPECIALS)) + "\n"}
BERT_PROCESSOR = step("BertProcessing", cls=["[CLS]", 2], sep=["[SEP]", 3])
BYTE_TOKENS = [f"<0x{b:02X}>" for b in range(0xE0)]
BYTE_BPE = bpe(
    [*ROBERTA_SPECIALS, *sorted(pre_tokenizers.ByteLevel.alphabet())], [*("Ġ" + w for w in WORDS), *WORDS, "ĠĠ"]
)
LETTER_BPE = ["<unk>", *LETTERS]
LEFT = {"direction": "Left", "max_length": 9, "strategy": "LongestFirst", "stride": 0}


def wordpiece(prefix: str = "##", longest: int = 100) -> Json:
    vocab = numbered(wordpiece_tokens(*BERT_SPECIALS, prefix=prefix))
    return {
        "vocab": vocab,
        "unk_token": "[UNK]",
        "continuing_subword_prefix": prefix,
        "max_input_chars_per_word": longest,
    }


def bert_file(**changes: Any) -> Json:
    parts = {
        "normalizer": bert_normalizer(),
        "pre_tokenizer": step("BertPreTokenizer"),
        "post_processor": BERT_PROCESSOR,
    }
    return tokenizer_file(wordpiece(), **parts | changes)


def config(model_type: str, **settings: Any) -> Json:
    return {"config.json": {"model_type": model_type}} | ({"tokenizer_config.json": settings} if settings else {})


# Held to tokenizers.Tokenizer.from_file.
PLAIN_FOLDERS = {
    "added token options": bert_file(
        added_tokens=[
            added("[SEP]", 3, special=True),
            added("[MASK]", 4, lstrip=True, normalized=True),
            added("cat", 60, single_word=True, normalized=True),
            added("COVID", 500, normalized=True),
            added("COVID-19", 501, normalized=True),
            added("ab", 502, single_word=True),
            added("你好", 503, normalized=True),
        ]
    ),
    "saved padding and left truncation": bert_file(
        truncation=LEFT,
        padding={"strategy": {"Fixed": 9}, "direction": "Right", "pad_id": 4, "pad_type_id": 0, "pad_token": "[MASK]"},
    ),
    "WordPiece with its own prefix and template": tokenizer_file(
        step("WordPiece", **wordpiece("@@", 5)),
        pre_tokenizer=step("Whitespace"),
        post_processor=template("A:1 end:0", "B:2 end:1 A:0 end:3", end=[3, 4]),
    ),
    "like ModernBERT": tokenizer_file(
        BYTE_BPE,
        normalizer=step("NFC"),
        pre_tokenizer=byte_level(use_regex=True),
        post_processor=step(
            "Sequence", processors=[byte_level(), template("c:0 A:0 s:0", "c:0 A:0 s:0 B:0 s:0", c=[0], s=[2])]
        ),
        added_tokens=[
            *(added(" " * n, 500 - n, normalized=True) for n in (24, 3, 2)),
            added("[MASK]", 501, lstrip=True, special=True),
            added("[SEP]", 502, rstrip=True, special=True),
            added("<e1>", 503, lstrip=True, rstrip=True, single_word=True),
        ],
    ),
    "a token of spaces that strips spaces": tokenizer_file(
        BYTE_BPE, pre_tokenizer=byte_level(), added_tokens=[added(" ", 500, lstrip=True, rstrip=True)]
    ),
    "BPE without special tokens": tokenizer_file(BYTE_BPE, pre_tokenizer=byte_level(True), post_processor=byte_level()),
    "BPE with affixes": tokenizer_file(
        bpe(
            LETTER_BPE,
            WORDS,
            "##",
            "</w>",
            unk_token="<unk>",
            continuing_subword_prefix="##",
            end_of_word_suffix="</w>",
        ),
        pre_tokenizer=step("Whitespace"),
    ),
    "BPE dropping unknowns": tokenizer_file(bpe(LETTER_BPE, WORDS)),
    "BPE with byte fallback": tokenizer_file(
        bpe([*LETTER_BPE, "▁", "▁banana", *BYTE_TOKENS], WORDS, unk_token="<unk>", fuse_unk=True)
        | {"byte_fallback": True, "ignore_merges": True},
        pre_tokenizer=metaspace("first"),
        added_tokens=[added("<unk>", special=True), added("cat", 1, normalized=True)],
    ),
    "Unigram with byte fallback": tokenizer_file(
        unigram(["<unk>"], 0, [*BYTE_TOKENS, "cat"], byte_fallback=True),
        normalizer=normalizer_sequence(step("Prepend", prepend="▁"), replace("String", " ", "▁")),
        added_tokens=[added("<s>", 400, normalized=True, special=True)],
    ),
    "like DeBERTa-v3": tokenizer_file(
        unigram(["[PAD]", "[CLS]", "[SEP]", "[UNK]"], 3, []),
        normalizer=normalizer_sequence(
            step("Strip", strip_left=True, strip_right=True), PRECOMPILED, replace("Regex", " {2,}", " ")
        ),
        pre_tokenizer=pre_tokenizer_sequence(metaspace()),
        post_processor=template("c:0 A:0 s:0", "c:0 A:0 s:0 B:1 s:1", c=[1], s=[2]),
        added_tokens=[added("[SEP]", 2, special=True), added("[UNK]", 3, normalized=True), added("[MASK]", 200)],
    ),
}

ROBERTA_FILES = {
    "vocab.json": BYTE_BPE["vocab"],
    "merges.txt": "#version: 0.2\n" + "".join(f"{left} {right}\n" for left, right in BYTE_BPE["merges"]),
}
ALBERT_FILE = tokenizer_file(
    unigram(["<pad>", "<unk>", "[CLS]", "[SEP]", "[MASK]"], 1, []),
    normalizer=normalizer_sequence(
        replace("String", "``", '"'),
        replace("String", "''", '"'),
        step("NFKD"),
        step("StripAccents"),
        step("Lowercase"),
    ),
    pre_tokenizer=pre_tokenizer_sequence(step("WhitespaceSplit"), metaspace()),
)
DEBERTA_FILE = tokenizer_file(
    unigram(["[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]"], 3, []),
    normalizer=normalizer_sequence(
        replace("Regex", r"\s{2,}|[\n\r\t]", " "), step("NFC"), step("Strip", strip_left=False, strip_right=True)
    ),
    pre_tokenizer=metaspace(),
)

# Held to transformers.AutoTokenizer.
AUTO_FOLDERS = {
    "vocab.txt": BERT_VOCAB | config("electra"),
    "vocab.txt with CRLF, cased, cut on the left": {"vocab.txt": BERT_VOCAB["vocab.txt"].replace("\n", "\r\n")}
    | config("distilbert", do_lower_case=False, truncation_side="left", model_max_length=128),
    "vocab.txt with special tokens as text": BERT_VOCAB | config("bert", split_special_tokens=True),
    "vocab.txt with old lists of added tokens": BERT_VOCAB
    | config("bert", model_max_length=1e30, mask_token="<mask>")
    | {
        "added_tokens.json": {"covid": 158, "<e1>": 157, "Straße": 159},
        "special_tokens_map.json": {"pad_token": "<pad>", "additional_special_tokens": ["<e1>", "</e1>"]},
    },
    "vocab.txt for MPNet": {"vocab.txt": "\n".join(wordpiece_tokens(*ROBERTA_SPECIALS, *BERT_SPECIALS))}
    | config("mpnet"),
    "vocab.txt with a class that outranks the model type": BERT_VOCAB
    | config("roberta", tokenizer_class="BertTokenizerFast"),
    "vocab.json": ROBERTA_FILES | config("roberta"),
    "vocab.json with a prefix and a stripping mask": ROBERTA_FILES
    | config("roberta", add_prefix_space=True)
    | {"special_tokens_map.json": {"mask_token": {"content": "<mask>", "lstrip": True, "normalized": False}}},
    "settings override BertNormalizer": bert_file(truncation=LEFT)
    | config("bert", do_lower_case=False, strip_accents=True, tokenize_chinese_chars=False, truncation_side="right"),
    "a generic class ignores do_lower_case": bert_file()
    | config("bert", tokenizer_class="PreTrainedTokenizerFast", do_lower_case=False, sep_token="[SEP]"),
    "added_tokens_decoder and no post-processor": bert_file(post_processor=None, added_tokens=[added("covid", 157)])
    | config("bert", added_tokens_decoder={"157": {"content": "covid", "normalized": True, "single_word": True}})
    | {"added_tokens.json": {"ignored": 158}},
    "XLM-R without a prefix": tokenizer_file(
        unigram(ROBERTA_SPECIALS, 3, []), pre_tokenizer=pre_tokenizer_sequence(step("WhitespaceSplit"), metaspace())
    )
    | config("xlm-roberta", add_prefix_space=False),
    "ALBERT cased with accents": ALBERT_FILE | config("albert", do_lower_case=False, keep_accents=True),
    "DeBERTa lowercased and split": DEBERTA_FILE | config("deberta-v2", do_lower_case=True, split_by_punct=True),
    "DeBERTa with a prefix at the start only": DEBERTA_FILE | config("deberta-v2", add_prefix_space=False),
}
