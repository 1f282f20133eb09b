"""Calls the dbt package's macros without dbt, so that the report applies the very rules that the hook and views do."""

import datetime
import hashlib
import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import yaml

from dbt_odcs.model.manifest import Manifest

_MACRO = re.compile(r"\{%-? *macro (\w+)\(.*?\{%-? *endmacro *-?%\}", re.DOTALL)


class _Return(Exception):
    """How dbt's `return()` leaves a macro with a value."""


def _return(value: object) -> None:
    raise _Return(value)


def _refuse(message: str) -> None:
    raise ValueError(message)


def graph_of(manifest: Manifest) -> dict[str, Any]:
    """dbt's `graph`. A manifest of v2 also lists hooks, which have no config."""
    nodes = {id_: node for id_, node in manifest.raw["nodes"].items() if "config" in node}
    return {"nodes": nodes, "sources": manifest.raw.get("sources", {}), "exposures": manifest.raw.get("exposures", {})}


class Macros:
    """The namespace `dbt_odcs`: each attribute is a macro. Only macros that need no warehouse can be called."""

    def __init__(self, package: Path, context: Mapping[str, object], **replaced: Callable[..., Any]) -> None:
        """`context` has dbt's names, such as `graph`. `replaced` are functions to call in place of macros."""
        from jinja2 import Environment

        texts = (file.read_text(encoding="utf-8") for file in package.glob("macros/**/*.sql"))
        self.sources = {found[1]: found[0] for text in texts for found in _MACRO.finditer(text)}
        self.environment = Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
        self.environment.globals.update(
            {"return": _return, **context},
            dbt_odcs=self,
            zip=zip,
            fromyaml=yaml.safe_load,
            fromjson=json.loads,
            tojson=lambda value, default=None, sort_keys=False: json.dumps(value, sort_keys=sort_keys),
            local_md5=lambda text: hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
            env_var=lambda name, default="": os.environ.get(name, default),
            exceptions=SimpleNamespace(raise_compiler_error=_refuse),
            modules=SimpleNamespace(re=re, datetime=datetime, pytz=SimpleNamespace(utc=datetime.timezone.utc)),
        )
        vars(self).update(replaced)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """Compiles a macro at its first call."""
        if name not in self.sources:
            raise AttributeError(name)
        macro = vars(self.environment.from_string(self.sources[name].replace(name, "macro", 1)).module)["macro"]

        def call(*arguments: object, **keywords: object) -> Any:
            try:
                return macro(*arguments, **keywords)
            except _Return as returned:
                return returned.args[0]

        vars(self)[name] = call
        return call
