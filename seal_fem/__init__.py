"""Finite-element analysis of rubber seals, from the drawing to the answer."""

from importlib import import_module
from typing import Any

# Imported on first use, so that `seal-fem --help` and `check` load neither NumPy nor DOLFINx.
_EXPORTS = {
    "case": ("Case", "Thermal", "Solver", "load_case"),
    "corner_runs": ("solve_corners",),
    "design": ("check", "propose"),
    "errors": ("InputError", "SolveError"),
    "ageing.assessment": ("fit_ageing",),
    "fatigue": ("fit_fatigue",),
    "fitting.dma": ("fit_dma",),
    "fitting.hyperelastic": ("fit_hyperelastic",),
    "geometry.backups": ("BackupRing",),
    "geometry.glands": ("Plates", "FaceGland", "RodGland", "PistonGland"),
    "geometry.rings": (
        "ORing",
        "RectangularRing",
        "Cylinder",
        "XRing",
        "DRing",
        "UCup",
        "OutlineRing",
    ),
    "geometry.service": ("Service",),
    "leak_input": ("Leak",),
    "lifetime": ("life",),
    "materials.card": ("Card", "load_card"),
    "report": ("write_report",),
    "result": ("Result", "load_result"),
    "simulation": ("solve",),
    "steps": (
        *("Install", "Pressurize", "Reciprocate", "Oscillate"),
        *("SetTemperature", "Swell", "Lift", "Pulse", "Age"),
    ),
    "steps.ageing": ("Life",),
    "study": ("Study",),
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'seal_fem' has no attribute '{name}'")
    return getattr(import_module(f"seal_fem.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
