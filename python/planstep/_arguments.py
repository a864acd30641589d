"""Turns Python's values into the words of a command line. It knows few flags by name, so new ones need no code here."""

import datetime
import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ._functions import Functions, is_policy
from ._process import Message

Scenario = str | os.PathLike[str] | Mapping[str, Any] | None


class Arguments:
    """Tables among the values are saved in the folder `inputs`, and policies are named by `functions`."""

    def __init__(self, inputs: Path, functions: Functions) -> None:
        self._inputs, self._functions = inputs, functions

    def request(self, name: str, arguments: Iterable[Any], flags: Mapping[str, Any]) -> Message:
        """Return the server's request for a command or, without a name, to load. A dict among the arguments is a scenario."""
        words, operands, scenario = name.split(), [], ""
        for argument in arguments:
            if isinstance(argument, Mapping):
                scenario = self.text(argument)
            elif _is_table(argument) and not name.startswith("trace"):
                raise TypeError("the first argument is a scenario; give a table of jobs as trace=...")
            else:
                operands += self._flag_values("", argument)
        for key, value in flags.items():
            flag = "--" + key.rstrip("_").replace("_", "-")
            words += [f"{flag}={word}" for word in self._flag_values(key, value)]
        if operands:
            words += ["--", *operands]
        return {"command" if name else "load": words, "scenario": scenario, "functions": self._functions.offers()}

    def settings(self, settings: Mapping[str, Any]) -> list[str]:
        return [f"{key}={self.text(value)}" for key, value in settings.items()]

    def text(self, value: Any) -> str:
        """Return a value as a flag takes it. Text stays as it is, so it may be YAML in brackets."""
        plain = self._plain(value)
        return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)

    def _flag_values(self, name: str, value: Any) -> list[str]:
        if value is None:
            return []
        if isinstance(value, Mapping):
            if name in ("set", "label"):
                return self.settings(value)
            if name == "vary":
                return [f"{key}={self._alternatives(values)}" for key, values in value.items()]
            if name == "node_size":
                return [",".join(self.settings(value))]
        return [self.text(item) for item in (value if _is_list(value) else [value])]

    def _alternatives(self, values: Any) -> str:
        if not _is_list(values):
            return self.text(values)
        texts = [self.text(value) for value in values]
        return ",".join(json.dumps(t, ensure_ascii=False) if "," in t and t[0] not in "[{\"'" else t for t in texts)

    def _plain(self, value: Any) -> Any:
        """Return a value in the types of JSON."""
        if isinstance(value, datetime.timedelta):
            return f"{round(value.total_seconds() * 1000)}ms"
        if getattr(value, "ndim", None) == 0:  # a scalar of NumPy
            if str(getattr(value, "dtype", "")) == "timedelta64[ns]":  # it would come out as a bare number
                value = value.astype("timedelta64[us]")
            return self._plain(value.item())
        if isinstance(value, float) and value.is_integer():
            return int(value)
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, Mapping):
            return {str(key): self._plain(item) for key, item in value.items()}
        if _is_table(value):
            return str(self._save(value))
        if _is_list(value):
            return [self._plain(item) for item in value]
        if is_policy(value):
            return self._functions.name(value)
        raise TypeError(f"{value!r} is no value of a setting, no table and no policy")

    def _save(self, frame: Any) -> Path:
        """Write a table under a name that its content gives, so that a comparison can be resumed."""
        import pyarrow as pa

        table, sink = _to_arrow(frame), pa.BufferOutputStream()
        with pa.ipc.new_file(sink, table.schema) as writer:
            writer.write_table(table, max_chunksize=1 << 16)
        data = sink.getvalue()
        path = self._inputs / f"table-{hashlib.sha256(data).hexdigest()[:12]}.arrow"
        if not path.exists():
            self._inputs.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.getpid()}")
            draft.write_bytes(data)
            draft.replace(path)
        return path


def _is_table(value: Any) -> bool:
    return not isinstance(value, type) and any(hasattr(type(value), name) for name in ("columns", "read_next_batch"))


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not (isinstance(value, str | Mapping) or _is_table(value) or is_policy(value))


def _to_arrow(frame: Any) -> Any:
    import pandas as pd
    import pyarrow as pa

    if isinstance(frame, pd.DataFrame):  # a named index is a column, and row numbers are none
        named = [name for name in frame.index.names if name is not None and name not in frame.columns]
        frame = frame.reset_index(named) if named else frame
        table = pa.table([_from_pandas(column) for _, column in frame.items()], [str(name) for name in frame.columns])
    else:
        frame = frame.collect() if hasattr(frame, "collect") else frame  # Polars may be lazy
        table = pa.table(frame.to_arrow() if hasattr(frame, "to_arrow") else frame)
    return pa.table([_plain_column(column) for column in table.columns], table.column_names).combine_chunks()


def _from_pandas(column: Any) -> Any:
    """Convert a column, and do without the types of pandas' own: a period would be a bare count of hours or days."""
    import pandas as pd
    import pyarrow as pa

    values = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    kind = pd.api.types.infer_dtype(values)
    if kind == "period":
        column = pd.PeriodIndex(column.astype(object)).to_timestamp()
    elif kind == "interval" or kind.startswith("mixed"):
        column = column.astype("string")
    return pa.array(column, from_pandas=True)


def _plain_column(column: Any) -> Any:
    """Leave out the layouts that an Arrow file cannot mix, or that the command's reader is too old for."""
    import pyarrow as pa

    if pa.types.is_dictionary(column.type):
        values = column.type.value_type
        if pa.types.is_string_view(values):
            values = pa.large_string()
        return pa.chunked_array([chunk.dictionary.cast(values).take(chunk.indices) for chunk in column.chunks], values)
    return column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column
