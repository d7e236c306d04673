"""The page of one solved case."""

from collections.abc import Iterator, Mapping

import numpy as np

from seal_fem.display import Display, without_noise, words
from seal_fem.drawing.picture import Picture
from seal_fem.report.case_sections import (
    assumptions_section,
    drawing_section,
    rules_section,
    with_rules,
)
from seal_fem.report.page import Gallery, Page, Part, Section, Table, Tone
from seal_fem.report.tables import block_parts, records_table
from seal_fem.result import Result
from seal_fem.state import State
from seal_fem.summary_text import (
    SEAL_ONLY,
    SEALING_ONLY,
    Block,
    block_lines,
    blocks,
    heading,
    ratios,
    spoken_path,
    verdict,
)
from seal_fem.units import Range
from seal_fem.views import CONTACT_PRESSURE, STRESS, history_pictures, leading_state, state_pictures

MOST_DRAWN = 12  # states; the result folder has the pictures of all
_LEAK_TONES: dict[str, Tone] = {"pass": "pass", "uncertain": "review", "fail": "fail"}


def result_page(name: str, result: Result, display: Display) -> Page:
    """Return the verdict, the drawing, the figures and pictures, and what they rest on."""
    case, summary = result.case, result.summary
    rules, judged = rules_section(case, display)
    sections, curves = [drawing_section(case, display), rules], result.curves
    said = verdict(summary, display, specimen=result.is_specimen)
    findings = [*_sealing(result, display), *judged, *block_findings(summary, display)]
    if "life" in summary:
        from seal_fem.report.life_section import life_findings, life_section

        said, criteria = life_findings(summary["life"], display)
        aged = [name for name in curves if name in ("life", "life-reliability", "life-scatter")]
        sections.append(life_section(result, aged, display))
        findings, curves = criteria + findings, {n: curves[n] for n in curves if n not in aged}
    if any(isinstance(size, Range) for _, size in (*case.ring, *case.gland, *(case.backup or ()))):
        findings.append(
            ("note", "Solved at the middle of the tolerances; --corners solves the ends")
        )
    if result.states:
        histories = history_pictures(curves, display)
        sections += [
            Section("Figures", [ratios(summary) + ".", *state_tables(result, display)]),
            *_state_sections(result.states, display),
            Section("Curves", [Gallery(histories)] if histories else []),
            *(
                Section(heading(key), block_parts(block, display, key))
                for key, block in blocks(summary).items()
                if key not in ("accuracy", "life")
            ),
            convergence_section(result, display),
        ]
    sections.append(assumptions_section(case, summary["estimates"], display))
    title, said = case.title or name, with_rules(said, judged)
    return Page(title, said, findings, result.warnings, sections, provenance(summary))


def provenance(summary: Block) -> str:
    """Return the versions that solved a case, and how long that took."""
    versions = ", ".join(f"{name} {version}" for name, version in summary["versions"].items())
    return f"Solved in {summary['timing']['solve_cpu_s']:.2g} s of CPU with {versions}."


def _sealing(result: Result, display: Display) -> Iterator[tuple[Tone, str]]:
    states = result.summary["states"]
    if result.summary["status"] != "converged":
        yield (
            "fail",
            f"The solve stopped; the states before that are: {', '.join(states) or 'none'}",
        )
    elif not result.sealed:
        name = next((name for name in states if not states[name]["sealed"]), list(states)[-1])
        fluid = display.text("fluid_MPa", states[name]["fluid_pressure_MPa"])
        yield "fail", f"Sealing is lost in '{name}', under {fluid} of fluid"
    elif not result.is_specimen:
        name = min(states, key=lambda name: states[name]["sealing_margin_MPa"])
        margin = display.text("margin_MPa", states[name]["sealing_margin_MPa"])
        yield "pass", f"Peak contact pressure exceeds the fluid's by {margin} or more ('{name}')"


def block_findings(summary: Block, display: Display) -> Iterator[tuple[Tone, str]]:
    """Yield the first line of each block that has something to say in one."""
    for name, block in blocks(summary).items():
        first, *details = block_lines(name, block, display)
        if name == "leak" and "verdict" in block:
            yield _LEAK_TONES[block["verdict"]], f"{first}; {details[0].strip()}"
        elif name == "accuracy":
            yield "pass" if block["met"] else "review", first
        elif name == "limits":
            reached = any(
                v is not None for b in block.values() for k, v in b.items() if "_at_" in k
            )
            yield "fail" if reached else "pass", "; ".join(line.strip() for line in details)
        elif name != "life" and not first.endswith(":"):
            yield "note", first


