"""A tree as text, Mermaid or SVG."""

import json
from html import escape
from pathlib import Path
from typing import Literal

from ontogeny.behaviours.engine.context import Context
from ontogeny.behaviours.engine.fakes import Fakes
from ontogeny.behaviours.engine.node import Node
from ontogeny.behaviours.engine.ports import Slot
from ontogeny.behaviours.engine.reader import read_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.behaviours.engine.tree import Tree
from ontogeny.hardware.documents import BadInput

Style = Literal["text", "mermaid", "svg"]
_ENDINGS: dict[str, Style] = {".txt": "text", ".svg": "svg", ".mmd": "mermaid", ".md": "mermaid"}
_LONGEST = 56
_COLOURS = {
    "control": ("#dbe9f6", "#2f6690"),
    "decorator": ("#ece3f5", "#6b4c9a"),
    "condition": ("#fdf3d0", "#9a7b16"),
    "action": ("#dff0e0", "#3a7d44"),
}
_MERMAID_SHAPES = {"control": "[]", "decorator": "{{}}", "condition": "([])", "action": "()"}
_TITLE, _EDGE = ' font-weight="bold"', ' fill="#555"'
_CHARACTER, _LINE, _PAD, _ROW_GAP, _COLUMN_GAP = 7.3, 16, 8, 8, 36


def style_of(out: Path | None) -> Style:
    if out and out.suffix.lower() not in _ENDINGS:
        raise BadInput(f"cannot draw to {out}; end its name with one of {', '.join(_ENDINGS)}")
    return _ENDINGS[out.suffix.lower()] if out else "text"


def draw(name_or_path: str, registry: Registry, style: Style, paths: bool = False) -> str:
    file = read_tree(name_or_path, registry)
    tree = Tree(name_or_path, file, Context(), registry, {}, Fakes({}))
    if style == "text":
        return as_text(tree, paths)
    return as_svg(tree) if style == "svg" else as_mermaid(tree)


def as_text(tree: Tree, paths: bool = False) -> str:
    """Return one line a node, in ASCII, so that any terminal shows it."""
    lines = []
    pending = [(tree.root, "", "")]
    while pending:
        node, lead, indent = pending.pop()
        words = [_edge(node) and f"{_edge(node)}:", _title(node), ", ".join(_details(node))]
        lines.append(lead + " ".join(filter(None, words)) + (f"  <{node.path}>" if paths else ""))
        for position, child in enumerate(reversed(node.children)):
            branch, stem = ("|-- ", "|   ") if position else ("`-- ", "    ")
            pending.append((child, indent + branch, indent + stem))
    return "\n".join(lines)


def as_mermaid(tree: Tree) -> str:
    lines = ["flowchart LR"]
    for node in tree.nodes:
        shape = _MERMAID_SHAPES[role := _role(node)]
        label = "<br>".join(map(_mermaid_text, [_title(node), *_details(node)]))
        half = len(shape) // 2
        lines.append(f'    n{node.index}{shape[:half]}"{label}"{shape[half:]}:::{role}')
        if node.parent:
            edge = f'|"{_mermaid_text(_edge(node))}"|' if _edge(node) else ""
            lines.append(f"    n{node.parent.index} -->{edge} n{node.index}")
    lines += [
        f"    classDef {role} fill:{fill},stroke:{stroke},color:#1c1c1c"
        for role, (fill, stroke) in _COLOURS.items()
    ]
    return "\n".join(lines)


