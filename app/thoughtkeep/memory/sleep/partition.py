"""Divide an entity graph into domains, and each domain into leaves, with seeded Leiden.

The result is a pure function of the graph and the previous division, and is a fixed point: given its
own output, it returns it again.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from statistics import median
from typing import TypeVar

import graspologic_native

# Each entity's neighbours and the weight of the tie, in both directions.
Graph = Mapping[str, Mapping[str, float]]
Group = frozenset[str]
Label = TypeVar("Label")

SEED = 8421
# A hub is tied to a large share of the graph, to many entities, and to far more than is usual there.
HUB_SHARE = 0.3
HUB_MIN_NEIGHBOURS = 12
HUB_TIMES_MEDIAN = 2
# Once there are this many islands, those too small to be a domain share one.
MAX_ISLANDS = 8
MIN_DOMAIN_SIZE = 4
# Regrouping rewrites summaries and moves familiar topics, so it must gain this much modularity.
REGROUP_GAIN = 0.02


def build_graph(nodes: Iterable[str], ties: Iterable[tuple[str, str, float]]) -> Graph:
    """An undirected graph over `nodes`. Parallel ties add up; ties that leave `nodes` are dropped."""
    graph: dict[str, dict[str, float]] = {node: {} for node in sorted(nodes)}
    for one, other, weight in sorted(ties):
        if one != other and one in graph and other in graph and weight > 0:
            graph[one][other] = graph[other][one] = graph[one].get(other, 0.0) + weight
    return graph


def divide(graph: Graph, old_domains: Iterable[Group], old_leaves: Iterable[Group]) -> list[list[Group]]:
    """The leaves of each domain. A hub ties nothing together: it is a leaf of its own."""
    usual = median([len(ties) for ties in graph.values() if ties] or [0])
    limit = max(HUB_SHARE * len(graph), HUB_MIN_NEIGHBOURS, HUB_TIMES_MEDIAN * usual)
    hubs = {node for node, neighbours in graph.items() if len(neighbours) >= limit}
    plain = _damped(_subgraph(graph, graph.keys() - hubs))
    islands = _components(plain, plain.keys())
    small = [island for island in islands if len(island) < MIN_DOMAIN_SIZE and len(islands) > MAX_ISLANDS]
    domains = _regroup(_subgraph(plain, plain.keys() - set().union(*small)), _labels(old_domains))
    leaf_of = _labels(old_leaves)
    divided = [_regroup(_subgraph(plain, domain), leaf_of) for domain in domains]
    divided.append(small)
    domain_of = _labels(domains)
    for hub in sorted(hubs):
        home = _strongest(graph[hub], domain_of)
        divided[-1 if home is None else home].append(frozenset({hub}))
    return [leaves for leaves in divided if leaves]


def group_newcomers(
    graph: Graph, newcomers: Collection[str], label_of: Mapping[str, Label]
) -> Iterator[tuple[Group, Label | None, bool]]:
    """Newcomers that hang together, the label closest to them, and whether it pulls more than they cohere."""
    for group in _components(graph, newcomers):
        ties: dict[str, float] = defaultdict(float)
        for node in sorted(group):
            for other, weight in graph[node].items():
                ties[other] += weight
        closest = _strongest(ties, label_of)
        pull = math.fsum(weight for other, weight in ties.items() if label_of.get(other) == closest)
        yield group, closest, pull >= math.fsum(ties[node] for node in group) / 2


def _regroup(graph: Graph, old: Mapping[str, int]) -> list[Group]:
    """The old groups with the newcomers added, unless Leiden finds clearly better ones."""
    edges = [(one, other, weight) for one in graph for other, weight in graph[one].items() if one < other]
    if not edges:
        return _components(graph, graph.keys())
    _, found = graspologic_native.leiden(
        edges, None, resolution=1.0, randomness=0.001, iterations=2, use_modularity=True, seed=SEED, trials=1
    )
    fresh = _connected_groups(graph, found)
    kept = _carry_over(graph, old, found)
    return fresh if _modularity(graph, fresh) > _modularity(graph, kept) + REGROUP_GAIN else kept


def _carry_over(graph: Graph, old: Mapping[str, int], found: Mapping[str, int]) -> list[Group]:
    """Keep what still holds together; a newcomer joins its closest group, or else Leiden's."""
    label_of = _labels(group for group in _connected_groups(graph, old) if len(group) > 1)
    newcomers = {}
    for node in sorted(found.keys() - label_of.keys()):
        closest = _strongest(graph[node], label_of)
        newcomers[node] = -1 - found[node] if closest is None else closest
    label_of |= newcomers
    for group in _connected_groups(graph, label_of):
        if len(group) == 1 and graph[node := min(group)]:
            label_of[node] = label_of[max(graph[node], key=graph[node].__getitem__)]
    return _connected_groups(graph, label_of)


def _strongest(ties: Mapping[str, float], label_of: Mapping[str, Label]) -> Label | None:
    pull: dict[Label, float] = defaultdict(float)
    for neighbour, weight in ties.items():
        if neighbour in label_of:
            pull[label_of[neighbour]] += weight
    return max(pull, key=pull.__getitem__, default=None)


def _modularity(graph: Graph, groups: list[Group]) -> float:
    total = math.fsum(weight for ties in graph.values() for weight in ties.values())
    quality = 0.0
    for group in groups:
        ties = [tie for node in group for tie in graph[node].items()]
        inside = math.fsum(weight for neighbour, weight in ties if neighbour in group)
        quality += inside / total - (math.fsum(weight for _, weight in ties) / total) ** 2
    return quality


def _damped(graph: Graph) -> Graph:
    """Weaken the ties of well-connected entities, which say little about what belongs together."""
    degree = {node: len(ties) for node, ties in graph.items()}
    return {
        node: {other: weight / math.sqrt(degree[node] * degree[other]) for other, weight in ties.items()}
        for node, ties in graph.items()
    }


def _subgraph(graph: Graph, nodes: Collection[str]) -> Graph:
    return {
        node: {other: weight for other, weight in graph[node].items() if other in nodes}
        for node in sorted(nodes)
    }


def _labels(groups: Iterable[Group]) -> dict[str, int]:
    return {node: label for label, group in enumerate(groups) for node in group}


def _connected_groups(graph: Graph, label_of: Mapping[str, int]) -> list[Group]:
    """Every node in one group: the connected parts of each label, and the unlabelled alone."""
    members: dict[int | str, set[str]] = defaultdict(set)
    for node in graph:
        members[label_of.get(node, node)].add(node)
    return sorted((part for nodes in members.values() for part in _components(graph, nodes)), key=min)


def _components(graph: Graph, nodes: Collection[str]) -> list[Group]:
    unseen = set(nodes)
    components = []
    for start in sorted(nodes):
        if start not in unseen:
            continue
        unseen.remove(start)
        reached = [start]
        for node in reached:
            fresh = [other for other in graph[node] if other in unseen]
            unseen.difference_update(fresh)
            reached += fresh
        components.append(frozenset(reached))
    return components
