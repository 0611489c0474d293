"""Reading YAML 1.2 into plain data, within limits, and remembering the line of each key."""

import io
import warnings
from collections.abc import Mapping
from typing import Any

from pydantic_core import to_jsonable_python
from ruamel.yaml import YAML, events, nodes
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import MarkedYAMLError, YAMLError, YAMLWarning
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.scalarstring import LiteralScalarString

from mtd_abm.core import limits
from mtd_abm.core.errors import InputError, Key, dotted
from mtd_abm.core.parts import without_objects

_TAG = "tag:yaml.org,2002:"
_PLAIN_TAGS = {_TAG + name for name in ("null", "bool", "int", "float")}
_TEXT_TAGS = {_TAG + name for name in ("str", "timestamp", "value", "merge")}


def read_yaml(content: bytes | str, name: str) -> tuple[Any, dict[Key, int]]:
    """The data, and the line of each key. Keys stay text as written; aliases become copies."""
    try:
        with warnings.catch_warnings(action="ignore", category=YAMLWarning):
            _check_size(content, name)
            reader = _Reader(name)
            root = reader.yaml.compose(content)
            return (None if root is None else reader.read(root, ())), reader.lines
    except MarkedYAMLError as error:
        raise InputError(_describe(error, name)) from error
    except ReaderError as error:
        raise InputError(f"{name}: not plain UTF-8 text; save it as UTF-8") from error
    except (YAMLError, AssertionError) as error:  # ruamel asserts on an unknown %YAML version
        raise InputError(f"{name}: not valid YAML: {error}") from error


def _describe(error: MarkedYAMLError, name: str) -> str:
    problem = " ".join(str(error.problem).split())
    if "'\\t'" in problem:
        problem = "indent with spaces, not tabs"
    elif error.context and error.context_mark:
        problem += f" ({error.context} from line {error.context_mark.line + 1})"
    return f"{name}, line {error.problem_mark.line + 1}: not valid YAML: {problem}"


def _check_size(content: bytes | str, name: str) -> None:
    """Count the values as they will be once aliases are expanded, without expanding them."""
    count = 0
    sizes: dict[str, int] = {}
    unfinished: list[tuple[str, int]] = []
    for event in YAML(typ="safe", pure=True).parse(content):
        where = f"{name}, line {event.start_mark.line + 1}"
        if isinstance(event, events.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in unfinished):
                raise InputError(f"{where}: the alias *{event.anchor} is inside its own anchor")
            count += sizes.get(event.anchor, 1)
        elif isinstance(event, events.ScalarEvent):
            count += 1
        elif isinstance(event, events.CollectionStartEvent):
            unfinished.append((event.anchor, count))
            count += 1
        elif isinstance(event, events.CollectionEndEvent):
            anchor, before = unfinished.pop()
            sizes[anchor] = count - before
        if count > limits.YAML_VALUES:
            raise InputError(
                f"{where}: more than the limit of {limits.YAML_VALUES:,} values, "
                "with aliases counted in full"
            )
        if len(unfinished) > limits.YAML_DEPTH:
            raise InputError(f"{where}: nested deeper than the limit of {limits.YAML_DEPTH} levels")


class _Reader:
    def __init__(self, name: str) -> None:
        self.name = name
        self.yaml = YAML(typ="safe", pure=True)
        self.lines: dict[Key, int] = {}

    def read(self, node: Any, key: Key) -> Any:
        self.lines.setdefault(key, node.start_mark.line + 1)
        if len(key) > limits.YAML_DEPTH:
            raise self._error(
                node, (), f"nested deeper than the limit of {limits.YAML_DEPTH} levels"
            )
        if node.tag == _TAG + "map" and isinstance(node, nodes.MappingNode):
            mapping = {}
            for word, (key_node, value_node) in self._entries(node, key).items():
                self.lines[(*key, word)] = key_node.start_mark.line + 1
                mapping[word] = self.read(value_node, (*key, word))
            return mapping
        if node.tag == _TAG + "seq" and isinstance(node, nodes.SequenceNode):
            return [self.read(item, (*key, number)) for number, item in enumerate(node.value)]
        if not isinstance(node, nodes.ScalarNode) or node.tag not in _PLAIN_TAGS | _TEXT_TAGS:
            raise self._error(node, key, f"YAML tags such as {node.tag} aren't allowed")
        if node.tag in _TEXT_TAGS:
            return self._text(node, key)
        try:
            return self.yaml.constructor.construct_object(node)
        except (ValueError, KeyError, IndexError) as error:
            raise self._error(node, key, f"'{node.value[:40]}' is not a valid value") from error

    def _text(self, node: Any, key: Key) -> str:
        """JSON escapes an emoji as two halves, which YAML leaves apart."""
        text: str = node.value
        try:
            return text.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeDecodeError as error:
            problem = f"{text[:40]!a} has half of an escaped character; type the character itself"
            raise self._error(node, key, problem) from error

    def _entries(self, node: Any, key: Key) -> dict[str, tuple[Any, Any]]:
        """A mapping's own entries, over any that `<<` merges in."""
        own: dict[str, tuple[Any, Any]] = {}
        merged: dict[str, tuple[Any, Any]] = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, nodes.ScalarNode):
                raise self._error(key_node, key, "a key should be a name")
            if key_node.tag == _TAG + "merge":
                several = isinstance(value_node, nodes.SequenceNode)
                for other in value_node.value if several else [value_node]:
                    if not isinstance(other, nodes.MappingNode):
                        raise self._error(key_node, key, "'<<' merges only keys and values")
                    merged = self._entries(other, key) | merged
            elif (word := self._text(key_node, key)) in own:
                first = own[word][0].start_mark.line + 1
                raise self._error(
                    key_node, (*key, word), f"repeated key; it is on line {first} too"
                )
            else:
                own[word] = key_node, value_node
        return merged | own

    def _error(self, node: Any, key: Key, problem: str) -> InputError:
        where = f"{self.name}, line {node.start_mark.line + 1}"
        return InputError(": ".join(filter(None, [where, dotted(key), problem])))


def as_yaml(data: Any, paths: Mapping[str, str]) -> str:
    """A scenario's data, with each file that it names at its place in `paths`."""
    text, yaml = io.StringIO(), YAML()
    yaml.width = 100
    yaml.dump(
        _styled(to_jsonable_python(without_objects(data), fallback=_as_plain), paths, depth=0),
        text,
    )
    return text.getvalue()


def _as_plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise InputError(f"{value!r:.60} can't be written as YAML")
    return value.tolist()


def _styled(value: Any, paths: Mapping[str, str], depth: int, key: str = "") -> Any:
    """Sections and agents as blocks, and what lies within an agent on one line."""
    if isinstance(value, str):
        if "\n" in value and key == "drawing":
            return LiteralScalarString(value)
        return value if key in ("description", "type") else paths.get(value, value)
    if isinstance(value, dict):
        styled: Any = CommentedMap(
            (name, _styled(item, paths, depth + 1, name)) for name, item in value.items()
        )
    elif isinstance(value, list):
        styled = CommentedSeq(_styled(item, paths, depth + 1) for item in value)
    else:
        return value
    if depth > 2 or (isinstance(value, list) and not any(isinstance(item, dict) for item in value)):
        styled.fa.set_flow_style()
    return styled
