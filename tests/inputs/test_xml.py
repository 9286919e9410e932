"""Properties of the converter to BehaviorTree.CPP's XML and back."""

from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from hypothesis import example, given
from hypothesis import strategies as st

from ontogeny.agent import api
from ontogeny.agent.authoring.btcpp import convert
from ontogeny.behaviours.engine.registry import Registry
from ontogeny.hardware.documents import BadInput, dump

REGISTRY = Registry()
words = st.lists(st.sampled_from([*"<>&\"';{}=@\\ \n\t\x1baé1.", "$$", "json:"]), max_size=4)
texts = words.map(lambda parts: normalize("NFC", "w" + "".join(parts)))
statuses = st.lists(st.sampled_from(["running", "success", "failure"]), min_size=1, max_size=3)
leaves = st.one_of(
    st.sampled_from(["succeed", "fail", {"condition": "$n < 2"}, {"set": {"n": "$n + 1"}}]),
    st.builds(lambda each: {"script": {"statuses": each}}, statuses),
    st.builds(lambda text: {"say": {"message": text}}, texts),
    st.builds(lambda text: {"fail": {"reason": text}}, texts),
    st.builds(lambda text: {"succeed": {"name": text}}, texts),
    st.builds(lambda value: {"set": {"v": value}}, texts | st.lists(texts | st.integers(0, 9))),
    st.builds(lambda seconds: {"wait": seconds}, st.sampled_from([0, 0.05, 0.0335, "$n / 10"])),
)
COMPOSITES = ["sequence", "selector", "reactive_sequence", "reactive_selector", "parallel"]
DECORATORS = {
    "invert": {},
    "force_success": {},
    "run_once": {},
    "retry": {"attempts": 2},
    "repeat": {"times": 3},
    "timeout": {"seconds": 0.1},
    "guard": {"condition": "$n != 1"},
}


def parents(inner):
    children = st.lists(inner, min_size=1, max_size=3)
    return st.one_of(
        st.builds(lambda kind, nodes: {kind: nodes}, st.sampled_from(COMPOSITES), children),
        st.builds(
            lambda kind, node: {kind: {**DECORATORS[kind], "child": node}},
            st.sampled_from(sorted(DECORATORS)),
            inner,
        ),
    )


def behaviour(path):
    played = api.play(path, ticks=12)
    return played.trace, played.said, played.variables


@example(root={"set": {"v": "C:\\new\\"}}, description="")
@given(st.recursive(leaves, parents, max_leaves=6), texts)
def test_a_tree_does_the_same_after_a_trip_through_xml(save, root, description):
    tree = save("a.yaml", dump({"description": description, "inputs": {"n": 0}, "root": root}))
    try:
        convert(str(tree), Path("a.xml"), REGISTRY)
    except BadInput as error:
        assert "XML cannot hold '\\x1b'" in str(error)
        return
    assert convert("a.xml", Path("back.yaml"), REGISTRY).warnings == []
    assert behaviour("back.yaml") == behaviour(tree)


XML = """<root BTCPP_format="4" main_tree_to_execute="Main">
<BehaviorTree ID="Main"><Sequence name="job">
<Script code="n := 3; door := 'shut'; n += 0x1"/>
<Repeat num_cycles="3"><Open side="{door}" speed="0.5" _skipIf="n == 2"/></Repeat>
<Parallel success_count="-1"><Sleep msec="1500"/><SetBlackboard output_key="a" value="1"/>
</Parallel>
<Switch2 variable="{n}" case_1="1" case_2="2"><A/><A/><set values='json:{"a": 1}'/></Switch2>
<SubTree ID="Inner" _autoremap="true" k="{n}"/></Sequence></BehaviorTree>
<BehaviorTree ID="Inner"><ScriptCondition code="n &gt; 2 &amp;&amp; !k"/></BehaviorTree>
<TreeNodesModel><Action ID="Open"><input_port name="side" default="right">Side</input_port></Action>
<SubTree ID="Inner"><inout_port name="k" type="int" default="1"/></SubTree></TreeNodesModel>
</root>"""


def test_the_sample_converts(save):
    assert convert(str(save("a.xml", XML)), Path("a.yaml"), REGISTRY).placeholders == ["open", "a"]


@given(st.data())
def test_damaged_xml_is_converted_or_refused(save, damage, data):
    parts = XML.split('"')  # Every second part is an attribute's value, where the XML stays valid.
    at = data.draw(st.sampled_from(range(len(parts))))
    parts[at] = damage(data, parts[at])
    with suppress(BadInput):
        done = convert(str(save("a.xml", '"'.join(parts))), Path("a.yaml"), REGISTRY, force=True)
        assert done.files[0].read_text("utf-8")
