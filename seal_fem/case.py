"""A case: everything that one solve needs, validated and immutable."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from seal_fem.errors import InputError
from seal_fem.geometry.backups import BackupRing
from seal_fem.geometry.glands import Gland, Plates
from seal_fem.geometry.layout import Layout, Side, opposite
from seal_fem.geometry.rings import Cylinder, Ring
from seal_fem.geometry.service import Service
from seal_fem.inputs import Document, Input
from seal_fem.leak_input import Leak
from seal_fem.materials.hyperelastic import Yielding
from seal_fem.steps import Install, Pressurize, Pulse, SetTemperature, Step
from seal_fem.steps.ageing import Life
from seal_fem.steps.base import no_thermal_block
from seal_fem.units import HeatTransfer, Temperature, Unit, limits

MAX_STEPS = 500
MAX_SQUEEZE = 0.7


class Thermal(Input):
    """How heat is made and carried away. The defaults are estimates, and results say so.

    Attributes:
        ambient: Of the surroundings; by default the temperature that the last step left.
        convection: On dry faces.
        wetted_convection: On faces under fluid; 500 W/(m²·K) with metal conduction.
        contact_conductance: Across contacts; 5000 W/(m²·K) with metal conduction.
        metal_conduction: If false, the ring stands alone, and faces whose coefficient is not
            given lose heat by `convection`.
        friction_heat: Whether sliding makes heat.
        strain_amplitude: From the whole strain tensor, or from its greatest principal value.
        conduct_on: The shape of the ring in which heat is conducted.
    """

    ambient: Temperature | None = None
    convection: HeatTransfer = 15.0
    wetted_convection: HeatTransfer | None = None
    contact_conductance: HeatTransfer | None = None
    metal_conduction: bool = True
    friction_heat: bool = True
    strain_amplitude: Literal["tensor", "max-principal"] = "tensor"
    conduct_on: Literal["deformed", "undeformed"] = "deformed"

    @property
    def on_wetted_faces(self) -> float:
        """The coefficient that applies under fluid."""
        default = 500.0 if self.metal_conduction else self.convection
        return default if self.wetted_convection is None else self.wetted_convection

    @property
    def across_contacts(self) -> float:
        """The coefficient that applies where the ring touches metal."""
        default = 5000.0 if self.metal_conduction else self.convection
        return default if self.contact_conductance is None else self.contact_conductance


class Solver(Input):
    """Choices that an ordinary case leaves alone. `refinement` divides every element's size."""

    kinematics: Literal["axisymmetric", "plane-strain"] = "axisymmetric"
    refinement: Annotated[float, Unit("", "2", 0.5, 8)] = 1.0


