from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from thoughtkeep.memory.sleep.partition import build_graph, divide


def clique(name, size=5):
    return [(f"{name}{one}", f"{name}{other}", 3.0) for one, other in combinations(range(size), 2)]


def graph_of(ties):
    return build_graph({node for tie in ties for node in tie[:2]}, ties)


def leaves(divided):
    return {leaf for domain in divided for leaf in domain}


def again(graph, divided):
    return divide(graph, [frozenset().union(*domain) for domain in divided], leaves(divided))


def test_a_hub_does_not_swallow_the_topics_it_touches():
    ties = [tie for name in "abcd" for tie in clique(name)]
    ties += [("me", f"{name}{number}", 50.0) for name in "abcd" for number in range(5)]
    topics = {frozenset(f"{name}{number}" for number in range(5)) for name in "abcd"}
    assert leaves(divide(graph_of(ties), [], [])) == {*topics, frozenset({"me"})}


def test_many_small_islands_share_one_domain():
    ties = clique("a") + [(f"x{number}", f"y{number}", 1.0) for number in range(20)]
    assert sorted(len(domain) for domain in divide(graph_of(ties), [], [])) == [1, 20]


def test_a_newcomer_changes_only_the_leaf_it_joins():
    ties = [tie for name in "abc" for tie in clique(name)] + [("a0", "b0", 1.0), ("b1", "c0", 1.0)]
    before = divide(graph_of(ties), [], [])
    after = again(graph_of([*ties, ("new", "c3", 1.0)]), before)
    assert leaves(after) - leaves(before) == {frozenset({"new", "c0", "c1", "c2", "c3", "c4"})}


NODES = st.integers(0, 40).map(str)
TIES = st.lists(st.tuples(NODES, NODES, st.integers(1, 5).map(float)), max_size=90)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(TIES, TIES, st.integers(0, 20))
def test_the_division_covers_the_graph_and_is_a_fixed_point(first, added, dropped):
    graph = graph_of(first[dropped:] + added[:15])
    divided = again(graph, divide(graph_of(first), [], []))
    assert sorted(node for leaf in leaves(divided) for node in leaf) == sorted(graph)
    assert set(map(frozenset, again(graph, divided))) == set(map(frozenset, divided))
