"""The variational forms, in UFL. Every number in them is a coefficient, so each compiles once."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import basix.ufl
import ufl

from seal_fem.fem.elements import QUADRATURE_DEGREE, quadrature
from seal_fem.materials.hyperelastic import HyperelasticLaw, Yielding

DIMENSIONS = {"triangle": 2, "hexahedron": 3}


@cache
def lagrange(cell: str, degree: int, components: int | None = None) -> Any:
    """Return a Lagrange element; of degree zero, a constant in each cell."""
    shape = None if components is None else (components,)
    return basix.ufl.element("Lagrange" if degree else "DG", cell, degree, shape=shape)


@dataclass(frozen=True)
class _Distortion:
    """The isochoric invariants of a 3 x 3 gradient, or of a 2 x 2 one with a hoop stretch.

    `area` is the determinant of the gradient, known more exactly than the gradient gives it.
    If `tight`, the difference of the two is kept out of I1, which then cannot fall below 3: a
    plastic yields at a strain as small as that difference.
    """

    gradient: Any
    area: Any
    hoop: Any
    tight: bool = False

    @property
    def volume(self) -> Any:
        return self.area * self.hoop

    def _isochoric(self, power: Any) -> Any:
        return ufl.exp(-power / 3 * ufl.ln(self.volume))

    @property
    def i1(self) -> Any:
        hoop_part = self.hoop**2 if self.gradient.ufl_shape == (2, 2) else 0
        if self.tight:
            hoop_part += 2 * (self.area - ufl.det(self.gradient))
        return self._isochoric(2) * (ufl.inner(self.gradient, self.gradient) + hoop_part)

    @property
    def i2(self) -> Any:
        f = self.gradient
        if f.ufl_shape == (2, 2):
            return self._isochoric(2) ** 2 * (self.area**2 + self.hoop**2 * ufl.inner(f, f))
        return self._isochoric(2) ** 2 * ufl.inner(ufl.cofac(f), ufl.cofac(f))

    def power_sum(self, exponent: Any) -> Any:
        """Sum the powers without the eigenvalues, whose slopes are infinite where they meet.

        In the plane, λ1^α + λ2^α = 2 (λ1 λ2)^(α/2) cosh(α/2 acosh z) with z = I/(2 λ1 λ2), which
        has a power series at z = 1.
        """
        if self.gradient.ufl_shape != (2, 2):
            raise NotImplementedError("Ogden's law is for sections, not for solids in 3-D")
        area, half = self.area, exponent / 2
        excess = ufl.inner(self.gradient, self.gradient) / (2 * area) - 1
        near, square = excess < 1e-4, half**2
        z = 1 + ufl.conditional(near, 1.0, excess)
        series = 1 + square * excess * (
            1 + (square - 1) * excess / 6 * (1 + (square - 4) * excess / 15)
        )
        exact = ufl.cosh(half * ufl.ln(z + ufl.sqrt(z**2 - 1)))
        in_plane = 2 * ufl.exp(half * ufl.ln(area)) * ufl.conditional(near, series, exact)
        return self._isochoric(exponent) * (in_plane + ufl.exp(exponent * ufl.ln(self.hoop)))


def _girth(mesh: Any, revolution: Any) -> Any:
    """Return the ring's length; `revolution` is (1, 0), or (0, a fixed girth)."""
    return revolution[0] * 2 * ufl.pi * ufl.SpatialCoordinate(mesh)[0] + revolution[1]