class Case(Document):
    """A ring, its gland, and the steps that it goes through."""

    title: str = ""
    ring: Ring
    gland: Gland
    backup: BackupRing | None = None
    steps: tuple[Step, ...] = Field(default=(Install(),), max_length=MAX_STEPS)
    thermal: Thermal = Thermal()
    service: Service = Service()
    leak: Leak | None = None
    life: Life | None = None
    solver: Solver = Solver()

    @property
    def layout(self) -> Layout:
        """The section and walls that the drawing gives, at the middle of its tolerances."""
        layout = self.gland.layout(self.ring.section)
        return self.backup.placed(layout, self.backup_sides) if self.backup else layout

    @property
    def backup_sides(self) -> tuple[Side, ...]:
        """Where back-up rings lie, inside first: as stated, or else away from each pressure."""
        if self.backup is None:
            return ()
        if self.backup.side:
            return ("inside", "outside") if self.backup.side == "both" else (self.backup.side,)
        return tuple(sorted(map(opposite, self.pressures))) or ("outside",)

    @property
    def pressures(self) -> dict[Side, float]:
        """The greatest pressure, within its tolerance, on each side that any step pressurises."""
        side: Side = "inside"
        greatest: dict[Side, float] = {}
        for step in self.steps:
            side = step.side if isinstance(step, Pressurize) else side
            if isinstance(step, Pressurize | Pulse) and step.pressure:
                greatest[side] = max(greatest.get(side, 0.0), limits(step.pressure)[1])
        return greatest

    @property
    def step_names(self) -> tuple[str, ...]:
        """Each step's name: its own, or its kind, numbered from the second of that kind on."""
        seen: Counter[str] = Counter()
        names = []
        for step in self.steps:
            seen[step.kind] += step.name is None
            repeat = f"-{seen[step.kind]}" if seen[step.kind] > 1 else ""
            names.append(step.name or step.kind + repeat)
        return tuple(names)

    def refuse_unsolvable(self) -> None:
        """Raise `InputError` for a drawing that `check` can judge but no solve can represent."""
        layout = self.layout
        if layout.fill is not None and layout.fill >= 1:
            room = "the room beside its back-up rings" if self.backup else "the gland"
            raise InputError(
                f"gland: the ring fills {layout.fill:.0%} of {room}, and rubber does not "
                "compress; widen or deepen the groove"
            )
        if layout.squeeze > MAX_SQUEEZE:
            raise InputError(
                f"gland: the squeeze is {layout.squeeze:.0%}, over the limit of "
                f"{MAX_SQUEEZE:.0%}; check the ring's section and the gland's height"
            )
        seated = layout.frame.origin[0] + layout.frame.up[0] * layout.height / 2
        if layout.mouth is not None and not 0.9 < seated / layout.section.centroid[0] < 1.6:
            raise InputError(
                f"ring: its mean diameter of {2 * layout.section.centroid[0]:.4g} mm does not "
                f"suit a gland of {2 * seated:.4g} mm; check both"
            )
        for number, step in enumerate(self.steps, 1):
            if lack := step.lack(self.ring.material):
                raise InputError(f"steps[{number}]: {lack}")
            if (
                isinstance(step, SetTemperature)
                and self.backup
                and not self.backup.material.thermal
            ):
                raise InputError(f"steps[{number}]: {no_thermal_block('backup')}")

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if isinstance(self.ring, Cylinder) and not isinstance(self.gland, Plates):
            raise ValueError('gland: a cylinder stands between plates; write kind = "plates"')
        if isinstance(self.ring.material.hyperelastic, Yielding) and self.gland.kind != "plates":
            raise ValueError(
                "ring.material: the yielding law takes no set, so it would overstate how a seal "
                "springs back; use it for a back-up ring, and a rubber for the seal"
            )
        try:
            layout = self.gland.layout(self.ring.section)
        except InputError as error:
            raise ValueError(f"gland: {error}") from None
        try:
            if self.backup:
                self.backup.placed(layout, self.backup_sides)
        except InputError as error:
            raise ValueError(f"backup: {error}") from None
        return self

    @model_validator(mode="after")
    def _sensible_steps(self) -> Self:
        installs = [isinstance(step, Install) for step in self.steps]
        if not installs or not installs[0] or sum(installs) > 1:
            raise ValueError('steps: start with kind = "install", and have only one such step')
        taken: set[str] = set()
        for number, (step, name) in enumerate(zip(self.steps, self.step_names, strict=True), 1):
            names = {name, *step.state_names(name)}
            names = {state.lower() + hot for state in names for hot in ("", "-hot")}
            if names & taken:
                raise ValueError(f"steps[{number}]: the name '{name}' is taken; choose another")
            taken |= names
            if misfit := step.misfit(self.ring, self.gland):
                raise ValueError(f"steps[{number}]: {misfit}")
        if self.leak and not any(isinstance(s, Pressurize) and s.pressure for s in self.steps):
            raise ValueError('leak: nothing drives a leak; add a step with kind = "pressurize"')
        return self


def load_case(path: str | Path) -> Case:
    """Read a case from a TOML file; raise `InputError` if it is refused."""
    return Case.from_file(path)
