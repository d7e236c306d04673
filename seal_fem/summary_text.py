"""A summary in words and columns, for a terminal."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from seal_fem.display import METRIC, Display, without_noise, words
from seal_fem.leak_text import leak_lines

type Block = Mapping[str, Any]

# What every summary has; any other key is a block of findings.
FRAME = (
    *("schema", "status", "failure", "sealed", "extruded_at_MPa", "geometry", "states"),
    *("warnings", "estimates", "convergence", "timing", "versions"),
)
STATE_FIGURES = {
    "fluid_pressure_MPa": "fluid",
    "sealing_margin_MPa": "sealing margin",
    "peak_von_mises_MPa": "von Mises",
    "extrusion_mm": "extrusion",
    "max_temperature_degC": "temperature",
}
SEAL_ONLY = ("sealed", "side", "fluid_pressure_MPa", "sealing_margin_MPa")  # not of a back-up ring
SEALING_ONLY = (*SEAL_ONLY, "extrusion_mm")
WALL_FIGURES = {
    "normal_force_N": "force",
    "friction_force_N": "friction",
    "peak_pressure_MPa": "peak",
    "contact_width_mm": "width",
}


def verdict(summary: Block, display: Display = METRIC, *, specimen: bool = False) -> str:
    """Return the answer in one sentence; a `specimen` or a mount is not there to seal."""
    if summary["status"] != "converged":
        return f"FAILED: {summary['failure']}"
    if "extruded_at_MPa" in summary:
        pressure = display.text("extruded_at_MPa", summary["extruded_at_MPa"])
        return f"The ring EXTRUDES at {pressure}."
    if specimen:
        return "The solve converged."
    if summary["sealed"]:
        over = summary.get("leak", {}).get("verdict") == "fail"
        return "The ring holds, but LEAKS more than its limit." if over else "The ring seals."
    name = next(name for name, state in summary["states"].items() if not state["sealed"])
    return f"The ring DOES NOT SEAL in state '{name}'."


def ratios(summary: Block) -> str:
    """Return squeeze, stretch and fill."""
    shown = (f"{name} {100 * value:z.1f} %" for name, value in summary["geometry"].items())
    return ", ".join(shown).capitalize()


def summary_text(summary: Block, display: Display = METRIC, *, specimen: bool = False) -> str:
    """Return the verdict, the gland's ratios, a table of states and walls, and every block."""
    lines = [verdict(summary, display, specimen=specimen), ratios(summary), ""]
    for name, state in summary["states"].items():
        lines += [*_state_lines(name, state, display, SEALING_ONLY * specimen), ""]
    for name, block in blocks(summary).items():
        lines += block_lines(name, block, display)
    lines += [f"Estimated: {estimate}" for estimate in summary["estimates"]]
    return "\n".join(lines).rstrip()


def blocks(summary: Block) -> dict[str, Any]:
    """Return the parts of a summary that only some cases have."""
    return {name: block for name, block in summary.items() if name not in FRAME}


def block_lines(name: str, block: Any, display: Display) -> list[str]:
    """Return a block's finding in one line, followed by indented details."""
    if name in _WORDINGS:
        return _WORDINGS[name](block, display)
    if (each := name.removesuffix("_by_step")) in _WORDINGS:
        firsts = {step: _WORDINGS[each](block[step], display)[0] for step in block}
        rows = [f"  {step}: {first.partition(': ')[2]}" for step, first in firsts.items()]
        return [f"{heading(name)}:", *rows]
    if not isinstance(block, Mapping):
        return [f"{heading(name)}: {display.text(name, block)}"]
    rows = [f"  {words(key)}: {display.text(key, value)}" for key, value in flattened(block)]
    return [f"{heading(name)}:", *rows]


def heading(key: str) -> str:
    """Return a key as the start of a sentence."""
    return words(key)[:1].upper() + words(key)[1:]


def flattened(block: Block, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield every value in nested tables, by a key that starts with the tables' names."""
    for key, value in block.items():
        if isinstance(value, list) and value and isinstance(value[0], Mapping):
            value = {str(number): item for number, item in enumerate(value, 1)}
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}, ")
        else:
            yield prefix + key, value


