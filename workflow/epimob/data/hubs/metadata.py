"""The model-metadata file that a hub wants beside a model's first submission."""

from typing import Any

import yaml

TO_FILL_IN = "FILL IN"
HEADER = f"# Replace each {TO_FILL_IN!r}, and check the rest. epimob never overwrites this file.\n"


def metadata_template(schema: dict[str, Any], team_model: str, known: dict[str, Any]) -> str:
    """YAML with each field that the hub's JSON schema requires, and those of the `known` ones that it takes."""
    team, model = team_model.split("-")
    known = {"team_abbr": team, "model_abbr": model, "model_name": model, **known}
    properties = schema.get("properties", {})
    required = schema.get("required", ["team_name", "model_contributors"])
    fields = {name: known[name] if name in known else _blank(properties.get(name, {})) for name in required}
    fields |= {name: value for name, value in known.items() if name in properties or not properties}
    return HEADER + yaml.safe_dump(fields, sort_keys=False, allow_unicode=True)


def _blank(schema: dict[str, Any]) -> Any:
    """What only the team can say."""
    if "enum" in schema:
        return f"{TO_FILL_IN} with one of {', '.join(map(str, schema['enum']))}"
    if schema.get("type") == "boolean":
        return f"{TO_FILL_IN} with true or false"
    if schema.get("type") == "array":
        return [_blank(schema.get("items", {}))]
    if schema.get("type") == "object":
        return dict.fromkeys(schema.get("required", ["name", "affiliation", "email"]), TO_FILL_IN)
    return TO_FILL_IN
