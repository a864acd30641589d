"""Result folders as objects. Every figure and chart in them is the command's."""

from __future__ import annotations

import base64
import functools
import html
import json
import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._arguments import Arguments
from ._call import Scratch, Text, call
from ._errors import BadInput, SimulationError
from ._functions import Functions

if TYPE_CHECKING:
    import pandas as pd


def load(path: str | os.PathLike[str]) -> Result | Comparison:
    """Open the folder of a run or of a comparison."""
    folder = Path(path)
    for kind in (Comparison, Result):
        if (folder / kind._summary_file).is_file():
            return kind(folder)
    raise BadInput(f"{folder}: this is no result; name a folder that simulate run or simulate compare wrote")


def _run(name: str, arguments: list[Any], flags: dict[str, Any]) -> Text:
    scratch, functions = Scratch(), Functions()
    return call(Arguments(scratch.path, functions).request(name, arguments, flags), functions)


def _read(path: Path) -> pd.DataFrame:
    import pandas as pd

    return pd.read_feather(path)


class _Folder:
    _summary_file = ""

    def __init__(self, path: Path, scratch: Scratch | None = None, printed: str = "") -> None:
        self.path = path.absolute()
        self._scratch, self._printed = scratch, printed
        self._tables: dict[str, pd.DataFrame] = {}
        self._summary_text = (self.path / self._summary_file).read_bytes()
        self.summary: dict[str, Any] = json.loads(self._summary_text)

    def _folder(self) -> Path:
        """Return the path for reading. Tables are read on first use, and must not be those of a later result."""
        if (self.path / self._summary_file).read_bytes() != self._summary_text:
            raise SimulationError(
                f"{self.path}: another result has replaced this one; open that with planstep.load, or give each its own out"
            )
        return self.path

    def __fspath__(self) -> str:
        return str(self._folder())

    def __repr__(self) -> str:
        return self._printed.rstrip("\n") or f"<{type(self).__name__} in {self.path}>"

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def __getattr__(self, name: str) -> pd.DataFrame:
        """Return the table of that name, such as `jobs`, `containers` or `usage`."""
        if name.startswith("_") or hasattr(type(self), name) or name not in self.tables:
            raise AttributeError(f"{type(self).__name__} has no table or attribute {name!r}")
        if name not in self._tables:
            self._tables[name] = self._table(name)
        return self._tables[name]

    @property
    def tables(self) -> list[str]:
        """The names of the tables, each of which is an attribute."""
        return sorted(file.stem for file in self.path.glob("*.arrow"))

    def _table(self, name: str) -> pd.DataFrame:
        return _read(self._folder() / f"{name}.arrow")

    def charts(self, **flags: Any) -> Charts:
        """Draw the charts. The keywords are the flags of `simulate report`, such as `queue` and `width`."""
        scratch = Scratch()
        _run("report", [self], {"out": scratch.path / "report", "format": "png,svg,pdf", **flags})
        return Charts({file.stem: Chart(file, scratch) for file in sorted(scratch.path.glob("report/charts/*.png"))})

    def chart(self, name: str, **flags: Any) -> Chart:
        """Draw one chart."""
        charts = self.charts(chart=name, **flags)
        if len(charts) != 1:
            raise BadInput(f"{name} stands for {len(charts)} charts here; take one of charts(chart={name!r})")
        return charts.popitem()[1]


class Result(_Folder):
    """A run. `summary` is its summary.json, and each table is a DataFrame: `jobs`, `containers`, `usage` and so on."""

    _summary_file = "summary.json"

    def explain(self, job: str | int | None = None, **flags: Any) -> Text:
        """Tell why the job of that id waited or, without one, each queue."""
        return _run("explain", [self, job], flags)


class Comparison(_Folder):
    """Several runs. `summary` is their comparison.json, and `runs` has a row of metrics for each.

    `jobs` and the other tables of a run hold the rows of all runs, after the columns `variant`, each varied key, and `seed`.
    """

    _summary_file = "comparison.json"

    @functools.cached_property
    def runs(self) -> pd.DataFrame:
        runs = _read(self._folder() / "runs.arrow")
        runs["variant"] = _categories(runs["variant"])
        for key in self._labels(runs)[1:-1]:
            runs[key] = _typed(runs[key])
        return runs

    @property
    def tables(self) -> list[str]:
        return sorted({file.stem for run in self.runs["run"].dropna() for file in (self.path / run).glob("*.arrow")})

    def result(self, row: int) -> Result:
        """Return the run in a row of `runs`."""
        folder = self.runs["run"].iloc[row]
        if not isinstance(folder, str):
            raise BadInput(f"that run has failed: {self.runs['error'].iloc[row]}")
        return Result(self._folder() / folder, self._scratch)

    @staticmethod
    def _labels(runs: pd.DataFrame) -> list[str]:
        columns = list(runs.columns)
        return columns[: columns.index("seed") + 1]

    def _table(self, name: str) -> pd.DataFrame:
        import pandas as pd

        folder = self._folder()
        files = {row: folder / run / f"{name}.arrow" for row, run in self.runs["run"].dropna().items()}
        rows = pd.concat({row: _read(file) for row, file in files.items() if file.exists()})
        labels = self.runs.loc[rows.index.get_level_values(0), self._labels(self.runs)]
        rows = rows.rename(columns={label: f"attribute_{label}" for label in labels.columns})
        return pd.concat([labels.reset_index(drop=True), rows.reset_index(drop=True)], axis=1)


def _categories(column: pd.Series[Any]) -> pd.Series[Any]:
    """Keep the values in the order of the design, in groups and in legends."""
    import pandas as pd

    return column.astype(pd.CategoricalDtype(column.dropna().unique()))


def _typed(column: pd.Series[Any]) -> pd.Series[Any]:
    """Read a varied key, which runs.arrow has as text, as numbers or truth values if it is all such."""
    import pandas as pd

    if column.isin(["true", "false"]).all():
        return column == "true"
    try:
        return pd.to_numeric(column.where(column != "null"))
    except ValueError:
        return _categories(column)


class Chart:
    """A chart, which a notebook shows."""

    def __init__(self, png: Path, scratch: Scratch) -> None:
        self._png, self._scratch = png, scratch

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as PNG, SVG or PDF, by the path's ending."""
        drawn = self._png.with_suffix(Path(path).suffix.lower())
        if not drawn.exists():
            raise BadInput(f"{path}: end the name with .png, .svg or .pdf")
        shutil.copyfile(drawn, path)

    def _repr_png_(self) -> bytes:
        return self._png.read_bytes()

    def _repr_html_(self) -> str:
        data = base64.b64encode(self._repr_png_()).decode()
        return (
            f'<img alt="{html.escape(self._png.stem)}" style="width: 700px; max-width: 100%" src="data:image/png;base64,{data}">'
        )


class Charts(dict[str, Chart]):
    """Charts by name. A notebook shows them all."""

    def _repr_html_(self) -> str:
        return "\n".join(chart._repr_html_() for chart in self.values())
