"""Rubber on rubber: between two bodies, and within one."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from solver.support import SHEAR_MODULUS, case_of, counterface, o_ring, plates, rubber, solved

from seal_fem.fem.backups import BackedModel, BackupModel
from seal_fem.fem.contact import Pairs, respond
from seal_fem.fem.creasing import Creasing
from seal_fem.fem.elements import Revolution
from seal_fem.fem.facing import Facing, Track
from seal_fem.fem.meshing import SizeField, graded_mesh
from seal_fem.fem.model import Setting
from seal_fem.fem.snapshot import snapshot
from seal_fem.fem.stepper import Stepper
from seal_fem.fem.surface import Surface
from seal_fem.geometry.layout import Backup
from seal_fem.geometry.outline import Outline, Piece

MIDDLE = 14.25  # the radius of the middle of the plates


def pressed_together(upper, lower, face, sizes, travel, *, friction=0.0, materials=None):
    """Return the state of two bodies, 3.5 mm high in all, after plates have closed on them."""
    cases = [
        case_of(o_ring(material), plates(0.0, friction), solver={"kinematics": "plane-strain"})
        for material in materials or [rubber()] * 2
    ]
    seal, other = (Setting.of(case) for case in cases)
    drawn = Backup("outside", lower, face, 0.0, friction)
    seal = replace(seal, layout=replace(seal.layout, section=upper), first_sizes=sizes[0])
    layout = replace(other.layout, section=lower, backups=(drawn,))
    beside = BackupModel(replace(other, layout=layout, first_sizes=sizes[1]))
    model = BackedModel(seal, graded_mesh(upper, sizes[0]), (beside,))
    stepper = Stepper(model, model.at_rest(np.zeros((2, 2))))
    stepper.ramp(stepper.state.loads.moved(0, np.array([0.0, -travel])), first=0.3, largest=0.3)
    return snapshot(stepper.model, stepper.state)


def block(bottom, top):
    """Its side on the axis is a plane of symmetry."""
    return Outline.rounded([(0, bottom), (4, bottom), (4, top), (0, top)])


def fine_at(r, z, size, largest):
    return SizeField(np.array([[r, z]]), np.array([size]), largest, 0.3)


@pytest.mark.parametrize("upper_size, lower_size", [(0.2, 0.7), (0.7, 0.2), (0.31, 0.43)])
def test_an_even_pressure_passes_between_unlike_meshes(upper_size, lower_size):
    sizes = fine_at(1, 1.75, upper_size, 0.9), fine_at(3, 1.75, lower_size, 0.9)
    state = pressed_together(block(1.75, 3.5), block(0, 1.75), 2, sizes, 0.35)
    # Plane strain, for rubber that keeps its volume; this one is 0.2 % softer.
    exact = SHEAR_MODULUS * (0.9**-2 - 0.9**2)
    pressure = state.walls["outside_backup"].pressure
    assert np.median(pressure) == approx(exact, rel=3e-3)
    for body in (state, state.backups["outside"]):
        stress = body.fields["von_mises_MPa"]
        assert stress == approx(stress.mean(), rel=1e-4)


def half_disc(flat_at, bulge):
    ends = (MIDDLE + 1.75 * bulge, flat_at), (MIDDLE - 1.75 * bulge, flat_at)
    return Outline((Piece(*ends, np.pi), Piece(*ends[::-1], 0.0)))


@pytest.mark.parametrize("stiffer", [1, 4])
def test_two_cylinders_meet_as_hertz_says(stiffer):
    lower = rubber("neo-hooke")
    lower["hyperelastic"]["c10"] = f"{0.9 * stiffer} MPa"
    sizes = fine_at(MIDDLE, 1.75, 0.008, 0.5), fine_at(MIDDLE + 0.03, 1.75, 0.013, 0.5)
    state = pressed_together(
        half_disc(3.5, -1),
        half_disc(0.0, 1),
        0,
        sizes,
        0.03,
        friction=0.05,
        materials=[rubber(), lower],
    )
    contact = state.figures["walls"]["outside_backup"]
    load = contact["normal_force_N"] / (2 * np.pi * MIDDLE)
    modulus = 4 * SHEAR_MODULUS / (1 + 1 / stiffer)
    half_width = np.sqrt(4 * load * 1.75 / 2 / (np.pi * modulus))
    assert contact["contact_width_mm"] == approx(2 * half_width, rel=0.02)
    assert contact["peak_pressure_MPa"] == approx(2 * load / (np.pi * half_width), rel=0.02)
    assert contact["normal_force_N"] == approx(
        state.figures["walls"]["counterface"]["normal_force_N"], rel=2e-3
    )


def slotted(points):
    return {"kind": "outline", "material": rubber(), "outline": {"unit": "mm", "points": points}}


def test_a_slot_closes_on_itself_as_its_half_does_on_a_plate():
    """With no friction, the plane of symmetry might as well be metal."""
    root = {"at": [22, 1.7], "sweep": "-180 deg"}
    whole = [[20, 0], [25, 0], [25, 1.7], root, [22, 2.3], [25, 2.3], [25, 4], [20, 4]]
    half = [[20, 0], {"at": [21.7, 0], "sweep": "-90 deg"}, [22, 0.3], [25, 0.3], [25, 2], [20, 2]]
    closed, mirrored = (solved(slotted(points), plates(0.25)) for points in (whole, half))
    force = counterface(mirrored)["normal_force_N"]
    assert counterface(closed)["normal_force_N"] == approx(force, rel=0.02)
    # The ligament alone, as it would be if the lips passed through each other, carries far less.
    ligament = solved(slotted([[20, 0], [22.5, 0], [22.5, 4], [20, 4]]), plates(0.25))
    assert counterface(ligament)["normal_force_N"] < 0.85 * force


def slopes(function, at):
    steps = 1e-6 * np.eye(at.size).reshape(-1, *at.shape)
    return np.stack([(function(at + s) - function(at - s)).ravel() / 2e-6 for s in steps], axis=1)


def summed(count, nodes, blocks):
    matrix, dofs = np.zeros((2 * count, 2 * count)), 2 * nodes[..., None] + np.arange(2)
    np.add.at(matrix, (dofs[:, :, :, None, None], dofs[:, None, None]), blocks)
    return matrix


def test_the_tangent_of_a_node_that_slides_on_a_curved_face():
    """The node's force turns with the face and moves along it; its size is an unknown."""
    angles = np.linspace(0.1, -0.1, 25) + np.pi / 2
    on_face = 5 * np.exp(1j * angles[::-1])
    own = 5 * np.exp(1j * angles[8:13:2] + 0.003j)
    positions = np.append(own, on_face)[:, None].view(float)
    face = 3 + np.arange(0, 23, 2)[:, None] + np.arange(3)
    surface = Surface(np.vstack([[0, 1, 2], face]), Revolution(False, 1.0))
    facing = Facing([Track(0, face, np.ones((3, 24), bool))], surface, positions)

    def forces_at(points):
        touch, forces = facing.touch(points), np.zeros_like(points)
        forces[1] = touch.proximity.normal[0, 1] + 0.3 * touch.tangent[1]
        return touch, forces

    def residual(points):
        touch, forces = forces_at(points)
        return -forces - touch.reactions(forces)

    touch, forces = forces_at(positions)
    near, one = touch.proximity, np.ones(1)
    law = respond(
        Pairs(
            force=forces[1:2],
            gap=0 * one,
            normal=near.normal[0, 1:2],
            bend=near.bend[0, 1:2],
            slide=-touch.tangent[1:2],
            stiffness=one,
            friction=0.3 * one,
            bonded=one < 0,
            fluid_force=0 * one,
            drying_force=np.inf * one,
        )
    )
    of_turning = law.stiffness - law.push[:, :, None] * near.normal[0, 1:2, None]
    tangent = summed(28, *touch.links(np.array([1]), forces[1:2], of_turning, law.turning))
    differences = slopes(residual, positions)
    assert tangent == approx(differences, abs=0.01 * np.abs(differences).max())


def test_a_crease_is_resisted_with_its_exact_tangent_and_no_net_force():
    round_ = np.exp(2j * np.pi * np.arange(24) / 24)[:, None].view(float)
    creasing = Creasing(round_, np.empty(0, int), np.linspace(1, 2, 24))
    assert creasing.resist(round_ * (1.6, 0.8)) is None
    dented = round_.copy()
    dented[5] = 0.7 * round_[5] + 0.15 * round_[6]

    def forces(points):
        crease, total = creasing.resist(points), np.zeros_like(points)
        np.add.at(total, crease.nodes, crease.forces)
        return total

    crease = creasing.resist(dented)
    assert summed(24, crease.nodes, crease.blocks) == approx(slopes(forces, dented), abs=1e-5)
    assert forces(dented).sum(axis=0) == approx(0, abs=1e-9)
    assert (forces(dented) * dented[:, ::-1] * (1, -1)).sum() == approx(0, abs=1e-9)
