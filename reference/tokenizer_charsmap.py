"""Builds a small SentencePiece character map, so that the Precompiled normalizer can be tried without a model."""

import struct

BLOCK = 256


def build_charsmap(rules: dict[str, str]) -> bytes:
    """Lays the rules out as a double-array trie in which each node has a block of its own for its children."""
    replacements = b""
    value_at: dict[bytes, int] = {}
    for key, replacement in rules.items():
        value_at[key.encode()] = len(replacements)
        replacements += replacement.encode() + b"\0"

    prefixes = sorted({key[:n] for key in value_at for n in range(len(key) + 1)})
    block_of = {prefix: BLOCK * (i + 1) for i, prefix in enumerate(prefixes)}
    units = [0] * (BLOCK * (len(prefixes) + 1))
    for prefix, block in block_of.items():
        label = prefix[-1] if prefix else 0
        position = block_of[prefix[:-1]] ^ label if prefix else 0
        units[position] = (position ^ block) << 10 | (prefix in value_at) << 8 | label
        if prefix in value_at:
            units[block] = 1 << 31 | value_at[prefix]
    return struct.pack(f"<I{len(units)}I", 4 * len(units), *units) + replacements
