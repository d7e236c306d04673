"""The two ways past a ring: along the counterface, and along the housing's walls in series."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from seal_fem.case import Case
from seal_fem.leak_input import AnyFinish, Leak, TurnedFinish
from seal_fem.leakage.band import Band, band_leak
from seal_fem.leakage.channels import ChannelLaw, channel_law, read_channel_law
from seal_fem.leakage.fluids import Medium
from seal_fem.leakage.gap_law import GapLaw, closing_contact_fraction, closing_load, gap_law
from seal_fem.leakage.generation import turned_profile
from seal_fem.leakage.halfspace import press
from seal_fem.leakage.patches import Patch, Patches
from seal_fem.state import State

MARK_POINTS = 512


@dataclass(frozen=True)
class RoughInterface:
    """One realisation of a finish under rubber of a contact modulus in MPa.

    `load` is the effective pressure at the band's peak. `lead` is the advance of a tool mark over
    the distance that it runs, where the marks spiral.
    """

    patch: Patch
    modulus: float
    load: float
    lead: float = 0.0

    def closing_pressure(self, roughness: float) -> float:
        """Return the effective pressure in MPa that shuts every passage."""
        shapes = [self.patch.shape, *([self.patch.shape.transposed()] if self.lead else [])]
        return max(map(closing_load, shapes)) * roughness * self.patch.scale * self.modulus

    def law(self, roughness: float) -> GapLaw:
        """Return the conductance with every height multiplied by `roughness`."""
        shape, scale = self.patch.shape, roughness * self.patch.scale
        if not self.lead:
            return gap_law(shape, scale, self.modulus)
        along = gap_law(shape.transposed(), scale, self.modulus)
        closing = closing_load(shape) * scale * self.modulus
        if self.load < closing:
            across = gap_law(shape, scale, self.modulus)
        else:
            # The spiral then sets the leak. Where the crests are open it is bypassed, by so much
            # that their exact law is not worth its time.
            across = GapLaw.of_gaps(
                closing * np.array([0.99, 1]), *np.outer(along.at(np.zeros(1)), [1, 0])
            )
        return across.beside(along, self.lead**2)

    def contact(self, roughness: float) -> dict[str, float]:
        """Return figures of the micro contact at the band's peak."""
        surface = self.patch.shape.scaled(roughness * self.patch.scale)
        contact = press(surface, self.load, self.modulus)
        return {
            "contact_fraction": contact.contact_fraction,
            "closing_contact_fraction": closing_contact_fraction(self.patch.shape),
            "max_pressure_MPa": float(contact.pressure.max()),
            "patch_length_mm": surface.size[0],
            "rms_slope": surface.rms_slope,
        }


@dataclass(frozen=True)
class ChannelInterface:
    """Tool marks that each hold one channel."""

    channels: ChannelLaw

    def closing_pressure(self, roughness: float) -> float:
        """Return the effective pressure in MPa that shuts the channels; infinity if none does."""
        return math.inf if self.channels.area[-1] else roughness * float(self.channels.pressure[-1])

    def law(self, roughness: float) -> GapLaw:
        """Return the conductance with every height multiplied by `roughness`."""
        return self.channels.deepened(roughness).gap_law()

    def contact(self, roughness: float) -> dict[str, float]:
        """Return how many channels there are."""
        return {"channels_per_mm": 1 / self.channels.pitch}


type Interface = RoughInterface | ChannelInterface


