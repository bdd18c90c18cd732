"""Write scikit-learn's bag-of-words scores for seeded multilingual pairs, for the tests of internal/scorer/bow.

Run from the repository's root: python reference/bow_scores.py
"""

import json
import math
import random
import sys
import unicodedata
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer

OUTPUT = Path("internal/scorer/bow/testdata/sklearn.jsonl")
VOCABULARIES = [
    "the The THE cat cats a I it's don't e-mail x2 42 3.14 snake_case __ _ U.S.A. re-open",
    "café CAFÉ cafe\u0301 naïve Straße STRASSE STRAẞE ǅungla ǆungla ﬁne fine \u212aelvin kelvin",
    "İstanbul istanbul ISTANBUL ıslak DİYARBAKIR di İİ Aİ ai",
    "ΟΔΟΣ οδος οδοσ ΟΔΟΣ. ΟΔΟΣ.Α ΣΑΣ σας Α.ΣΣ 1Σ 1σ 1ς ΑΣ\u0301 ας ΑΣ'Α ασ ʰΣ ʰσ ʰς",
    "Москва МОСКВА москва ёж Ёж и в Ⅻ Ⅻ² ⅻ² ½¼ ٣٤ ⓐⓑ",
    "今天 天气 很 好 今天天气很好 東京タワー とうきょう 서울 날씨 ＡＢ ａｂ",
    "हिन्दी भाषा कमल नमस्ते ภาษาไทย สวัสดี مَرْحَبًا مرحبا שָׁלוֹם שלום می\u200cخواهم",
    "🙂 👩\u200d🔬 ok🙂ok 𝐁𝐨𝐥𝐝 𐐀𐐁 𐐨𐐩 soft\u00adhyphen tie‿bar ... ?! ok",
]
GAPS = [" ", " ", " ", ", ", "-", "\u00a0", "\n", "'", ""]


def score(first: str, second: str) -> float:
    if first == second:
        return 1.0
    try:
        a, b = CountVectorizer(ngram_range=(1, 2)).fit_transform([first, second]).toarray()
    except ValueError:  # neither sentence has a word
        return 0.0
    shared = int(a @ b)
    return shared / math.sqrt(int(a @ a) * int(b @ b)) if shared else 0.0


def sentence(rng: random.Random, words: list[str], length: int) -> str:
    return "".join(rng.choice(words) + rng.choice(GAPS) for _ in range(length))


def pairs() -> list[tuple[str, str]]:
    rng = random.Random(20)
    made = []
    for vocabulary in VOCABULARIES:
        words = vocabulary.split(" ")
        made += [
            (sentence(rng, words, rng.randint(1, 10)), sentence(rng, words, rng.randint(1, 10))) for _ in range(40)
        ]
    english = VOCABULARIES[0].split(" ")
    made.append((sentence(rng, english, 400), sentence(rng, english, 300)))

    # A character of each category inside a word shows whether it splits the word, and how it is lowered.
    by_category: dict[str, list[str]] = {}
    for character in map(chr, range(sys.maxunicode + 1)):
        by_category.setdefault(unicodedata.category(character), []).append(character)
    for category in sorted(by_category.keys() - {"Cn", "Cs"}):
        for character in rng.choices(by_category[category], k=4):
            made.append((f"ab{character}cd ΑΣ{character}Α", f"ab cd cd ab{character.lower()}cd ας"))
    return made


def main() -> None:
    lines = [json.dumps({"a": a, "b": b, "score": score(a, b)}, ensure_ascii=False) + "\n" for a, b in pairs()]
    OUTPUT.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