def solid_forms(
    cell: str, law: type[HyperelasticLaw], constant_count: int, held_count: int
) -> list[Any]:
    """Return the first and second derivatives of the mixed energy, each with its Gauss points.

    The energy is per volume of the unit cell. Its variables are the displacement's gradient in
    that cell, row by row, then the radial displacement and the pressure.

    With J the volume ratio over `growth`, the energy per undeformed volume is

        Σ weight W(F F_held⁻¹) + growth (k/2 ln²J - p (J - 1) - p²/(2 (K - k)))

    The first network is free in the undeformed shape, each further one in a held shape. The
    pointwise modulus k keeps elements from collapsing where the pressure cannot see it.

    The coefficients are the displacement, the pressure, the material (constants, K, k, growth,
    weights), the zone (each node's place in the free body and its volume ratio in the mesh's
    shape), the displacement of each held shape and, in the tangent only, the one before. A step
    keeps the volume only to first order, and k would turn the rest into a pressure that buckles the
    tangent. So the tangent takes k's pressure from the volume that the step meant to reach, as a
    mixed method would. At convergence the two are the same.
    """
    dimension = DIMENSIONS[cell]
    mesh = ufl.Mesh(lagrange(cell, 2, dimension))

    def coefficient(element: Any) -> Any:
        return ufl.Coefficient(ufl.FunctionSpace(mesh, element))

    displacement, pressures = (
        coefficient(lagrange(cell, 2, dimension)),
        coefficient(lagrange(cell, 1)),
    )
    material = coefficient(lagrange(cell, 1, constant_count + 4 + held_count))
    zone = coefficient(lagrange(cell, 2, dimension + 1))
    *shapes, before = (coefficient(lagrange(cell, 2, dimension)) for _ in range(held_count + 1))
    revolution, axes = ufl.Constant(mesh, shape=(2,)), range(dimension)
    free, zoned_volume = ufl.as_vector([zone[axis] for axis in axes]), zone[dimension]

    def local(field: Any) -> Any:
        return ufl.grad(field) * ufl.Jacobian(mesh)

    def hoop(radial_move: Any) -> Any:
        return 1 + revolution[0] / free[0] * radial_move if dimension == 2 else 1

    per_area = zoned_volume / hoop(ufl.SpatialCoordinate(mesh)[0] - free[0])
    per_area /= ufl.JacobianDeterminant(mesh)
    to_free = ufl.cofac(local(free)).T * per_area

    tight = dimension == 2 and issubclass(law, Yielding)

    def deformation(slopes: Any, radial_move: Any) -> _Distortion:
        return _Distortion(slopes * to_free, ufl.det(slopes) * per_area, hoop(radial_move), tight)

    def shaped(field: Any) -> _Distortion:
        return deformation(local(free) + local(field), field[0])

    entries = [local(displacement)[i, j] for i in axes for j in axes]
    variables = [ufl.variable(entry) for entry in (*entries, displacement[0], pressures)]
    radial_move, pressure = variables[-2:]
    slopes = local(free) + ufl.as_matrix([variables[i * dimension :][:dimension] for i in axes])
    columns = [material[index] for index in range(material.ufl_shape[0])]
    constants, (bulk, pointwise, growth, *weights) = (
        columns[:constant_count],
        columns[constant_count:],
    )
    now = deformation(slopes, radial_move)
    networks = [now] + [
        _Distortion(
            slopes * ufl.inv(local(free) + local(shape)),
            now.area / shaped(shape).area,
            now.hoop / hoop(shape[0]),
        )
        for shape in shapes
    ]
    energy = sum(w * law.energy(n, constants) for w, n in zip(weights, networks, strict=True))
    energy += growth * (
        pointwise / 2 * (ufl.ln(now.volume) - ufl.ln(growth)) ** 2
        - pressure * (now.volume / growth - 1)
        - pressure**2 / (2 * (bulk - pointwise))
    )
    volume = abs(ufl.JacobianDeterminant(mesh)) * _girth(mesh, revolution) / zoned_volume
    stress = [volume * ufl.diff(energy, variable) for variable in variables]

    reached, left = shaped(displacement), shaped(before)
    meant = ufl.ln(left.volume) + (reached.hoop - left.hoop) / left.hoop
    meant += ufl.tr((local(displacement) - local(before)) * ufl.inv(local(free) + local(before)))
    energy += growth * pointwise * (meant - ufl.ln(reached.volume)) * ufl.ln(now.volume)
    first = [ufl.diff(energy, variable) for variable in variables]
    count = range(len(variables))
    # Each pair in one order, so that the symmetric half is computed once.
    moduli = [
        [volume * ufl.diff(first[min(i, j)], variables[max(i, j)]) for j in count] for i in count
    ]
    return [(ufl.as_tensor(values), quadrature(cell)[0]) for values in (stress, moduli)]


def conduction_forms() -> list[Any]:
    """Return k ∇T·∇v + c T v on quadratic triangles; the coefficient is (k, c) in each cell."""
    mesh = ufl.Mesh(lagrange("triangle", 2, 2))
    space = ufl.FunctionSpace(mesh, lagrange("triangle", 2))
    material = ufl.Coefficient(ufl.FunctionSpace(mesh, lagrange("triangle", 0, 2)))
    trial, test = ufl.TrialFunction(space), ufl.TestFunction(space)
    girth = _girth(mesh, ufl.Constant(mesh, shape=(2,)))
    dx = ufl.dx(mesh, metadata={"quadrature_degree": QUADRATURE_DEGREE})
    flow = material[0] * ufl.inner(ufl.grad(trial), ufl.grad(test))
    return [(flow + material[1] * trial * test) * girth * dx]
