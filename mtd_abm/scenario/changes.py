"""Replacing values in a scenario by dotted path, as `--set a.b.c=VALUE` does."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mtd_abm.core.errors import InputError, Key
from mtd_abm.core.parts import Part, several, spelled_out
from mtd_abm.core.settings import Settings
from mtd_abm.scenario.yaml_file import read_yaml

_PART_KEYS = {"pattern", "actual", "sensor", "policy", "tasking", "stop_on", "says"}
_HOLDERS = ("believes", "decoys", "events", "metrics")
LISTS_OF_PARTS = ("rules", "updaters", "effects")


def parse_change(text: str) -> tuple[str, Any]:
    path, equals, value = text.partition("=")
    if not equals or not path.strip():
        raise InputError(f"--set {text}: should be PATH=VALUE, such as steps=200")
    return path.strip(), read_yaml(value, f"--set {path}")[0]


def with_change(data: Any, path: str, value: Any) -> tuple[Any, Key]:
    """A copy of the data with one value replaced, and the outermost key that is new in it."""
    if not all(words := str(path).split(".")):
        raise InputError(f"'{path}' should be names with dots between them, such as world.size")
    return _changed(data, words, value, ())


def with_value(data: Any, words: Sequence[str], value: Any) -> Any:
    """The same, for a path that is already split into its keys."""
    return _changed(data, list(words), value, ())[0]


def without(data: Any, words: Sequence[str], key: Key = ()) -> Any:
    """A copy of the data without one key or item, if it was there."""
    if data is None:
        return None
    word, rest = words[0], words[1:]
    opened: Any = _opened(data, word, key)
    place = int(word) if isinstance(opened, list) and word.isdecimal() else word
    if place not in (range(len(opened)) if isinstance(opened, list) else opened):
        return data
    if rest:
        opened[place] = without(opened[place], rest, (*key, place))
    else:
        del opened[place]
    return opened


def _folded(word: str) -> str:
    """An accent may be saved as part of its letter, or after it."""
    return unicodedata.normalize("NFC", word).lower()


def spelled_as_in(data: Any, path: str) -> str:
    """The path in the letter case that the data uses, for headings that a spreadsheet changed."""
    spellings: dict[str, set[str]] = {}
    for key in _keys_in(data):
        spellings.setdefault(_folded(key), set()).add(key)

    def respelled(word: str) -> str:
        known = spellings.get(_folded(word), {word.lower()})
        return next(iter(known)) if len(known) == 1 else word

    return ".".join(map(respelled, path.split(".")))


def _keys_in(data: Any) -> Iterator[str]:
    if isinstance(data, Mapping):
        for key, value in data.items():
            yield str(key)
            yield from _keys_in(value)


def _changed(data: Any, words: list[str], value: Any, key: Key) -> tuple[Any, Key]:
    if not words:
        return value, key
    if data is None:
        return {words[0]: _changed(None, words[1:], value, key)[0]}, (*key, words[0])
    data = _opened(data, words[0], key)
    if isinstance(data, list):
        if not words[0].isdecimal() or int(words[0]) >= len(data):
            raise InputError(
                f"is a list of {len(data)}, counted from 0: no item '{words[0]}'", *key
            )
        number = int(words[0])
        data[number], changed = _changed(data[number], words[1:], value, (*key, number))
        return data, changed
    # A name may itself hold dots, as in "St. Kilda".
    taken = next((n for n in range(len(words), 1, -1) if ".".join(words[:n]) in data), 1)
    name = ".".join(words[:taken])
    known = name in data
    data[name], changed = _changed(data.get(name), words[taken:], value, (*key, name))
    return data, changed if known else (*key, name)


def _opened(data: Any, word: str, key: Key) -> list[Any] | dict[str, Any]:
    """A shallow copy that a path can lead into."""
    parent, last = (None, None, *key)[-2:]
    if last in LISTS_OF_PARTS and word.isdecimal():
        return list(several(data))
    if key == ("metrics",) and not isinstance(data, Mapping):
        parts = map(spelled_out, several(data))
        return {getattr(kind := keys.get("type", ""), "name", kind): keys for keys in parts}
    holds_part = last in (*_PART_KEYS, *LISTS_OF_PARTS) or parent in (*_HOLDERS, *LISTS_OF_PARTS)
    if isinstance(data, Part) or (isinstance(data, str) and holds_part):
        return spelled_out(data)
    if key[-1:] == ("evades",) and isinstance(data, bool):
        return {}
    if key[-1:] == ("biases",) and isinstance(data, str | list | tuple):
        listed = map(spelled_out, [data] if isinstance(data, str) else data)
        return {getattr(kind := keys.pop("type", ""), "name", kind): keys for keys in listed}
    if isinstance(data, Settings):
        return data.given()
    if isinstance(data, Mapping):
        return {str(name): value for name, value in data.items()}
    if isinstance(data, list | tuple):
        listed_waypoints = holds_part and not word.isdecimal()
        return {"type": "waypoints", "points": data} if listed_waypoints else list(data)
    raise InputError(f"is the single value {data!r:.60}, so it has no '{word}'", *key)
