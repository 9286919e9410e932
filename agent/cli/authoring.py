"""The commands for people who write files: check, nodes, settings, schema, draw, init, convert."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from ontogeny.agent.cli.output import Json, Plugins, finish, progress

Out = Annotated[Path | None, typer.Option(metavar="FILE", help="Write to this file.")]


def check(
    files: Annotated[list[str], typer.Argument(help="Files, or folders to search.")],
    body: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="Hold joints' names to this body's.")
    ] = None,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Find every problem in trees, curricula, scenes, bodies, sweeps and expectations."""
    from ontogeny.agent.authoring.checking import check_files
    from ontogeny.behaviours.engine.registry import Registry
    from ontogeny.hardware.documents import BadInput

    formats, problems = check_files(files, Registry(plugins), body)
    if problems:
        raise BadInput(problems)
    checked = {str(path): name for path, name in formats.items()}
    text = "\n".join(f"{path}: {name}, no problems" for path, name in checked.items())
    finish({"problems": [], "files": checked}, text, True, as_json)


def nodes(
    kind: Annotated[str | None, typer.Argument(help="Show only this kind.")] = None,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print the reference page, settings included.")
    ] = False,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """List each kind of node with its parameters."""
    from ontogeny.agent.authoring import catalogue, reference
    from ontogeny.behaviours.engine.registry import Registry
    from ontogeny.hardware.documents import BadInput, suggest

    known = catalogue.kinds(Registry(plugins))
    kinds = [each for each in known if kind in (None, each.kind)]
    if kind and not kinds:
        fix = suggest(kind, (each.kind for each in known), "`ontogeny nodes` lists them all")
        raise BadInput(f"unknown behaviour '{kind}'; {fix}")
    text = reference.page(kinds, catalogue.settings()) if markdown else reference.kinds_text(kinds)
    finish({"nodes": [asdict(each) for each in kinds]}, text, True, as_json)


def settings(as_json: Json = False) -> None:
    """List each key that --set takes."""
    from ontogeny.agent.authoring import catalogue, reference

    keys = list(catalogue.settings())
    text = reference.parameters_text(keys) + (
        "\n\n`ontogeny run` also takes any key of its curriculum, "
        "such as stages.grasp.budget.trials=200."
    )
    finish({"settings": [asdict(key) for key in keys]}, text, True, as_json)


def schema(
    of: Annotated[
        Literal["tree", "curriculum", "scene", "body", "sweep", "expectation"],
        typer.Argument(help="The kind of file."),
    ] = "tree",
    out: Out = None,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Print a JSON Schema, for an editor to complete and check files with."""
    from ontogeny.agent.authoring.schema import schema
    from ontogeny.behaviours.engine.registry import Registry

    found = schema(of, Registry(plugins))
    finish(found, _deliver(json.dumps(found, indent=1), out), True, as_json)


def draw(
    tree: Annotated[str, typer.Argument(help="A tree's file, or a shipped tree's name.")],
    style: Annotated[
        Literal["text", "mermaid", "svg"] | None,
        typer.Option("--format", help="[default: by the ending of --out, or text]"),
    ] = None,
    out: Out = None,
    paths: Annotated[bool, typer.Option("--paths", help="In text, show each node's path.")] = False,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Draw a tree, with its subtrees, as text, Mermaid or SVG."""
    from ontogeny.agent.authoring import drawing
    from ontogeny.behaviours.engine.registry import Registry

    style = style or drawing.style_of(out)
    picture = drawing.draw(tree, Registry(plugins), style, paths)
    if style == "mermaid" and out and out.suffix.lower() == ".md":
        picture = f"```mermaid\n{picture}\n```"
    finish({"format": style, "drawing": picture, "out": out}, _deliver(picture, out), True, as_json)


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the project goes.")],
    as_json: Json = False,
) -> None:
    """Start a project with a tree, behaviour, scene, curriculum and test."""
    from ontogeny.agent.authoring.starter import NEXT_STEPS, start_project

    files = [file.as_posix() for file in start_project(folder)]
    lines = [f"Made in {folder}:", *(f"  {file}" for file in files), "", "There, try:", NEXT_STEPS]
    finish({"folder": folder, "files": files}, "\n".join(lines), True, as_json)


def convert(
    file: Annotated[str, typer.Argument(help="A tree, or BehaviorTree.CPP XML.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .xml or .yaml file to write.")],
    force: Annotated[
        bool, typer.Option("--force", help="Overwrite subtrees' files beside --out too.")
    ] = False,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Turn a tree into BehaviorTree.CPP v4 XML, as Groot2 edits it, or back."""
    from ontogeny.agent.authoring.btcpp import convert
    from ontogeny.behaviours.engine.registry import Registry

    done = convert(file, out, Registry(plugins), force)
    for warning in done.warnings:
        progress(str(warning))
    lines = [f"Wrote {path}" for path in done.files]
    if done.placeholders:
        lines.append(f"Placeholders, for a --plugin to supply: {', '.join(done.placeholders)}")
    finish(asdict(done), "\n".join(lines), True, as_json)


def _deliver(text: str, out: Path | None) -> str:
    """Return the text to print: itself, or where it has gone."""
    if out is None:
        return text
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(f"{text}\n", encoding="utf-8", newline="\n")
    return f"Wrote {out}"
