"""Finding and reading the mesh files that a maker's model names."""

from pathlib import Path, PurePosixPath

import mujoco
import trimesh

from ontogeny.hardware.documents import BadInput

MAX_MESH_BYTES = 200_000_000
FORMATS = (".stl", ".obj", ".dae", ".glb", ".gltf", ".ply")


def load_meshes(spec: mujoco.MjSpec, model: Path) -> None:
    """Put into the model each mesh that gives a link its shape, and drop what is only for show."""
    solid = [geom for geom in spec.geoms if geom.contype or geom.conaffinity]
    needed, shaped = {geom.meshname for geom in solid}, {geom.parent for geom in solid}
    shown = {geom.meshname for geom in spec.geoms if geom.parent not in shaped}
    folders = [model.parent / spec.meshdir, *list(model.parents)[:4]]
    spec.meshdir, spec.strippath = "", False
    for mesh in [mesh for mesh in spec.meshes if mesh.file]:
        named = PurePosixPath(mesh.file.replace("\\", "/").split("://")[-1])
        mesh.name = mesh.name or named.stem
        mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        file = _locate(named, folders) if mesh.name in needed | shown else None
        if file and file.suffix == ".msh":
            mesh.file = str(file)
        elif file:
            surface = _read(file)
            mesh.file, mesh.content_type = "", ""
            mesh.uservert, mesh.userface = surface.vertices.ravel(), surface.faces.ravel()
        elif needed and mesh.name not in needed:
            for geom in [geom for geom in spec.geoms if geom.meshname == mesh.name]:
                spec.delete(geom)
            spec.delete(mesh)
        elif named.suffix.lower() in (*FORMATS, ".msh"):
            raise BadInput(f"{model} needs the mesh {named}; put its folder beside the model")
        else:
            raise BadInput(f"{model} needs the mesh {named}; save it as STL under the same name")


def _read(file: Path) -> trimesh.Trimesh:
    if file.stat().st_size > MAX_MESH_BYTES:
        raise BadInput(f"{file} is larger than {MAX_MESH_BYTES // 10**6} MB; simplify the mesh")
    try:
        scene = trimesh.load_scene(file, skip_materials=True)
        surface = scene.to_mesh()
        if scene.units:
            surface.apply_scale(trimesh.units.unit_conversion(scene.units, "meters"))
    # Each format's reader fails in its own way.
    except Exception as error:
        raise BadInput(f"{file} cannot be read as a mesh ({error}); export it again") from error
    if surface.is_empty:
        raise BadInput(f"{file} holds no surface; if Git LFS keeps it, run: git lfs pull")
    return surface


def _locate(named: PurePosixPath, folders: list[Path]) -> Path | None:
    """Find a mesh whose name may start with a ROS package, which could be any folder above."""
    own = [named.suffix] if named.suffix.lower() in (*FORMATS, ".msh") else []
    for ending in (*own, ".stl", ".STL", ".obj") if named.name else ():
        for skipped in range(len(named.parts)):
            for folder in folders:
                file = folder.joinpath(*named.parts[skipped:]).with_suffix(ending)
                if file.is_file():
                    return file
    return None
