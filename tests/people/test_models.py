import functools
import http.server
import shutil
import threading
import zipfile

import pytest

from ontogeny.hardware.documents import BadInput
from ontogeny.hardware.sources import models as source


@pytest.fixture
def published(tmp_path, monkeypatch):
    """A folder that a loopback server offers in Google's place. Pip sees only ./wheels."""
    folder = tmp_path / "published"
    folder.mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(source, "PUBLISHED_AT", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr(source, "cache_folder", lambda: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("PIP_NO_INDEX", "1")
        monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "wheels"))
        yield folder
        server.shutdown()


def test_the_first_use_downloads_and_says_so_and_the_second_does_not(models, published):
    shutil.copytree(models, published, dirs_exist_ok=True)
    said = []
    first = source.pose_models("full", None, said.append)
    assert first == source.pose_models("full", models, print)
    assert len(said) == 2 and source.PUBLISHED_AT in said[0]
    assert source.pose_models("full", None, said.append) == first
    assert len(said) == 2


def test_a_damaged_cache_is_fetched_again(models, published, tmp_path):
    shutil.copytree(models, published, dirs_exist_ok=True)
    good = source.pose_models("full", None, print)
    (tmp_path / "cache" / source.FULL).write_bytes(good[1][:1000])
    assert source.pose_models("full", None, print) == good


def test_a_wrong_download_falls_back_on_the_wheel(models, published, tmp_path):
    (published / source.DETECTOR).write_text("<html>Sign in to the guest network</html>")
    (tmp_path / "wheels").mkdir()
    with zipfile.ZipFile(tmp_path / "wheels" / "mediapipe-0.10.21-py3-none-any.whl", "w") as wheel:
        about = "mediapipe-0.10.21.dist-info"
        wheel.writestr(
            f"{about}/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n"
        )
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\n")
        for name in source.IN_WHEEL:
            wheel.write(models / name, f"mediapipe/modules/{name}")
    said = []
    assert source.pose_models("full", None, said.append) == source.pose_models(
        "full", models, print
    )
    assert "wrong SHA-256" in said[1] and "wheel" in said[1]


def test_with_no_source_it_says_what_to_do_and_keeps_nothing(published, tmp_path):
    with pytest.raises(BadInput, match=r"cannot download pose_detection.tflite .*404.*--models"):
        source.pose_models("full", None, print)
    assert not list(tmp_path.glob("cache/*"))


def test_a_named_folder_is_checked_and_never_filled(published, tmp_path):
    with pytest.raises(BadInput, match="has no pose_detection"):
        source.pose_models("full", tmp_path, print)
    (tmp_path / source.DETECTOR).write_bytes(b"something else")
    with pytest.raises(BadInput, match="SHA-256 differs"):
        source.pose_models("full", tmp_path, print)
