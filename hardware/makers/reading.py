"""Loading a maker's MJCF or URDF file, as makers really publish them."""

from functools import lru_cache
from pathlib import Path, PurePosixPath

import mujoco

from ontogeny.hardware.documents import BadInput

MAX_BYTES = 50_000_000
_READABLE = (".stl", ".obj", ".msh")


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


@lru_cache(maxsize=2)
def _compiled(path: Path, _changed: int) -> mujoco.MjModel:
    try:
        spec = _parse(path)
        spec.compiler.fusestatic = False
        spec.compiler.balanceinertia = True
        spec.compiler.boundmass, spec.compiler.boundinertia = 1e-4, 1e-9
        if not any(geom.contype or geom.conaffinity for geom in spec.geoms):
            spec.compiler.discardvisual = False
        _find_meshes(spec, path)
        return spec.compile()
    except ValueError as error:
        reason = " ".join(str(error).split()).removeprefix("Error: ")
        if "mujocoinclude" in reason:
            reason = "it is only a part of one; name the file that includes it"
        raise BadInput(f"{path} cannot be read as an MJCF or URDF model: {reason}") from error


def _parse(path: Path) -> mujoco.MjSpec:
    if path.suffix in (".xml", ".urdf"):
        return mujoco.MjSpec.from_file(str(path))
    # MuJoCo chooses its reader by the ending, and knows neither .URDF nor .mjcf.
    spec = mujoco.MjSpec.from_string(path.read_text(encoding="utf-8-sig"))
    spec.modelfiledir = f"{path.parent}/"
    return spec


def _find_meshes(spec: mujoco.MjSpec, model: Path) -> None:
    """Point each mesh that matters at its file, and drop the others."""
    solid = {geom.meshname for geom in spec.geoms if geom.contype or geom.conaffinity}
    folder, spec.meshdir, spec.strippath = model.parent / spec.meshdir, "", False
    for mesh in [mesh for mesh in spec.meshes if mesh.file]:
        named = PurePosixPath(mesh.file.replace("\\", "/").split("://")[-1])
        mesh.name = mesh.name or named.stem
        mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        file = _locate(named, [folder, *list(model.parents)[:4]])
        if file:
            mesh.file = str(file)
        elif solid and mesh.name not in solid:
            for geom in [geom for geom in spec.geoms if geom.meshname == mesh.name]:
                spec.delete(geom)
            spec.delete(mesh)
        elif named.suffix.lower() in _READABLE:
            raise BadInput(f"{model} needs the mesh {named}; put its folder beside the model")
        else:
            raise BadInput(f"{model} needs the mesh {named}; save it as STL under the same name")


def _locate(named: PurePosixPath, folders: list[Path]) -> Path | None:
    """Find a mesh whose name may start with a ROS package, which could be any folder above."""
    endings = [named.suffix] if named.suffix.lower() in _READABLE else [".stl", ".STL", ".obj"]
    for skipped in range(len(named.parts)):
        for folder in folders:
            for ending in endings:
                file = folder.joinpath(*named.parts[skipped:]).with_suffix(ending)
                if file.is_file():
                    return file
    return None
