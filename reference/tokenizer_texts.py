"""Texts to compare tokenizers on, and digests of the results. corpus_test.go mirrors all but seeded_texts."""

import random
import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

FRAGMENTS = [
    "the cat sat on mat The CAT Running unaffable paraphrase question ab abab aaa aaaa banana new-york covid COVID-19",
    "don't I'm we've they'll he'd you're it's IT'S 'tis '' `` \" ' ... ...... !!! ?! -- --- (a) $5 a_b #tag @user a/b",
    "0 00 000 1000 10000 1999 3.14 1,000,000 2nd x86 ² ½ Ⅷ ٣٤ ４２ https://example.com/a?b=c",
    "café CAFÉ cafe\u0301 naïve Ångström \u212b İstanbul ıI Straße ẞ ǅ ﬁn Việt Vie\u0302\u0323t ΟΔΟΣ ός Йод ёж ª\u0301",
    "中文 你好世界 日本語のテキスト がぎ か\u3099 ｶﾞｷﾞ Ｆｕｌｌ 한국어 \u1112\u1161\u11ab 𠀀 \uf900 、 。 「引用」 ㍿",
    "שָׁלוֹם עולם مَرْحَبًا بالعالم ﷺ ﻻ ؟ \u0600١ \u200f \u202e نمی\u200cخواهم नमस्ते क़्षि \u0958 สวัสดีน้ำ தமிழ்",
    "😀 👍🏽 👨\u200d👩\u200d👧 🇫🇷 ❤\ufe0f 1\ufe0f\u20e3 ™\ufe0f © 🫨 𝐁𝐨𝐥𝐝 “quoted” ‘a’ \u2013 — … € ▁ ▁a Ġ ##ing",
    "\x00 \x01 \x1f \x7f \x85 \x9f \xad \u200b \u200d \u2060 \ufeff \ufffd \ue000 \U000e0001 \u0378 \u0301 \u0345",
    "[SEP] [CLS] [MASK] [UNK] [PAD] [sep] [SEP <s> </s> <mask> <MASK> <pad> <unk> <unk <e1> </e1> <0x41>",
]
SEPARATORS = [" "] * 12 + [""] * 5 + ["  ", "   ", " " * 40, "\t", "\n", "\r\n", " \n ", "\xa0", "\u3000", "\u2028"]


def seeded_texts() -> list[str]:
    rng = random.Random(1)
    groups = [line.split(" ") for line in FRAGMENTS]
    texts = ["", " ", "   ", "\n", "a" * 100, "a" * 101, "é" * 100, "é" * 101, "a" + "\u0301\u0323" * 20, "", ""]
    texts += ["[SEP]", " [SEP] ", "a <mask> b", "a  [MASK]  b", "<s></s>", "\U00010041\u0300", "the cat " * 300]
    texts += ["annnnn", "246666", "\U00011a3aª\u0301"]  # two near ties in XLM-R, and a joiner that Unicode withdrew
    while len(texts) < 600:
        pool = [word for group in rng.sample(groups, 2) for word in group] + groups[0]
        parts = [rng.choice(pool) + rng.choice(SEPARATORS) for _ in range(rng.randint(1, 10))]
        texts.append(rng.choice(["", "", "", " ", "\t"]) + "".join(parts))
    return texts


SEEDED_CHUNK = 50
SHARED_CHUNK = 4000
SWEEP_CHUNK = 256
MAX_LENGTHS = [512, 5, 6, 7, 8, 13, 16, 31, 32, 64]
SHARED_FILES = [
    "mrpc/msr_paraphrase_test.txt",
    "mrpc/msr_paraphrase_train.txt",
    "mrpc/dev.tsv",
    "paws-qqp/dev_and_test.tsv",
    "twitter-url/Twitter_URL_Corpus_train_sample.txt",
    "qqp/new_dev.tsv",
    "qqp/dev_header_sample.tsv",
    "qqp/kaggle_test-20.csv",
    "crowd/ramirez2022/Jorge_bootstrap_correct_only.csv",
    "crowd/ramirez2022/Jorge_bootstrap_incorrect.csv",
    "crowd/paraquality/para-quality.json",
]

Pair = tuple[str, str, int]


def sweep_texts() -> Iterator[str]:
    """Every code point, 64 to a text: inside a word, alone, and between a digit and a sign."""
    for first in range(0, 0x110000, 64):
        characters = [chr(c) for c in range(first, first + 64) if not 0xD800 <= c <= 0xDFFF]
        yield "".join(f"a{c}b {c} 1{c}! " for c in characters)


def seeded_pairs(texts: list[str]) -> list[Pair]:
    """Each text with the one before it and with itself, under a changing limit."""
    return [
        (text, other, MAX_LENGTHS[i % len(MAX_LENGTHS)])
        for i, text in enumerate(texts)
        for other in (texts[max(i - 1, 0)], text)
    ]


def rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_bytes().decode().removesuffix("\n").split("\n")]


def shared_sentences(data: Path) -> list[str]:
    """Every field that has a space in it, without the b'...' of PAWS. A line of CSV or JSON is one field."""
    fields = [field for name in SHARED_FILES for row in rows(data / name) for field in row if " " in field]
    return [field[2:-1] if field.startswith(("b'", 'b"')) else field for field in fields]


def mrpc_pairs(data: Path) -> list[Pair]:
    """Both orders, whole and cut."""
    return [
        (a, b, limit)
        for row in rows(data / SHARED_FILES[0])[1:]
        for limit in (512, 48)
        for a, b in ((row[3], row[4]), (row[4], row[3]))
    ]


def pack_ids(*lists: Sequence[int]) -> bytes:
    return b"".join(struct.pack(f"<{len(ids) + 1}i", len(ids), *ids) for ids in lists)


def digests(results: Iterable[bytes], chunk: int) -> str:
    """One CRC-32 for each chunk of results, so that a failure can be found."""
    ended = [result + b"\xff" for result in results]
    return " ".join(f"{zlib.crc32(b''.join(ended[i : i + chunk])):08x}" for i in range(0, len(ended), chunk))
