"""What a result rests on: estimated inputs, calibrated ranges and versions."""

import platform
import sys
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from typing import Any

from seal_fem.case import Case
from seal_fem.geometry.glands import LEAST_RADIUS, METAL_REACH, GroovedGland, Plates
from seal_fem.materials.hyperelastic import Yielding
from seal_fem.materials.thermal import Metal
from seal_fem.steps import Age, CyclicStep, SetTemperature, Swell

MAX_OPENING = 0.005  # of the section's thickness
_LIBRARIES = ("dolfinx", "gmsh", "petsc4py", "numpy")


@cache
def versions() -> dict[str, str]:
    """Return the versions of what has solved a case, and so is loaded."""
    return {
        "seal_fem": metadata.version("seal_fem"),
        "python": platform.python_version(),
        **{name: sys.modules[name].__version__ for name in _LIBRARIES},
    }


def _blocks_used(case: Case, summary: Mapping[str, Any]) -> list[str]:
    heated = "thermal" in summary
    expands = heated or any(isinstance(step, SetTemperature) for step in case.steps)
    return ["hyperelastic", *["thermal"] * expands, *["loss"] * heated]


def _of_backup(case: Case, summary: Mapping[str, Any]) -> list[str]:
    if case.backup is None:
        return []
    card = case.backup.material
    found = [
        f"the {name} block of the back-up ring's card, {card.name}"
        for name in _blocks_used(case, summary)
        if name != "loss" and (block := card.blocks.get(name)) and block.status == "estimated"
    ]
    if isinstance(card.hyperelastic, Yielding):
        found.append("a back-up ring that yields, but takes no set and has no cold flow")
    if case.backup.friction is None:
        found.append(f"friction of {case.layout.backups[0].friction:g} on the back-up ring")
    if "thermal" in summary:
        found.append("a back-up ring that is as warm as the seal, and has no hysteresis of its own")
    if any(isinstance(step, Swell | Age) for step in case.steps):
        found.append("a back-up ring that neither swells nor ages")
    return found


def _beyond_backups_card(case: Case, summary: Mapping[str, Any]) -> list[str]:
    rings = [b for state in summary["states"].values() for b in state.get("backups", {}).values()]
    if case.backup is None or not rings:
        return []
    temperatures = [ring["max_temperature_degC"] for ring in rings]
    warnings = case.backup.material.hyperelastic.extrapolations(
        "hyperelastic",
        stretch=(1.0, max(ring["peak_stretch"] for ring in rings)),
        temperature=(min(temperatures), max(temperatures)),
    )
    return [f"Back-up ring: {warning}" for warning in warnings]


def _unresolved(case: Case, summary: Mapping[str, Any]) -> list[str]:
    warnings, states = [], summary["states"]
    if creased := [name for name, s in states.items() if s["convergence"]["creased_nodes"]]:
        warnings.append(
            f"In '{creased[0]}', the surface bends or creases more sharply than the mesh resolves, "
            "so the peaks of stress and stretch there depend on the mesh."
        )
    openings = [
        ring["opening_mm"]
        for state in states.values()
        for side, ring in state.get("backups", {}).items()
        if state["fluid_pressure_MPa"] and side != state["side"]
    ]
    if openings and max(openings) > MAX_OPENING * case.layout.thickness:
        warnings.append(
            f"The back-up ring's face stands {max(openings):.2g} mm off the metal. The seal is "
            "taken not to enter that gap."
        )
    return warnings


def estimates(case: Case, summary: Mapping[str, Any]) -> list[str]:
    """Return a phrase for each estimated value that the figures depend on."""
    card, gland, thermal = case.ring.material, case.gland, case.thermal
    found = [
        f"the card's {name} block ({block.source})"
        for name in _blocks_used(case, summary)
        if (block := card.blocks.get(name)) and block.status == "estimated"
    ]
    found += _of_backup(case, summary)
    bonded = isinstance(gland, Plates) and gland.bonded
    if gland.friction == type(gland).model_fields["friction"].default and not bonded:
        found.append(f"friction of {gland.friction:g}, which is usual for a lubricated ring")
    pressure = max((state["fluid_pressure_MPa"] for state in summary["states"].values()), default=0)
    if gland.friction * pressure > card.hyperelastic.shear_modulus / 2:
        found.append(
            f"friction that sets in over {gland.friction * pressure:.2g} MPa of contact pressure "
            "behind the fluid's front"
        )
    if "thermal" in summary:
        coefficients = {
            "on dry faces": thermal.convection == type(thermal)().convection and thermal.convection,
            "on wetted faces": thermal.wetted_convection is None and thermal.on_wetted_faces,
            "across contacts": thermal.contact_conductance is None and thermal.across_contacts,
        }
        if listed := [f"{value:g} {where}" for where, value in coefficients.items() if value]:
            found.append(f"heat transfer of {', '.join(listed)}, in W/(m²·K)")
        if thermal.metal_conduction:
            steel = Metal() in (gland.housing_metal, gland.counterface_metal)
            found.append(
                f"{'steel parts, at 45 W/(m·K),' if steel else 'metal'} at ambient temperature "
                f"{METAL_REACH} sections from the groove"
            )
    return found


def extrapolations(case: Case, summary: Mapping[str, Any]) -> list[str]:
    """Return a warning wherever the result leaves what the card or the drawing supports."""
    card, states = case.ring.material, summary["states"].values()
    if not states:
        return []
    temperatures = [state["max_temperature_degC"] for state in states]
    stretch = max(state["peak_stretch"] for state in states)
    warnings = card.hyperelastic.extrapolations(
        "hyperelastic", stretch=(1.0, stretch), temperature=(min(temperatures), max(temperatures))
    )
    warnings += _beyond_backups_card(case, summary) + _unresolved(case, summary)
    if card.thermal and "thermal" in _blocks_used(case, summary):
        span = min(temperatures), max(temperatures)
        warnings += card.thermal.extrapolations("thermal", temperature=span)
    frequencies = [s.frequency for s in case.steps if isinstance(s, CyclicStep)]
    if card.loss and (heat := summary.get("thermal")):
        warnings += card.loss.extrapolations(
            "loss",
            temperature=(heat["ambient_degC"], heat["max_temperature_degC"]),
            frequency=(min(frequencies), max(frequencies)),
            strain_amplitude=(heat["max_strain_amplitude"],) * 2,
        )
    elif frequencies and not card.thermal:
        warnings.append("The card has no thermal block, so no heat was computed.")
    elif frequencies and not card.loss:
        warnings.append("The card has no loss block, so the heat of hysteresis is left out.")
    if isinstance(case.gland, GroovedGland) and any(state["extrusion_mm"] for state in states):
        least = LEAST_RADIUS * case.layout.thickness
        if case.gland.edge_radius < least:
            warnings.append(
                f"The stress at a sharp edge has no limit; it was given a radius of {least:.2g} "
                "mm, on which the peak stresses depend."
            )
    return warnings
