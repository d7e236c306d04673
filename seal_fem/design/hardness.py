"""A card's hardness, and the same compound made harder or softer."""

from seal_fem.materials.card import SHORE_A, Card
from seal_fem.materials.hardness import hardness_for, youngs_modulus
from seal_fem.materials.hyperelastic import Yielding
from seal_fem.units import limits


def shore_a(card: Card) -> float:
    """Return the card's hardness, or else the one at which Gent's relation gives its stiffness.

    A plastic is off the scale, and counts as its top.
    """
    if card.hardness is not None:
        return float(card.hardness)
    hardness = hardness_for(card.hyperelastic.shear_modulus)
    return round(min(max(hardness, SHORE_A.low), SHORE_A.high), 1)


def hardness_limits(card: Card, tolerance: float) -> tuple[float, float]:
    """Return the softest and the hardest that the compound may be, within a card's range."""
    low, high = limits(shore_a(card) if card.hardness is None else card.hardness)
    spread = 0.0 if isinstance(card.hyperelastic, Yielding) else limits(tolerance)[1]
    return max(low - spread, SHORE_A.low), min(high + spread, SHORE_A.high)


def at_hardness(card: Card, hardness: float) -> Card:
    """Return the card with its shear stiffness scaled as Gent's relation says."""
    factor = youngs_modulus(hardness) / youngs_modulus(shore_a(card))
    return card.model_copy(
        update={
            "name": f"{card.name} at {hardness:g} Shore A",
            "hardness": hardness,
            "hyperelastic": card.hyperelastic.scaled(factor),
        }
    )
