"""Reading a config file strictly."""

from pathlib import Path
from typing import Any

import yaml

from epimob.errors import InputError
from epimob.settings.base import plain_name


def read_config(path: str | Path) -> dict[str, Any]:
    """YAML lets the last of two equal keys win, which would drop a setting without a word."""
    try:
        text = Path(path).read_bytes()
        _refuse_repeated_keys(yaml.compose(text, yaml.SafeLoader), path)
        config = yaml.safe_load(text) or {}
    except (yaml.YAMLError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(config, dict):
        raise InputError(f"{path} must hold keys and values, such as `name: flu`.")
    return config


def _refuse_repeated_keys(node: yaml.Node | None, path: str | Path) -> None:
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _refuse_repeated_keys(item, path)
    elif isinstance(node, yaml.MappingNode):
        lines: dict[str, int] = {}
        for key, value in node.value:
            name = plain_name(str(key.value))
            line = key.start_mark.line + 1
            if name in lines:
                raise InputError(
                    f"{path} has the key {key.value!r} twice, on lines {lines[name]} and {line}. Keep one."
                )
            lines[name] = line
            _refuse_repeated_keys(value, path)
