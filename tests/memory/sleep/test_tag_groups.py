from thoughtkeep.memory.sleep.tag_groups import group_by_tags


def test_tags_join_observations_through_each_other():
    assert group_by_tags([[1], [9], [1, 2], [], [2], [9]]) == [[0, 2, 4]]


def test_a_tag_on_most_of_a_crowd_joins_nothing():
    tags = [[0, 1]] * 3 + [[0]] * 8 + [[]] * 9
    assert group_by_tags(tags) == [[0, 1, 2]]
    assert group_by_tags(tags[:19]) == [list(range(11))]
