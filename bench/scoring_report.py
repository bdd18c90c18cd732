"""The benchmark's turns to figures, targets and Markdown."""

import statistics
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import logit
from scoring_contenders import Contender, Turn

FP32_RATIO = 1.35
FP32_DIFFERENCE = 1e-4
FP32_SHARE = 0.9
ANY = "any"
INT8_RATIOS = {"fp32": 2.5, ANY: 2.2}  # against the fastest peer of that precision
GPU_RATIO = 2.0


@dataclass
class Case:
    """One model on one sample."""

    bi_encoder: bool
    title: str
    inputs: int
    tokens: int
    operations: int
    turns: dict[Contender, list[Turn]] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)  # by the peer's title
    sustained_rates: list[float] = field(default_factory=list)  # of the matrix product, after each of our fp32 turns

    def named(self, name: str) -> Contender | None:
        return next((contender for contender in self.turns if contender.name == name), None)

    def peers(self, precision: str) -> list[Contender]:
        return [each for each in self.turns if not each.flags and precision in (each.precision, ANY)]

    def seconds(self, contender: Contender) -> list[float]:
        return [turn.seconds for turn in self.turns[contender]]

    def fastest_peer(self, precision: str) -> Contender | None:
        return min(self.peers(precision), key=lambda peer: statistics.median(self.seconds(peer)), default=None)

    def speed_ratios(self, contender: Contender, baseline: Contender) -> list[float]:
        """Each round's turns are compared with each other, so that a drift in the machine's speed cancels."""
        return [theirs / own for theirs, own in zip(self.seconds(baseline), self.seconds(contender), strict=True)]

    def agreement(self, contender: Contender, reference: Contender) -> tuple[float, float]:
        """Returns the largest difference of a score, and the share of equal verdicts at 0.5, over all rounds."""
        got = np.array([turn.scores for turn in self.turns[contender]])
        want = np.array(self.turns[reference][0].scores)
        return float(np.abs(got - want).max()), float(((got > 0.5) == (want > 0.5)).mean())

    def logit_difference(self, contender: Contender, reference: Contender) -> float | None:
        """A saturated score hides a drift that its logit shows. Scores are in float64, so they give logits back."""
        if self.bi_encoder:
            return None
        got, want = (logit([turn.scores for turn in self.turns[each]]) for each in (contender, reference))
        return float(np.abs(got - want[0]).max())


def spread(values: list[float], form: str) -> str:
    return f"{statistics.median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def targets(case: Case, rate: float | None) -> list[dict[str, Any]]:
    """Leaves out a target whose contenders did not run."""
    found = []

    def add(target: str, measured: str, met: bool) -> None:
        found.append({"case": case.title, "target": target, "measured": measured, "met": met})

    def add_speed(name: str, precision: str, least: float) -> None:
        ours, peer = case.named(name), case.fastest_peer(precision)
        if ours and peer:
            ratios = case.speed_ratios(ours, peer)
            target = f"{name} at least {least:g} × the fastest peer in {precision} precision"
            add(target, f"{spread(ratios, '.2f')} × {peer.title}", statistics.median(ratios) >= least)

    add_speed("fp32", "fp32", FP32_RATIO)
    if (ours := case.named("fp32")) and (peers := case.peers("fp32")):
        difference = float(np.max([case.agreement(ours, peer)[0] for peer in peers]))
        add(
            f"fp32 scores within {FP32_DIFFERENCE:g} of every fp32 peer's",
            f"{difference:.1e}",
            difference <= FP32_DIFFERENCE,
        )
    if ours and rate:
        shares = [case.operations / seconds / rate for seconds in case.seconds(ours)]
        target = f"fp32 at least {FP32_SHARE:.0%} of the matrix-multiply rate"
        beside = [share * rate / sustained for share, sustained in zip(shares, case.sustained_rates, strict=True)]
        add(
            target,
            f"{spread(shares, '.0%')}; {spread(beside, '.0%')} of its sustained rate",
            statistics.median(shares) >= FP32_SHARE,
        )
    for precision, least in INT8_RATIOS.items():
        add_speed("int8", precision, least)
    add_speed("fp16", "fp16", GPU_RATIO)
    return found


def summarize(case: Case) -> dict[str, Any]:
    baseline = case.fastest_peer("fp32") or case.fastest_peer("fp16") or next(iter(case.turns))
    reference = next(iter(case.peers("fp32")), None) or case.named("fp32") or baseline
    rows = []
    for contender, turns in case.turns.items():
        difference, verdicts = case.agreement(contender, reference)
        rows.append(
            {
                "name": contender.name,
                "title": contender.title,
                "precision": contender.precision,
                "seconds": case.seconds(contender),
                "speed_ratios": case.speed_ratios(contender, baseline),
                "peak_bytes": max(turn.peak_bytes for turn in turns),
                "largest_difference": difference,
                "largest_logit_difference": case.logit_difference(contender, reference),
                "equal_verdicts": verdicts,
                "settings": turns[-1].settings,
            }
        )
    sizes: dict[str, Any] = {"inputs": case.inputs, "tokens": case.tokens, "operations": case.operations}
    sizes |= {"sustained_rates": case.sustained_rates, "failures": case.failures}
    return {"title": case.title, **sizes, "baseline": baseline.title, "reference": reference.title, "contenders": rows}


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join("| " + " | ".join(row) + " |" for row in [header, ["---"] * len(header), *rows])


def case_markdown(case: dict[str, Any]) -> list[str]:
    header = ["", "Inputs a second", "Relative speed", "Peak MB", "Largest difference", "In logits", "Equal verdicts"]
    rows = [
        [
            row["title"],
            f"{case['inputs'] / statistics.median(row['seconds']):,.1f}",
            "1" if row["title"] == case["baseline"] else spread(row["speed_ratios"], ".2f"),
            f"{row['peak_bytes'] / 1e6:,.0f}",
            "" if row["title"] == case["reference"] else f"{row['largest_difference']:.1e}",
            f"{row['largest_logit_difference']:.1e}" if row["largest_logit_difference"] else "",
            "" if row["precision"] == "fp32" else f"{row['equal_verdicts']:.1%}",
            row["settings"],
        ]
        for row in case["contenders"]
    ]
    sizes = f"{case['inputs']:,} inputs, {case['tokens']:,} tokens."
    against = f"Speed is relative to {case['baseline']}, and scores are compared with {case['reference']}."
    failures = [f"**{title} {reason},** and is left out." for title, reason in case["failures"].items()]
    return [f"### {case['title']}", f"{sizes} {against}", table([*header, "Settings"], rows), *failures]


def markdown(results: dict[str, Any]) -> str:
    versions = ", ".join(f"{package} {version}" for package, version in results["versions"].items())
    parts = [f"{results['machine']}; {versions}. Medians (lowest to highest); rounds: {results['rounds']}."]
    if rate := results["matrix_rate"]:
        parts.append(f"The best fp32 matrix product ran at {rate['flops'] / 1e9:.0f} GFLOP/s ({rate['by']}).")
    for case in results["cases"]:
        parts += case_markdown(case)
    rows = [[t["case"], t["target"], t["measured"], "met" if t["met"] else "**MISSED**"] for t in results["targets"]]
    if rows:
        parts += ["### Targets", table(["Case", "Target", "Measured", ""], rows)]
    return "\n\n".join(parts)
