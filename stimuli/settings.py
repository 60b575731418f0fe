"""The base of every settings model, and its errors in the user's terms."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from stimuli.errors import SettingsError, suggest


class Settings(BaseModel):
    """Frozen settings that refuse an unknown key and suggest the nearest."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, Mapping):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in values:
                if key not in known:
                    raise ValueError(f"unknown key '{key}'. {suggest(str(key), known)}")
        return values

    @classmethod
    def parse(cls, values: Mapping[str, Any], *, origin: str = "options") -> Self:
        """Validate what a user wrote; a `SettingsError` names `origin` and each wrong key."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            found = error.errors()
            # A list whose only entry is wrong is also reported as too short.
            causes = [problem for problem in found if problem["type"] != "too_short"] or found
            problems = dict.fromkeys(_describe(problem, values) for problem in causes)
            raise SettingsError("\n".join(f"{origin}: {text}" for text in problems)) from None


def _describe(problem: ErrorDetails, values: Any) -> str:
    """One problem as `tests[2].kind: what is wrong`, counting entries from 1."""
    where = ""
    for step in problem["loc"]:
        # Steps that are not in the user's data are pydantic's names for the arms of a union.
        if isinstance(values, Mapping) and step in values:
            where, values = f"{where}.{step}", values[step]
        elif isinstance(values, list | tuple) and isinstance(step, int) and step < len(values):
            where, values = f"{where}[{step + 1}]", values[step]
    if problem["type"] == "missing":
        text = f"the key '{problem['loc'][-1]}' is missing."
    elif problem["type"] == "too_short":
        text = "has too few entries."
    elif problem["type"] == "value_error":
        text = problem["msg"].removeprefix("Value error, ")
    else:
        wanted = problem["msg"].removeprefix("Input ").replace("a valid tuple", "a list")
        text = f"{wanted}, not {problem['input']!r:.60}."
    return f"{where.removeprefix('.')}: {text}" if where else text
