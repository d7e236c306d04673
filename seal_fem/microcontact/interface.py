"""What both meshed models take, and what both report."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field

from seal_fem.geometry.glands import Friction
from seal_fem.inputs import Input
from seal_fem.leakage.mirroring import Window
from seal_fem.materials.card import Material
from seal_fem.units import DRAWING_TEMPERATURE, Temperature

if TYPE_CHECKING:
    from seal_fem.fem.rough.pressing import Press

SCHEMA = 1


class Interface(Input):
    """The rubber, its friction on the metal, and the `elements` along a side of its block."""

    material: Material
    friction: Friction = 0.1
    temperature: Temperature = DRAWING_TEMPERATURE
    elements: int | None = Field(default=None, ge=4, le=1024)

    @property
    def contact_modulus(self) -> float:
        """E/(1 - ν²) at small strains, in MPa."""
        law = self.material.hyperelastic
        shear = law.shear_modulus * float(law.modulus_factor(np.array(self.temperature)))
        return 4 * shear * (3 * law.bulk_modulus + shear) / (3 * law.bulk_modulus + 4 * shear)

    def press(self, window: Window, elements: int, *, crest: bool, mpi: bool) -> "Press":
        """Mesh the rubber and lay it on a window of the metal."""
        from seal_fem.fem.rough.pressing import Press

        return Press(
            window,
            self.material,
            temperature=self.temperature,
            friction=self.friction,
            elements=elements,
            crest=crest,
            mpi=mpi,
        )

    def summary(self, press: "Press", elements: int) -> dict[str, Any]:
        """Return what a finished solve rests on."""
        law = self.material.hyperelastic
        return {
            "schema": SCHEMA,
            "material": self.material.name,
            "friction": self.friction,
            "temperature_degC": self.temperature,
            "contact_modulus_MPa": self.contact_modulus,
            "mesh": {
                "elements": elements,
                "unknowns": len(press.stepper.state.unknowns),
                "ranks": press.ranks,
            },
            "convergence": asdict(press.stepper.record),
            "warnings": law.extrapolations("hyperelastic", temperature=(self.temperature,) * 2),
            "estimates": [f"the card's hyperelastic block ({law.source})"]
            * (law.status == "estimated"),
        }


def headline(summary: dict[str, Any]) -> str:
    """Return the line that names the rubber and the mesh."""
    return (
        f"{summary['material']} at {summary['temperature_degC']:g} °C, friction "
        f"{summary['friction']:g}, {summary['mesh']['unknowns']} unknowns"
    )
