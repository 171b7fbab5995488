"""Write values as JMeter properties, so that each arrives exactly as given."""

from collections.abc import Mapping


def property_text(value: object) -> str:
    """A YAML value as a plan would expect to read it."""
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def property_texts(values: Mapping[object, object]) -> dict[str, str]:
    return {str(key): property_text(value) for key, value in values.items()}


def properties_file(properties: Mapping[str, str]) -> str:
    return "".join(f"{_escaped(key)}={_escaped(value)}\n" for key, value in properties.items())


def _escaped(text: str) -> str:
    return "".join(c if c.isascii() and (c.isalnum() or c in "./_-") else _units(c) for c in text)


def _units(character: str) -> str:
    digits = character.encode("utf-16-be", "surrogatepass").hex()
    return "".join(f"\\u{digits[at : at + 4]}" for at in range(0, len(digits), 4))
