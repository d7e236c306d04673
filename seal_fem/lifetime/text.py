"""A life in words and columns, for a terminal."""

from collections.abc import Mapping
from typing import Any

from seal_fem.units import YEAR_HOURS


def _time(hours: float | None, searched: float) -> str:
    if hours is None:
        return f"over {_time(searched, searched)}"
    years = f" ({hours / YEAR_HOURS:.3g} years)" if hours > YEAR_HOURS / 2 else ""
    return f"{float(f'{hours:.4g}'):,.10g} h{years}"


def life_verdict(life: Mapping[str, Any]) -> str:
    """Return the answer of a summary's `life` block in one sentence."""
    hours, searched, required = life["life_h"], life["searched_h"], life["required_h"]
    if hours is None:
        return f"No criterion is met within {_time(searched, searched)}."
    cause = life["criteria"][life["governing"]]["description"]
    if hours == 0:
        return f"The seal has NO LIFE: from the start, {cause}."
    against = "covers" if hours >= required else "is SHORT of"
    return (
        f"The seal lasts {_time(hours, searched)}, until {cause}. "
        f"That {against} the {_time(required, searched)} of step '{life['step']}'."
    )


def life_text(summary: Mapping[str, Any]) -> str:
    """Return the verdict, the time to each criterion, the regression and the reliability."""
    life = summary["life"]
    searched = life["searched_h"]
    lines = [life_verdict(life), ""]
    for name, criterion in life["criteria"].items():
        time = _time(criterion["life_h"], criterion["searched_h"])
        lines.append(f"  {name:<23}{time:<32}{criterion['description']}")
    lines.append("")
    if law := life.get("regression"):
        lines.append(
            f"Peak without fluid: about {law['a_MPa']:.4g} - {law['b_MPa']:.4g} ln t, in MPa and "
            f"hours (correlation {law['correlation']:.3f})"
        )
    if "b10_h" in (sample := life.get("reliability", {})):
        low, high = sample["b10_bounds_h"]
        lines.append(
            f"B10 life of {sample['solved']} rings: {_time(sample['b10_h'], searched)}, with 95 % "
            f"bounds of {_time(low or 0.0, searched)} and {_time(high, searched)}"
        )
        if sample["at_required"] is not None:
            lines.append(f"{sample['at_required']:.0%} of them last the time of the step")
    lines += [f"Estimated: {estimate}" for estimate in summary["estimates"]]
    return "\n".join(lines).rstrip()
