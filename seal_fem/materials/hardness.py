"""Stiffness estimated from Shore A hardness."""

from typing import Any

import numpy as np

HARDEST = 98.0  # Shore A; at 100 the modulus is infinite


def youngs_modulus(shore_a: float) -> float:
    """Return Gent's estimate of Young's modulus, in MPa."""
    return 0.0981 * (56 + 7.62336 * shore_a) / (0.137505 * (254 - 2.54 * shore_a))


def hardness_for(shear_modulus: float) -> float:
    """Return the Shore A hardness at which Gent's relation gives a shear modulus in MPa."""
    scale = np.linspace(1, HARDEST, 400)
    return float(np.interp(3 * shear_modulus, [youngs_modulus(shore) for shore in scale], scale))


def estimated_hyperelastic(shore_a: float) -> dict[str, Any]:
    """Return a card's hyperelastic block: Mooney-Rivlin with c01 a quarter of c10."""
    modulus = youngs_modulus(shore_a)
    return {
        "model": "mooney-rivlin",
        "c10": f"{modulus / 7.5} MPa",
        "c01": f"{modulus / 30} MPa",
        "status": "estimated",
        "source": f"Gent's relation at {shore_a:g} Shore A, with c01 = c10/4",
        "valid": {"stretch": {"min": 0.5, "max": 2.0}},
    }
