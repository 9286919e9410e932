import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    """Real recordings made by others, kept beside the checkout and out of it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        reason = f"the real recordings are not in {folder}"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    return folder