def columns(rows: Sequence[Sequence[str]], indent: str = "") -> list[str]:
    """Align a table: the first column to the left, and the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        f"{indent}{name:<{first}}"
        + "".join(map(str.rjust, cells, (w + 2 for w in widths))).rstrip()
        for name, *cells in rows
    ]


def _state_lines(name: str, state: Block, display: Display, unsaid: Sequence[str]) -> list[str]:
    named = {key: said for key, said in STATE_FIGURES.items() if key not in unsaid}
    facts = [f"{said} {display.text(key, state[key])}" for key, said in named.items()]
    rows = [
        [wall, *(display.number(key, on[key]) for key in WALL_FIGURES)]
        for wall, on in state["walls"].items()
        if without_noise("_N", on["normal_force_N"])
    ]
    header = ["wall".ljust(13), *(display.label(key, said) for key, said in WALL_FIGURES.items())]
    table = columns([header, *rows], "  ") if rows else ["  The ring presses on no wall."]
    lines = [f"{name}: {', '.join(facts)}", *table]
    for side, backup in state.get("backups", {}).items():
        own = _state_lines(f"{side} back-up ring", backup, display, SEAL_ONLY)
        lines += [f"  {line}" for line in own]
    return lines


def _thermal_lines(heat: Block, display: Display) -> list[str]:
    wording = (
        "Heat: {max_temperature_degC} at most; {hysteresis_power_W} from hysteresis, "
        "{friction_power_W} from friction, {heat_out_W} out"
    )
    return [_filled(wording, heat, display)]


def _accuracy_lines(block: Block, display: Display) -> list[str]:
    met, count = "met" if block["met"] else "NOT MET", len(block["refinements"])
    lines = [f"Accuracy: {100 * block['tolerance']:g} % is {met}, over {count} meshes"]
    for path, figure in block["figures"].items():
        value = display.with_error(path, figure["value"], figure["error"])
        lines.append(f"  {spoken_path(path)}: {value}, {figure['status']}")
    return lines


def _filled(wording: str, block: Block, display: Display) -> str:
    return wording.format_map({key: display.text(key, value) for key, value in block.items()})


def _assembly_lines(block: Block, display: Display) -> list[str]:
    if block.get("pinched"):
        wording = (
            "Assembly: the ring is PINCHED, {peak_extrusion_mm} into the gap, at {peak_force_N}"
        )
        return [_filled(wording, block, display)]
    wording = (
        "Assembly: {peak_force_N} at most, after {travel_at_peak_mm}; then {sliding_force_N} to "
        "slide\n  work {work_mJ}, of which {stored_energy_mJ} is stored; the ring is dragged "
        "{peak_extrusion_mm} into the gap"
    )
    return _filled(wording, block, display).splitlines()


def _face_seal_lines(block: Block, display: Display) -> list[str]:
    wording = "Face seal: {closing_force_N} to close"
    if "leak_lift_mm" in block:
        wording += "; it leaks at a flange lift of {leak_lift_mm}"
    elif "leak_lift_at_least_mm" in block:
        wording += "; it holds to a flange lift of at least {leak_lift_at_least_mm}"
    if block.get("fluid_pressure_MPa"):
        wording += (
            "\n  in '{state}', the bolts carry {separating_force_N}: {seal_force_N} from the ring "
            + "and {backup_force_N} from its back-up, " * ("backup_force_N" in block)
            + "and {pressure_end_load_N} of pressure end load"
        )
    return _filled(wording, block, display).splitlines()


def _fatigue_lines(block: Block, display: Display) -> list[str]:
    life = "not assessed, since the card has no fatigue block"
    if "life_cycles" in block:
        life = "{life_cycles} cycles ({life_h})" if block["life_cycles"] else "no damage"
    wording = (
        f"Fatigue in '{{step}}': {life}\n"
        "  driving energy {energy_density_MPa} at the hot spot, r = {hot_spot_r_mm}, "
        "z = {hot_spot_z_mm}, {hot_spot_temperature_degC}"
    )
    if "stiffness_N_mm" in block:
        wording += "\n  {min_force_N} to {max_force_N} over {travel_mm}: {stiffness_N_mm}"
    return _filled(wording, block, display).splitlines()


def _ageing_lines(block: Block, display: Display) -> list[str]:
    wording = "Ageing for {age_h}: retention {retention}, compression set {compression_set}"
    return [_filled(wording, block, display)]


def outlasted(life: Block) -> float:
    """Return the hours that a criterion with no time of its own is known to outlast."""
    return float(life["searched_h"] if life["life_h"] is None else life["life_h"])


def criterion_time(criterion: Block, life: Block, display: Display) -> str:
    """Return when a criterion of the `life` block is met."""
    if criterion["life_h"] is None:
        return f"over {display.text('life_h', outlasted(life))}"
    return display.text("life_h", criterion["life_h"])


def _life_lines(life: Block, display: Display) -> list[str]:
    return [f"Life: {criterion_time(life, life, display)}"] + [
        f"  {criterion_time(criterion, life, display)} until {criterion['description']}"
        for criterion in life["criteria"].values()
    ]


def _limits_lines(steps: Block, display: Display) -> list[str]:
    lines = ["Limits:"]
    for name, block in steps.items():
        for kind, key in (("extrusion", "extrusion_limit_mm"), ("strain", "strain_limit")):
            if key in block:
                at = block[f"{kind}_limit_at_MPa"]
                found = "not reached" if at is None else f"REACHED at {display.text('_MPa', at)}"
                lines.append(f"  {name}: {kind} of {display.text(key, block[key])} is {found}")
    return lines


def spoken_path(path: str) -> str:
    """Return a figure's dotted path as words."""
    parts = (part for part in path.split(".") if part not in ("states", "walls"))
    return ", ".join(map(words, parts))


_WORDINGS: dict[str, Callable[[Block, Display], list[str]]] = {
    "thermal": _thermal_lines,
    "assembly": _assembly_lines,
    "face_seal": _face_seal_lines,
    "fatigue": _fatigue_lines,
    "ageing": _ageing_lines,
    "life": _life_lines,
    "limits": _limits_lines,
    "leak": lambda block, _: leak_lines(block),
    "accuracy": _accuracy_lines,
}
