"""Turning a converged equilibrium into a portable state with its figures."""

from dataclasses import replace
from typing import Any

import numpy as np

from seal_fem.errors import SolveError
from seal_fem.fem.backups import BackedModel
from seal_fem.fem.equilibrium import Equilibrium
from seal_fem.fem.model import RingModel
from seal_fem.fem.sizing import MAX_CUT
from seal_fem.fem.stresses import Stresses, von_mises
from seal_fem.fem.surface import overlapped
from seal_fem.fem.tractions import Tractions, drawn_wall, on_backups, part_forces, surface_forces
from seal_fem.state import CONTACT, FLUID, VENTED, State

MAX_IMBALANCE = 1e-3  # of the forces on the ring


def _soundness(model: RingModel, state: Equilibrium) -> dict[str, float]:
    """Measure what makes a converged state trustworthy; raise `SolveError` if it is not."""
    setting = model.setting
    forces = surface_forces(state)
    # Along the radius, the ring's hoop stress carries the rest.
    net = forces.sum(axis=0)[1 if setting.revolution.axisymmetric else 0 :]
    least_force = 1e-3 * setting.card.hyperelastic.shear_modulus * state.node_areas.sum()
    measures = {
        "force_imbalance": float(np.abs(net).max() / max(np.abs(forces).sum() / 2, least_force)),
        "least_volume_ratio": float(model.volume_ratios(state).min()),
        "wall_cut_mm": float(setting.inspector.cuts(model.mesh, state).max()),
    }
    if state.held:
        raise SolveError("part of the surface has not come to rest")
    if measures["force_imbalance"] > MAX_IMBALANCE:
        raise SolveError(f"the forces are {measures['force_imbalance']:.1%} out of balance")
    if measures["least_volume_ratio"] <= 0:
        raise SolveError("an element is inverted")
    if measures["wall_cut_mm"] > MAX_CUT * setting.layout.thickness:
        raise SolveError(f"the ring cuts {measures['wall_cut_mm']:.2g} mm into a wall")
    if overlapped(state.positions).any():
        raise SolveError("the surface has passed through itself")
    return measures


def snapshot(model: RingModel, state: Equilibrium) -> State:
    """Return the fields and figures of a state, after checking that it is sound."""
    layout, mesh, loads = model.setting.layout, model.mesh, state.loads
    soundness = _soundness(model, state)
    displacement = model.displacement(state)
    stresses = Stresses.of(model.gauss, displacement, model.rubber(loads))
    sampled = np.dstack([stresses.deviator, stresses.stretch, stresses.energy])
    nodal = model.gauss.recovered(sampled)
    fields = {
        "von_mises_MPa": von_mises(nodal[:, :4]),
        "pressure_MPa": model.hydrostatic_pressure(state),
        "stretch": np.maximum(nodal[:, 4], 1.0),
        "energy_density_MPa": np.maximum(nodal[:, 5], 0.0),
        "temperature_degC": loads.fields["temperature"],
    }
    tractions, crease = Tractions(model, state), model.creasing.resist(state.positions)
    on_edge = np.trace(state.proximity.bend, axis1=2, axis2=3) > 0
    walls = {wall.name: number for number, wall in enumerate(layout.walls)}
    figures: dict[str, Any] = {
        "sealed": state.sealed,
        "fluid_pressure_MPa": float(loads.pressure),
        "side": loads.side,
        "sealing_margin_MPa": float(tractions.pressure.max(axis=1).min() - loads.pressure),
        "peak_von_mises_MPa": float(fields["von_mises_MPa"].max()),
        "peak_stretch": float(fields["stretch"].max()),
        "extrusion_mm": model.extrusion(state),
        "axial_reaction_N": float(abs(part_forces(state)[:, 1].sum())),
        "max_temperature_degC": float(fields["temperature_degC"].max()),
        "walls": {name: tractions.figures(number) for name, number in walls.items()},
        "convergence": {
            "unknowns": len(state.unknowns),
            "counterface_contact_elements": int(tractions.touching[0].sum() // 2),
            "edge_contact_elements": int((tractions.touching & on_edge).sum() // 2),
            "creased_nodes": len(crease.nodes) if crease else 0,
            **soundness,
        },
    }
    touching = tractions.touching.any(axis=0)
    if state.mutual is not None:
        touching |= state.mutual.any(axis=1)
    wet = np.where(state.wet & (loads.pressure > 0), FLUID, VENTED)
    own = State(
        figures=figures,
        points=mesh.points,
        cells=mesh.cells,
        displacement=displacement,
        fields=fields,
        boundary=mesh.boundary,
        exposure=np.where(touching, CONTACT, wet),
        walls={
            name: tractions.profile(number, drawn_wall(layout, state, number))
            for name, number in walls.items()
        },
    )
    return _with_backups(own, model, state) if isinstance(model, BackedModel) else own


def _with_backups(seal: State, model: BackedModel, state: Equilibrium) -> State:
    """Add each back-up ring's own state, and its face as one of the seal's walls."""
    tractions = Tractions(model, on_backups(state))
    backups: dict[str, State] = {}
    figures, walls = dict(seal.figures["walls"]), dict(seal.walls)
    pairs = zip(model.backups, state.backups, strict=True)
    for number, (backup, own) in enumerate(pairs, len(seal.walls)):
        side = backup.drawing.side
        try:
            backups[side] = snapshot(backup, own)
        except SolveError as error:
            raise SolveError(f"in the {side} back-up ring, {error}") from None
        for of_a_seal in ("sealed", "sealing_margin_MPa", "axial_reaction_N"):
            del backups[side].figures[of_a_seal]
        face = backup.face(own)
        nodes = np.append(face[:, :2], face[-1, 2])
        opening = own.proximity.gap[:, nodes[[0, -1]]].min(axis=0).max()
        backups[side].figures["opening_mm"] = round(max(float(opening), 0.0), 4)
        figures[f"{side}_backup"] = tractions.figures(number)
        walls[f"{side}_backup"] = tractions.profile(number, own.positions[nodes])
    added = {"walls": figures, "backups": {side: own.figures for side, own in backups.items()}}
    return replace(seal, figures=seal.figures | added, walls=walls, backups=backups)
