"""What all steps have."""

from typing import Annotated

from pydantic import Field

from seal_fem.geometry.glands import GlandBase
from seal_fem.geometry.rings import Body
from seal_fem.inputs import Input
from seal_fem.materials.card import Card

NO_FLUID = "a cylinder seals no fluid; remove this step"


def no_thermal_block(part: str = "ring") -> str:
    """Return the refusal of a step that heats a part whose card does not say how it expands."""
    return (
        f"{part}.material has no thermal block, which this step needs; add one, or start from a "
        'card with base = "nbr-70"'
    )


class StepBase(Input):
    """A step. Its `name`, by default its kind, names the state that it leaves."""

    kind: str
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$")] | None = None

    def state_names(self, name: str) -> tuple[str, ...]:
        """Return the names of the states that the step leaves, given its own."""
        return (name,)

    def misfit(self, ring: Body, gland: GlandBase) -> str | None:
        """Return why the step makes no sense for a drawing, with the remedy."""
        return None

    def lack(self, card: Card) -> str | None:
        """Return what a card lacks for the step to be solved, with the remedy."""
        return None