def as_svg(tree: Tree) -> str:
    """Return the tree growing from left to right. Children run from top to bottom."""
    rows = {node: [_title(node), *_details(node)] for node in tree.nodes}
    width = {node: max(map(len, lines)) * _CHARACTER + 2 * _PAD for node, lines in rows.items()}
    height = {node: len(lines) * _LINE + _PAD for node, lines in rows.items()}
    band: dict[Node, float] = {}
    for node in reversed(tree.nodes):
        band[node] = max(height[node] + _ROW_GAP, sum(band[child] for child in node.children))
    left, top = {tree.root: float(_PAD)}, {tree.root: float(_PAD)}
    for node in tree.nodes:
        y = top[node] + (band[node] - sum(band[child] for child in node.children)) / 2
        labels = max((len(_edge(child)) for child in node.children), default=0) * _CHARACTER
        for child in node.children:
            left[child], top[child] = left[node] + width[node] + _COLUMN_GAP + labels, y
            y += band[child]
    middle: dict[Node, float] = {}
    for node in reversed(tree.nodes):
        ends = [middle[child] for child in node.children[:1] + node.children[-1:]]
        wanted = sum(ends) / 2 if ends else top[node] + band[node] / 2
        room = (height[node] + _ROW_GAP) / 2
        middle[node] = min(max(wanted, top[node] + room), top[node] + band[node] - room)

    shapes = []
    for node, lines in rows.items():
        x, y = left[node], middle[node]
        if parent := node.parent:
            start = left[parent] + width[parent]
            way = f"M{start:.0f} {middle[parent]:.0f}h{_COLUMN_GAP / 2:.0f}V{y:.0f}H{x:.0f}"
            shapes.append(f'<path d="{way}" fill="none" stroke="#777"/>')
            if _edge(node):
                shapes.append(_svg_text(_edge(node), start + _COLUMN_GAP / 2 + 6, y - 5, _EDGE))
        fill, stroke = _COLOURS[role := _role(node)]
        y -= height[node] / 2
        shapes.append(
            f'<rect x="{x:.0f}" y="{y:.0f}" width="{width[node]:.0f}" height="{height[node]}" '
            f'rx="{12 if role == "condition" else 3}" fill="{fill}" stroke="{stroke}">'
            f"<title>{escape(_printable(node.path))}</title></rect>"
        )
        for row, line in enumerate(lines, start=1):
            shapes.append(_svg_text(line, x + _PAD, y + row * _LINE, "" if row > 1 else _TITLE))
    wide = round(max(left[node] + width[node] for node in tree.nodes) + _PAD)
    tall = round(band[tree.root] + 2 * _PAD)
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{wide}" height="{tall}" '
        f'viewBox="0 0 {wide} {tall}" font-family="monospace" font-size="12">'
    )
    return "\n".join(
        [head, f'<rect width="{wide}" height="{tall}" fill="#fff"/>', *shapes, "</svg>"]
    )


def _svg_text(text: str, x: float, y: float, style: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{escape(text)}</text>'


def _mermaid_text(text: str) -> str:
    return "".join(c if c.isalnum() or c in " .,_-=/'" else f"#{ord(c)};" for c in text)


def _role(node: Node) -> str:
    if node.kind == "condition" or (node.blueprint.slot == "condition" and not node.children):
        return "condition"
    slots = [port.shape for port in node.ports.values() if isinstance(port, Slot)]
    if not slots and not node.children:
        return "action"
    return "decorator" if slots in ([], ["node"]) else "control"


def _title(node: Node) -> str:
    return _short(node.kind if node.name == node.kind else f"{node.kind} '{node.name}'")


def _edge(node: Node) -> str:
    """Return what a child is to its parent, where its position does not say."""
    blueprint = node.blueprint
    label = "" if blueprint.slot in ("child", "children") else blueprint.slot
    return _short(blueprint.case or ("test" if label == "condition" else label))


def _details(node: Node) -> list[str]:
    written = node.blueprint.written
    if node.kind == "condition":
        return [_short(_value(written["test"]))]
    return [_short(f"{key}={_value(value)}") for key, value in written.items()]


def _value(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    return value if isinstance(value, str) else json.dumps(value, default=str)


def _short(text: str) -> str:
    return _printable(text if len(text) <= _LONGEST else f"{text[: _LONGEST - 3]}...")


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
