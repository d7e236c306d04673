"""A study: a base case, the fields to vary, and the design that combines their values."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field, PrivateAttr, ValidationInfo, field_validator, model_validator

from seal_fem.case import Case, load_case
from seal_fem.errors import InputError, naming
from seal_fem.inputs import Document, folder_of, named_file
from seal_fem.study import designs, runner
from seal_fem.study.case_table import read_cases
from seal_fem.study.designs import Changes, Design
from seal_fem.study.factors import MAX_CASES, TOLERANCE, Factor, Spread, plain, read_factor
from seal_fem.study.fields import (
    Variants,
    as_machined,
    find_field,
    refuse_conflicts,
    toleranced_fields,
)
from seal_fem.study.results import StudyResult
from seal_fem.study.search import Search, population
from seal_fem.study.slurm import Slurm
from seal_fem.study.store import SOLVE, Evaluator
from seal_fem.units import Duration

MAX_FACTORS = 40
DEFAULT_SAMPLES = 64
DEFAULT_SEARCH_ROUNDS = 10
# A table with one of these keys is a value: a range, a distribution or a card.
_VALUE_KEYS = {*Spread.model_fields, "base", "schema"}


def _by_path(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Undo the nesting that TOML makes of a dotted key without quotes."""
    for key, value in table.items():
        if isinstance(value, Mapping) and value and not value.keys() & _VALUE_KEYS:
            yield from _by_path(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


class Study(Document):
    """Many cases from one.

    Attributes:
        title: For plots and pages.
        case: The base case, or the path of its file.
        vary: By dotted path, a list of values, a range, a distribution or "tolerance". A sample
            with nothing to vary takes every tolerance of the drawing.
        cases: Changes to the base, one table a case, or the path of a CSV or Excel file of them.
            Each is run over the grid of `vary`.
        design: How the values are combined; a grid, unless there is a `search`.
        samples: The size of a sample, or the most cases that a search may run.
        seed: Of the sample or the search.
        search: The goal and requirements of a search.
        outputs: The figures to plot and analyse. Every figure is saved regardless.
        time_limit: For one case, after which it is stopped and counts as failed.
        keep_fields: Whether to save each case's whole result, and not only its figures.
        slurm: What to ask of a cluster, if the study is run on one.
    """

    title: str = ""
    case: Case
    vary: dict[str, Any] = Field(default_factory=dict)
    cases: tuple[dict[str, Any], ...] = Field(default=(), max_length=MAX_CASES)
    design: Design = "grid"
    samples: int | None = Field(default=None, ge=2, le=MAX_CASES)
    seed: int = Field(default=0, ge=0, lt=2**32)
    search: Search | None = None
    outputs: tuple[str, ...] = ()
    time_limit: Duration = 1200.0
    keep_fields: bool = False
    slurm: Slurm = Slurm()

    _folder: Path = PrivateAttr()
    _factors: list[Factor] = PrivateAttr()

    @model_validator(mode="before")
    @classmethod
    def _implied_design(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and given.get("search") and "design" not in given:
            return {**given, "design": "search"}
        return given

    @field_validator("case", mode="before")
    @classmethod
    def _case_from_file(cls, given: Any, info: ValidationInfo) -> Any:
        return (
            load_case(named_file(given, folder_of(info)))
            if isinstance(given, str | Path)
            else given
        )

    @field_validator("vary", mode="before")
    @classmethod
    def _paths(cls, given: Any) -> Any:
        return dict(_by_path(plain(given))) if isinstance(given, Mapping) else given

    @field_validator("cases", mode="before")
    @classmethod
    def _cases_from_file(cls, given: Any, info: ValidationInfo) -> Any:
        if isinstance(given, str | Path):
            return (
                read_cases(named_file(given, folder_of(info)), info.data["case"])
                if "case" in info.data
                else ()
            )
        if not isinstance(given, list | tuple):
            return given
        return [dict(_by_path(row)) if isinstance(row, dict) else row for row in plain(given)]

    @model_validator(mode="after")
    def _read_factors(self, info: ValidationInfo) -> Self:
        self._folder = folder_of(info).absolute()
        listed, vary = self.design in designs.LISTED, self.vary
        if not vary and self.design not in (*designs.LISTED, "search"):
            vary = dict.fromkeys(toleranced_fields(self.case), TOLERANCE)
        self._factors = []
        for path in dict.fromkeys(path for row in self.cases for path in row):
            with naming(f'cases: "{path}"'):
                if path in vary:
                    raise InputError("is in vary too; keep one")
                self._factors.append(Factor(path, *find_field(self.case, path)))
        for path, given in vary.items():
            with naming(f'vary: "{path}"'):
                self._factors.append(read_factor(self.case, path, given, listed=listed))
        for row in self.cases or [{}] if self.design != "one-at-a-time" else ():
            refuse_conflicts([*row, *vary])
        self._refuse_misfit_design()
        return self

    def _refuse_misfit_design(self) -> None:
        if not self._factors:
            raise ValueError(
                'vary: is missing; add a field, such as "gland.friction" = [0.05, 0.1]'
            )
        if len(self._factors) > MAX_FACTORS:
            raise ValueError(f"vary: has over {MAX_FACTORS} fields; keep those that matter most")
        if (self.design == "search") != (self.search is not None):
            raise ValueError('search: a [search] table and design = "search" go together; add both')
        if self.cases and self.design != "grid":
            raise ValueError(f"cases: cannot be combined with design '{self.design}'; remove one")
        if self.samples and self.design in designs.LISTED:
            raise ValueError('samples: this design takes none; add design = "latin-hypercube"')
        size = self.sample_size
        if self.design in ("sobol", "sensitivity") and size & (size - 1):
            power = 1 << size.bit_length()
            raise ValueError(f"samples: a Sobol sequence needs a power of two; write {power}")
        if self.search and size < (least := 2 * population(len(self._factors))):
            raise ValueError(f"samples: this search needs at least {least}; raise it")
        if self.size > MAX_CASES:
            raise ValueError(
                f"vary: makes {self.size:,} cases, over the limit of {MAX_CASES:,}; use fewer "
                'values, or sample them with design = "latin-hypercube"'
            )

    @property
    def factors(self) -> list[Factor]:
        """The fields that change, with those of `cases` first."""
        return self._factors

    @property
    def sample_size(self) -> int:
        """`samples`, or its default."""
        rounds = DEFAULT_SEARCH_ROUNDS * population(len(self._factors))
        return self.samples or (rounds if self.search else DEFAULT_SAMPLES)

    @property
    def size(self) -> int:
        """The number of rows of results."""
        if self.search:
            return self.sample_size - self.sample_size % population(len(self._factors))
        return max(len(self.cases), 1) * designs.count_points(
            self.design, self._varied, self.sample_size
        )

    @property
    def _varied(self) -> list[Factor]:
        return [factor for factor in self._factors if factor.levels or factor.distribution]

    def points(self) -> Iterator[Changes]:
        """Yield each case's changes to the base. A search has no such list in advance."""
        for row in self.cases or [{}]:
            for point in designs.points(self.design, self._varied, self.sample_size, self.seed):
                yield row | point

    def variants(self) -> Variants:
        """Return the builder of the study's cases from their changes."""
        scattered = any(factor.is_tolerance for factor in self._factors)
        return Variants(as_machined(self.case) if scattered else self.case, self._folder)

    def run(
        self,
        out: str | Path | None = None,
        *,
        jobs: int | None = None,
        slurm: Slurm | bool = False,
        wait: bool = True,
        dry_run: bool = False,
        progress: bool = True,
        evaluate: str = SOLVE,
        options: Mapping[str, Any] | None = None,
    ) -> StudyResult:
        """Run the cases that `out` does not hold yet, and write its results.csv.

        Args:
            out: The study's folder; by default a temporary one, which lasts as long as the result.
            jobs: How many cases to run at once; by default one a core, or all that Slurm allows.
            slurm: Whether to run as a Slurm job array, or settings to use in place of the study's.
            wait: Whether to wait for Slurm, or to submit and leave.
            dry_run: Whether to write the job script and submit nothing.
            progress: Whether to show progress on standard error.
            evaluate: The function, as `module:name`, that takes a case and returns a mapping of
                figures or an object with a `summary`.
            options: Its keyword arguments, as plain data.
        """
        return runner.run_study(
            self,
            out,
            jobs=jobs,
            slurm=slurm if isinstance(slurm, Slurm) else self.slurm if slurm or dry_run else None,
            leave="script" if dry_run else None if wait else "submitted",
            progress=progress,
            evaluator=Evaluator(evaluate, plain(options or {})),
        )
