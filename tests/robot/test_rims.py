import numpy as np

from ontogeny.skills.vision.blobs import blob_of
from ontogeny.skills.vision.rims import by_rim

ROWS, COLUMNS = np.indices((240, 320))


def patch(mask):
    return blob_of(np.column_stack([COLUMNS[mask], ROWS[mask]]), 320, 240)


def test_a_ball_with_a_sliver_hidden_is_placed_better_by_its_rim_than_by_its_middle():
    chance, errors = np.random.default_rng(0), []
    for _ in range(100):
        centre, side = chance.uniform(-50, 50, 2), chance.uniform(0, 2 * np.pi)
        x, y = COLUMNS - 159.5 - centre[0], ROWS - 119.5 - centre[1]
        blob = patch((np.hypot(x, y) < 6) & (x * np.cos(side) + y * np.sin(side) < 4))
        errors.append([np.linalg.norm(b.centre - centre) for b in (blob, by_rim(blob))])
    by_middle, by_its_rim = np.mean(errors, axis=0)
    assert by_its_rim < 0.15 < 0.4 < by_middle


def test_a_marker_that_is_not_round_keeps_its_middle():
    x, y = COLUMNS - 160, ROWS - 120
    lump = patch((np.hypot(x, y) < 7) | (np.hypot(x - 8, y - 2) < 4))
    assert by_rim(lump) is lump
