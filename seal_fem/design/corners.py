"""The corners that govern a design, as ordinary cases for the solver."""

from typing import Any

from seal_fem.case import Case
from seal_fem.design.envelope import Corner, Envelope, envelope, pinned
from seal_fem.design.hardness import at_hardness, hardness_limits
from seal_fem.geometry.glands import RadialGland, RodGland
from seal_fem.steps import Pressurize, SetTemperature, Step, Swell
from seal_fem.units import DRAWING_TEMPERATURE, limits


def corner_cases(case: Case) -> dict[str, Case]:
    """Return the governing corners by name; each case's `title` says which corner it is.

    `least-squeeze` (soft) governs sealing, `most-squeeze` and `most-fill` (hard) govern stress
    and force, and `widest-gap` (soft) governs extrusion. A corner that repeats an earlier one is
    left out, and named in that one's title.
    """
    corners = envelope(case)
    soft, hard = hardness_limits(case.ring.material, case.service.hardness_tolerance)
    squeeze = corners.figures["squeeze_stretched"]
    fill = corners.figures.get("fill", squeeze)
    chosen = {
        "least-squeeze": (corners.least(squeeze, fill), soft),
        "most-squeeze": (corners.least(-squeeze, -fill), hard),
    }
    if (gap := corners.figures.get("gap")) is not None:
        chosen["most-fill"] = (corners.least(-fill, -squeeze), hard)
        if gap.max() > 0 and case.pressures:
            chosen["widest-gap"] = (corners.least(-gap, squeeze, fill), soft)
    cases = {}
    for corner, hardness in dict.fromkeys(chosen.values()):
        names = [name for name, choice in chosen.items() if choice == (corner, hardness)]
        title = f"{' and '.join(names).replace('-', ' ')}: {corners.label(corner)}"
        ring = pinned("ring", case.ring, corners.values(corner))
        if soft < hard:
            title += f", {hardness:g} Shore A"
            ring = ring.model_copy(update={"material": at_hardness(ring.material, hardness)})
        changes = {"title": title, "ring": ring, **_in_service(case, corners, corner)}
        table = case.model_copy(update=changes).to_table()
        del table["service"]
        cases[names[0]] = Case.from_table(table, source=f"corner {names[0]}")
    return cases


def _in_service(case: Case, corners: Envelope, corner: Corner) -> dict[str, Any]:
    """Return the gland, back-up rings, steps and surroundings of a corner."""
    values = corners.values(corner)
    gland = pinned("gland", corners.gland, values)
    if isinstance(gland, RadialGland) and values["eccentricity"]:
        # The groove stays, so the ring lies as it did; the counterface moves.
        name, outward = (
            ("rod_diameter", -1) if isinstance(gland, RodGland) else ("bore_diameter", 1)
        )
        clearance = float(corners.figures["clearance"][corner])
        diameter = getattr(gland, name) + 2 * outward * values["eccentricity"]
        gland = gland.model_copy(update={name: diameter, "radial_clearance": clearance})
    soak: list[Step] = []
    thermal = case.thermal
    if values["swell"]:
        soak.append(Swell(name="service-swell", volume=values["swell"]))
    if values["temperature"] != DRAWING_TEMPERATURE:
        temperature: Any = f"{values['temperature']!r} degC"
        soak.append(SetTemperature(name="service-temperature", temperature=temperature))
        thermal = thermal.model_copy(update={"ambient": None})
    install, *later = (
        step.model_copy(update={"pressure": limits(step.pressure)[1]})
        if isinstance(step, Pressurize)
        else step
        for step in case.steps
    )
    backup = case.backup and pinned("backup", case.backup, values)
    return {"gland": gland, "backup": backup, "steps": (install, *soak, *later), "thermal": thermal}
