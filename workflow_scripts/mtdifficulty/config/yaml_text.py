"""Reading YAML, within limits that no study comes near. A few lines of it can stand for gigabytes."""

import re
from pathlib import Path
from typing import Any

import yaml

from mtdifficulty import UserError
from mtdifficulty.files import read_text

_DEEPEST = 20  # levels
_LARGEST = 200_000  # bytes of a file, and characters of its values once every alias is written out
# What editors and web pages put where YAML takes only plain spaces.
_FALSE_SPACE = re.compile(r"^ *(?:[\w.-]+:)?[\t\u00a0\u202f\u3000]", re.MULTILINE)


class _Loader(yaml.SafeLoader):
    """Measures the document while it is read, before anything expands an alias."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._level = 0
        self._extents: dict[yaml.Node, tuple[int, int]] = {}  # each finished node's size and depth

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        where = f"line {event.start_mark.line + 1}"
        too_deep = yaml.YAMLError(f"{where}: settings are nested more than {_DEEPEST} levels deep.")
        if self._level >= _DEEPEST:
            raise too_deep
        self._level += 1
        node: Any = super().compose_node(parent, index)
        self._level -= 1
        if not isinstance(event, yaml.AliasEvent):
            self._extents[node] = self._extent(node)
        elif node not in self._extents:
            raise yaml.YAMLError(f"{where}: the alias *{event.anchor} stands inside the value that it names.")
        size, depth = self._extents[node]
        if self._level + depth > _DEEPEST:
            raise too_deep
        if size > _LARGEST:
            raise yaml.YAMLError(f"{where}: aliases expand the settings to over {_LARGEST:,} characters.")
        return node

    def _extent(self, node: yaml.Node) -> tuple[int, int]:
        if isinstance(node, yaml.ScalarNode):
            return len(node.value) + 1, 1
        is_mapping = isinstance(node, yaml.MappingNode)
        inner = [part for pair in node.value for part in pair] if is_mapping else node.value
        extents = [self._extents[part] for part in inner]
        return 1 + sum(size for size, _ in extents), 1 + max((depth for _, depth in extents), default=0)

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """PyYAML would silently keep only the last of a key that is given twice."""
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.YAMLError(f"line {line}: a key should be a word, not a list or a section.")
            if key.value in seen:
                raise yaml.YAMLError(f"line {line}: '{key.value}' is given twice. Join the two.")
            seen.add(key.value)
        return node


def parse_yaml(text: str, source: object) -> Any:
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError) as error:  # the latter for a date such as 2024-13-01
        cause = str(error).replace('in "<unicode string>", ', "in ")
        if found := _FALSE_SPACE.search(text):
            line = text.count("\n", 0, found.start()) + 1
            cause += f"\nLine {line} has a tab or a special space. Use plain spaces."
        raise UserError(f"{source} is not valid YAML: {cause}") from error


def read_config(path: Path) -> dict[str, Any]:
    content = parse_yaml(read_text(path, most_bytes=_LARGEST), path)
    if not isinstance(content, dict):
        raise UserError(f"{path} should hold settings such as 'name: mystudy'.")
    return content