@dataclass(frozen=True)
class LeakPath:
    """A band of contact on a finish.

    Attributes:
        band: The solved contact.
        pressure: Of the fluid, in MPa above the outlet.
        outlet: Absolute, in MPa.
        interfaces: One for each realisation.
        coarse: The same with half the points.
        points: Along a side of each patch.
        unresolved: Whether the finish has waves that are too short for those points.
    """

    band: Band
    pressure: float
    outlet: float
    interfaces: list[Interface]
    coarse: list[Interface]
    points: int
    unresolved: bool = False

    @property
    def effective_pressure(self) -> float:
        """The least load that the asperities carry at the peak: with all the fluid in the gap."""
        return self.band.peak - self.pressure

    def rates(self, fluid: Medium, roughness: float, *, coarse: bool = False) -> list[float]:
        """Return the leak of each realisation."""
        return [
            band_leak(self.band, interface.law(roughness), fluid, self.pressure, self.outlet)
            if self.effective_pressure < interface.closing_pressure(roughness)
            else 0.0
            for interface in (self.coarse if coarse else self.interfaces)
        ]

    def figures(self, fluid: Medium, roughness: float) -> dict[str, Any]:
        """Return what describes the tightest place of the band, as means over realisations."""
        load = max(self.effective_pressure, 0.0)
        contacts = [interface.contact(roughness) for interface in self.interfaces]
        figures: dict[str, Any] = {
            "effective_pressure_MPa": self.effective_pressure,
            **{key: float(np.mean([c[key] for c in contacts])) for key in contacts[0]},
        }
        for key, interfaces in (("", self.interfaces), ("coarse_", self.coarse)):
            closing = max(interface.closing_pressure(roughness) for interface in interfaces)
            figures[f"{key}closing_pressure_MPa"] = closing if math.isfinite(closing) else None
        laws = [i.law(roughness) for i in self.interfaces if load < i.closing_pressure(roughness)]
        diameters = [float(np.interp(load, law.pressure, law.diameter)) for law in laws]
        figures["percolates"] = any(diameters)
        if any(diameters):
            diameter = float(np.mean(diameters))
            figures["hydraulic_diameter_um"] = 1e3 * diameter
            if fluid.is_gas:
                free_path = fluid.mean_free_path(1e6 * (self.outlet + self.pressure / 2))
                figures["knudsen_number"] = 1e3 * free_path / diameter
        return figures


def contact_bands(case: Case, state: State) -> dict[str, Band]:
    """Return the band on each part of the metal; rubber that is bonded to a part leaves none.

    Contact with a back-up ring is no barrier, since fluid passes round that.
    """
    layout, bands = case.layout, {}

    def place(name: str) -> float:
        wall = state.walls[name]
        along = layout.frame.local(wall.points)[:, 0]
        return float(along @ wall.pressure / max(wall.pressure.sum(), 1e-300))

    for part in ("counterface", "housing"):
        walls = [wall for wall in layout.walls if wall.part == part]
        if not any(wall.bonded for wall in walls):
            names = sorted((wall.name for wall in walls if wall.name in state.walls), key=place)
            outward = state.figures["side"] == "inside"
            bands[part] = Band.along((state.walls[name] for name in names), outward=outward)
    return bands


def leak_path(
    leak: Leak, finish: AnyFinish, band: Band, pressure: float, modulus: float
) -> LeakPath:
    """Return the path along a band, for a fluid pressure and a contact modulus in MPa."""
    service = band, pressure, leak.outlet_pressure
    if leak.method == "channels":
        assert isinstance(finish, TurnedFinish)
        fine, coarse = (
            ChannelInterface(
                read_channel_law(leak.channel_table, finish.feed)
                if leak.channel_table
                else channel_law(turned_profile(finish, points), modulus)
            )
            for points in (MARK_POINTS, MARK_POINTS // 2)
        )
        return LeakPath(*service, [fine], [coarse], MARK_POINTS)
    lead = 0.0
    if isinstance(finish, TurnedFinish) and finish.lay == "circular":
        lead = finish.feed / (2 * math.pi * float(band.radius[np.argmax(band.pressure)]))
    patches = Patches(finish, leak)

    def interfaces(points: int) -> list[Interface]:
        drawn = (patches.draw(number, points) for number in range(leak.realisations))
        return [RoughInterface(patch, modulus, band.peak - pressure, lead) for patch in drawn]

    points = patches.points
    return LeakPath(
        *service, interfaces(points), interfaces(points // 2), points, patches.unresolved
    )
