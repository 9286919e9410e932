"""Loading a maker's MJCF or URDF file, as makers really publish them."""

from functools import lru_cache
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

import mujoco

from ontogeny.hardware.documents import BadInput

MAX_BYTES = 50_000_000


def read_model(path: Path) -> mujoco.MjModel:
    if path.is_dir():
        inside = sorted(str(file) for file in path.iterdir() if file.suffix in (".urdf", ".xml"))
        fix = f"one of {', '.join(inside[:10])}" if inside else "an MJCF or URDF file"
        raise BadInput(f"{path} is a folder; name {fix}")
    if not path.is_file():
        raise BadInput(f"there is no model file '{path}'; check the path")
    if path.suffix.lower() == ".xacro":
        raise BadInput(f"{path} holds macros; expand it first: xacro {path.name} > arm.urdf")
    status = path.stat()
    if status.st_size > MAX_BYTES:
        raise BadInput(f"{path} is larger than {MAX_BYTES // 10**6} MB; is it MJCF or URDF?")
    return _compiled(path.resolve(), status.st_mtime_ns)


def stated_speeds(path: Path) -> dict[str, float]:
    """Return the top speeds that a URDF gives its joints. MJCF has none, and MuJoCo drops them."""
    speeds, urdf = {}, _urdf(path)
    for joint in () if urdf is None else urdf.findall("joint"):
        for limit in joint.findall("limit[@velocity]"):
            name, text = joint.get("name", ""), limit.attrib["velocity"]
            try:
                speeds[name] = float(text)
            except ValueError:
                raise BadInput(f"{path}: the velocity of '{name}' is not a number") from None
    # Exporters write 0 where nobody filled it in.
    return {name: speed for name, speed in speeds.items() if speed > 0}


@lru_cache(maxsize=2)
def _compiled(path: Path, _changed: int) -> mujoco.MjModel:
    from ontogeny.hardware.makers.meshes import load_meshes

    try:
        spec = _parse(path)
        spec.compiler.fusestatic = spec.compiler.discardvisual = False
        spec.compiler.balanceinertia = True
        spec.compiler.boundmass, spec.compiler.boundinertia = 1e-4, 1e-9
        load_meshes(spec, path)
        return spec.compile()
    except (ValueError, RecursionError) as error:
        reason = " ".join(str(error).split()).removeprefix("Error: ")
        if "mujocoinclude" in reason:
            reason = "it is only a part of one; name the file that includes it"
        raise BadInput(f"{path} cannot be read as an MJCF or URDF model: {reason}") from error


def _parse(path: Path) -> mujoco.MjSpec:
    if (urdf := _urdf(path)) is not None:
        text = _with_looks_for_shapes(urdf)
    elif path.suffix == ".xml":
        return mujoco.MjSpec.from_file(str(path))
    else:
        # MuJoCo chooses its reader by the ending, and does not know .mjcf.
        text = path.read_text(encoding="utf-8-sig")
    spec = mujoco.MjSpec.from_string(text)
    spec.modelfiledir = f"{path.parent}/"
    return spec


def _urdf(path: Path) -> ElementTree.Element | None:
    """Return a URDF's root. Of any other file, well formed or not, MuJoCo is the judge."""
    # Without namespaces, since Gazebo's tags have prefixes that nobody declares.
    parser, builder = expat.ParserCreate(), ElementTree.TreeBuilder()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    try:
        parser.Parse(path.read_bytes().lstrip(), True)
    except expat.ExpatError as error:
        if path.suffix.lower() == ".urdf":
            raise BadInput(f"{path} cannot be read as a URDF model: {error}") from error
        return None
    root = builder.close()
    return root if root.tag == "robot" else None


def _with_looks_for_shapes(urdf: ElementTree.Element) -> str:
    """Return a URDF in which a link with nothing to collide keeps its looks, and no other does."""
    for link in urdf.findall("link[collision]"):
        for visual in link.findall("visual"):
            link.remove(visual)
    element = urdf
    for tag in ("mujoco", "compiler"):
        element = (element.findall(tag) or [ElementTree.SubElement(element, tag)])[0]
    element.set("discardvisual", "false")
    return ElementTree.tostring(urdf, encoding="unicode")
