"""First iterates for an increment, from the states before it."""

from dataclasses import replace

from seal_fem.fem.equilibrium import Equilibrium, Iterate


def guided(now: Equilibrium, before: Equilibrium, after: Equilibrium) -> Iterate:
    """Return a state moved on as a like one once went from `before` to `after`."""
    handed = after.loads.pressure * (after.wet - now.wet.astype(float)) * after.node_areas
    fluid = (after.pressing > 0)[..., None] * handed[:, None] * after.proximity.normal
    return Iterate(
        now.unknowns + after.unknowns - before.unknowns,
        after.forces + fluid,
        mutual=after.mutual,
        backups=tuple(map(guided, now.backups, before.backups, after.backups)),
    )


def extrapolated(now: Equilibrium, before: Equilibrium, ahead: float) -> Iterate:
    """Return a state moved on by `ahead` times the way that it has come from `before`."""
    held, mutual = (now.pressing > 0) & (now.wet == before.wet), now.mutual
    if mutual is not None and before.mutual is not None:
        mutual = mutual + ahead * mutual.any(axis=1)[:, None] * (mutual - before.mutual)
    pairs = zip(now.backups, before.backups, strict=True)
    return Iterate(
        now.unknowns + ahead * (now.unknowns - before.unknowns),
        now.forces + ahead * held[..., None] * (now.forces - before.forces),
        mutual=mutual,
        backups=tuple(extrapolated(*pair, ahead) for pair in pairs),
    )


def inside_like(state: Equilibrium, other: Iterate) -> Equilibrium:
    """Return a state that keeps its surface's history, but has another's unknowns."""
    backups = tuple(map(inside_like, state.backups, other.backups))
    return replace(state, unknowns=other.unknowns, backups=backups)
