from pathlib import Path

import pytest
from hypothesis import HealthCheck, configuration, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=600)
settings.load_profile("seeded")
configuration.set_hypothesis_home_dir(Path(__file__).parents[2] / "build" / "hypothesis")


def pytest_collection_modifyitems(items):
    """Numpy's warnings about odd numbers would reach a user's terminal, so they count as faults."""
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.filterwarnings("error::RuntimeWarning"))
            item.add_marker(pytest.mark.filterwarnings("error::SyntaxWarning"))


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def save():
    def save(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def damage():
    """Draw a copy of a text with a few stretches replaced by what matters to parsers."""
    from hypothesis import strategies as st

    junk = st.sampled_from(
        [*"{}[]<>\"',;:|#&*!$=-.0\t\n\r\0 \xa0é", "", "nan", "1e999", "1e308", "-1e308", "9" * 400]
    )

    def damage(data, text):
        for _ in range(data.draw(st.integers(1, 3))):
            at = data.draw(st.integers(0, 10**6)) * 7919 % (len(text) + 1)
            text = text[:at] + data.draw(junk) + text[at + data.draw(st.integers(0, 12)) :]
        return text

    return damage