def state_tables(result: Result, display: Display) -> list[Part]:
    """Return every figure of each state, and the load on each wall that it touches."""
    states = result.summary["states"]
    return [
        *_tables_of("state", states, SEALING_ONLY * result.is_specimen, display),
        *_tables_of("state, back-up ring", _backups(states), SEAL_ONLY, display),
    ]


def _backups(states: Block) -> dict[str, Block]:
    return {
        f"{name}, {side}": figures
        for name, state in states.items()
        for side, figures in state.get("backups", {}).items()
    }


def _tables_of(first: str, states: Block, unsaid: tuple[str, ...], display: Display) -> list[Part]:
    unsaid += ("walls", "convergence", "backups")
    own = {
        name: {key: value for key, value in state.items() if key not in unsaid}
        for name, state in states.items()
    }
    touched = {
        f"{name}: {words(wall)}": figures
        for name, state in states.items()
        for wall, figures in state["walls"].items()
        if without_noise("_N", figures["normal_force_N"])
    }
    tables = ((first, own), (f"{first} and wall", touched))
    return [records_table(header, records, display) for header, records in tables if records]


def _drawn(states: Mapping[str, State]) -> list[str]:
    names = list(states)
    chosen = {names[0], leading_state(states), *names[-MOST_DRAWN + 2 :]}
    return [name for name in names if name in chosen or len(names) <= MOST_DRAWN]


def _state_sections(states: Mapping[str, State], display: Display) -> list[Section]:
    names = _drawn(states)
    drawn = [state_pictures(name, states[name], display) for name in names]
    contacts = [each.pop(CONTACT_PRESSURE) for each in drawn if CONTACT_PRESSURE in each]
    lead = "The deformed section, to scale. Blue marks the surface that the fluid reaches."
    if len(drawn) < len(states):
        lead += " The result folder has the pictures of the other states."
    fields: list[Picture] = []
    for number, (name, pictures) in enumerate(zip(names, drawn, strict=True)):
        own, before = states[name].fields, states[names[number - 1]].fields if number else {}
        # Both ends of a cycle carry its temperature and its life.
        repeated = {k for k in own if k != STRESS and np.array_equal(own[k], before.get(k, []))}
        fields += [picture for key, picture in pictures.items() if key not in repeated]
    return [
        Section("Fields", [lead, Gallery(fields)]),
        Section("Contact pressure", [Gallery(contacts)] if contacts else []),
    ]


def convergence_section(result: Result, display: Display) -> Section:
    """Return the error bars, if there are any, and the checks that every state has passed."""
    summary = result.summary
    parts: list[Part] = []
    if accuracy := summary.get("accuracy"):
        meshes = ", ".join(f"{refinement:g}" for refinement in accuracy["refinements"])
        rows = [
            (
                spoken_path(path),
                display.with_error(path, figure["value"], figure["error"]),
                f"{100 * figure['relative_error']:.2f} %",
                figure["status"],
            )
            for path, figure in accuracy["figures"].items()
        ]
        parts += [
            f"The case was solved at refinements of {meshes}; this page shows the finest.",
            Table(("figure", "value and error", "relative error", "status"), rows),
        ]
    else:
        parts.append(
            "The case was solved once, so its figures have no error bar. For one, run it with "
            "--accuracy 1%."
        )
    checks = {name: state["convergence"] for name, state in summary["states"].items()}
    for name, figures in _backups(summary["states"]).items():
        checks[f"{name} back-up ring"] = figures["convergence"]
    parts += [
        "A state is kept only if it has converged with no stabilisation left, balances its forces, "
        "has no inverted element (a volume ratio above zero) and does not cut into a wall.",
        records_table("state", checks, display),
    ]
    effort = dict(summary["convergence"])
    if heat := summary.get("thermal"):
        effort["heat_made_W"] = heat["hysteresis_power_W"] + heat["friction_power_W"]
        effort["heat_out_W"] = heat["heat_out_W"]
    mesh = result.plot("mesh", units=display.system)
    return Section("Convergence", [*parts, *block_parts(effort, display), Gallery([mesh], True)])
