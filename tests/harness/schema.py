"""The JSON Schema that the program prints, applied as an editor would apply it."""

import json
import re
import subprocess
from functools import cache
from typing import Any

import yaml  # type: ignore[import-untyped]
from jsonschema import Draft7Validator  # type: ignore[import-untyped]

from tests.harness.project import PROGRAM


@cache
def schema() -> dict[str, Any]:
    printed: dict[str, Any] = json.loads(subprocess.check_output([PROGRAM, "schema"]))
    return printed


def parsed(text: str) -> Any:
    """As JSON. tidemark takes `${NAME}` inside `{…}` unquoted, which YAML does not."""
    document = yaml.load(re.sub(r"\$\{(\w+)\}", r"$<\1>", text), yaml.CSafeLoader)
    return json.loads(re.sub(r"\$<(\w+)>", r"${\1}", json.dumps(document, default=str)))


def objections(text: str) -> list[str]:
    errors = Draft7Validator(schema()).iter_errors(parsed(text))
    return [f"{error.json_path}: {error.message}" for error in errors]
