import numpy as np
import pytest

from ontogeny.behaviours.engine.context import Context
from ontogeny.behaviours.engine.loader import load_tree
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.behaviours.plans import written
from ontogeny.skills.maps.near_space import Thing
from ontogeny.skills.tasks import spots
from ontogeny.skills.tasks.affordances import Affordances
from ontogeny.skills.tasks.events import Moment, find_carries
from ontogeny.skills.tasks.lessons import learn_by_watching
from ontogeny.skills.tasks.relations import Relation
from ontogeny.skills.tasks.task import shared, understand

ABOVE, SIDE = np.array([0, 0, 0.05]), np.array([0.05, 0, 0.01])
START = {"red": (0.3, 0.0), "green": (0.3, -0.2), "blue": (0.1, 0.2)}


def cube(x, y, z=0.02):
    return Thing(np.array([x, y, z]), "cube", 0.04, 0.0)


def shown(*moves, start=START, hand=ABOVE, hidden=False):
    """Return the moments of carrying toys, by way of any places, each to the last."""
    now, moments = {name: cube(*at) for name, at in start.items()}, []

    def add(count, held=None, seen=True):
        for _ in range(count):
            things = {name: thing for name, thing in now.items() if seen or name != held}
            moments.append(Moment(len(moments) / 10, things, {held: hand} if held else {}))

    add(5)
    for name, *places in moves:
        add(3, name)
        for place in places:
            now[name] = cube(*place)
            add(8, name, seen=not hidden)
        add(5)
    return moments


def goals(*moves, copy="moves", **options):
    return [str(goal) for goal in understand(*find_carries(shown(*moves, **options)), copy).goals]


@pytest.mark.parametrize(
    ("end", "goal"),
    [
        ((0.3, -0.125), "left of green"),
        ((0.3, -0.275), "right of green"),
        ((0.225, -0.2), "in front of green"),
        ((0.375, -0.2), "behind green"),
        ((0.3, -0.2, 0.06), "on green"),
        ((0.5, 0.1), "at 0.50, 0.10"),
    ],
)
@pytest.mark.parametrize("hidden", [False, True])
def test_a_move_means_the_relation_that_it_makes(end, goal, hidden):
    assert goals(("red", (0.3, -0.1, 0.2), end), hidden=hidden) == [f"red {goal}"]


def test_between():
    start = START | {"blue": (0.3, -0.35)}
    assert goals(("red", (0.3, -0.275)), start=start) == ["red between blue and green"]


def test_a_move_that_changes_no_relation_is_metric():
    start = START | {"red": (0.27, -0.125)}
    assert goals(("red", (0.33, -0.125)), start=start) == ["red at 0.33, -0.12"]


def test_slips_and_undone_moves_are_dropped():
    moves = (
        ("red", (0.5, 0.3)),
        ("blue", (0.5, -0.3)),
        ("red", (0.3, 0.0)),
        ("blue", (0.3, -0.2, 0.06)),
    )
    task = understand(*find_carries(shown(*moves)))
    assert [str(goal) for goal in task.goals] == ["blue on green"]
    assert any("red" in why and "put back" in why for why in task.dropped)


def test_a_swap_is_three_moves_and_its_outcome_two():
    swap = ("red", (0.5, 0.3)), ("green", START["red"]), ("red", START["green"])
    assert goals(*swap) == ["red aside", "green where red was", "red where green was"]
    assert goals(*swap, copy="outcome") == ["green where red was", "red where green was"]


def test_several_demonstrations_keep_what_they_share():
    start = START | {"pink": (0.6, 0.4)}
    red, blue = ("red", (0.3, -0.2, 0.06)), ("blue", (0.1, -0.4))
    once = shown(red, blue, ("pink", (0.8, 0.0)), start=start)
    again = shown(blue, red, ("pink", (0.8, 0.6)), start=start)
    tasks = [understand(*find_carries(moments)) for moments in (once, again)]
    task = shared(tasks)
    assert [(str(goal), goal.after) for goal in task.goals] == [
        ("red on green", ()),
        ("blue at 0.10, -0.40", ()),
    ]
    assert [goal.after for goal in shared([tasks[0]] * 2).goals] == [(), (0,), (0, 1)]


def test_the_written_tree_loads_with_a_named_and_commented_subtree_for_each_goal(tmp_path):
    task = understand(*find_carries(shown(("red", (0.3, -0.2, 0.06)), ("blue", (0.5, 0.5)))))
    (path := tmp_path / "task.yaml").write_text(written(task, None, ["from a\nfile"]))
    names = [node.name for node in load_tree(path, Context(), Registry()).nodes]
    assert {"red on green", "blue at its spot"} <= {*names}
    assert "# 0.7 to 0.8 s: take red from above, and put it on green." in path.read_text()


def test_what_is_in_the_way_is_cleared_from_the_top():
    things = {
        "red": cube(0.3, 0),
        "green": cube(0.3, -0.2),
        "blue": cube(0.3, -0.125),
        "pink": cube(0.3, -0.125, 0.06),
    }
    goal, area = Relation("left_of", ("green",)), np.array([[0.2, -0.3], [0.4, 0.1]])
    spot = spots.destination(goal, "red", things, area)
    assert spots.obstacle(goal, "red", things, spot) == "pink"
    assert spots.holds(goal, "blue", things)
    assert not spots.holds(goal, "pink", things)


def test_watching_teaches_the_kind_of_grasp_and_what_bears_a_load():
    knows = Affordances({})
    for _ in range(2):
        learn_by_watching(knows, shown(("red", (0.3, -0.2, 0.06)), hand=SIDE))
    verdicts = [knows.verdict("cube", each) for each in ("grasp_side", "grasp_above", "supports")]
    assert verdicts == [True, None, True]
    for _ in range(2):
        knows.note(cube(0, 0), "supports", "tried", False)
    assert knows.verdict("cube", "supports") is False
