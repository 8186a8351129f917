"""Group observations that are joined by shared tags."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

MIN_GROUP = 3
# From this many observations on, a tag on over half of them describes the space, not a topic.
CROWD = 20


def group_by_tags(tags: Sequence[Collection[int]]) -> list[list[int]]:
    """The positions of each group of three or more, by union-find over their tags."""
    uses = Counter(tag for own in tags for tag in set(own))
    parent = list(range(len(tags)))

    def root(position: int) -> int:
        while parent[position] != position:
            parent[position] = parent[parent[position]]
            position = parent[position]
        return position

    first_with: dict[int, int] = {}
    for position, own in enumerate(tags):
        for tag in own:
            if len(tags) < CROWD or uses[tag] * 2 <= len(tags):
                parent[root(position)] = root(first_with.setdefault(tag, position))

    groups = defaultdict(list)
    for position in range(len(tags)):
        groups[root(position)].append(position)
    return [group for group in groups.values() if len(group) >= MIN_GROUP]
