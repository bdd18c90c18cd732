"""Prints the coefficients in internal/scorer/neural/kernels/elementwise.h, highest power first.

Run: python reference/polynomials.py
"""

from typing import Any

import numpy as np
from scipy.special import log_ndtr, ndtr


def fit(name: str, x: Any, y: Any, weight: Any, degree: int) -> None:
    """Least squares, reweighted towards the smallest largest error. The constant term is y[0], so 0 maps exactly."""
    powers = np.vander(x, degree + 1)[:, :-1]
    emphasis = np.ones_like(x)
    for _ in range(200):
        rows = weight * np.sqrt(emphasis)
        terms = np.linalg.lstsq(powers * rows[:, None], (y - y[0]) * rows, rcond=None)[0]
        error = np.abs(powers @ terms + y[0] - y) * weight
        emphasis = emphasis * error / np.mean(emphasis * error)
    print(f"{name}, within {error.max():.1e}:", ", ".join(f"{term:.8e}f" for term in [*terms, y[0]]))


def main() -> None:
    x = np.concatenate([[0], np.linspace(-0.5, 0.5, 2000)])
    fit("2 to the x", x, 2**x, 2**-x, 5)
    x = np.linspace(0, 6, 2000)
    fit("log2 of the normal tail", x, log_ndtr(-x) / np.log(2), np.log(2) * np.maximum(x, 0.5) * ndtr(-x), 6)


if __name__ == "__main__":
    main()
