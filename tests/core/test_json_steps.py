import json
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thoughtkeep.core import json_steps
from thoughtkeep.core.errors import Invalid, TooLarge
from thoughtkeep.core.json_steps import check_shape, read_in_steps, write_in_steps

awkward = st.text('[]{}",\\xé😀', max_size=8)
documents = st.lists(st.recursive(awkward, lambda inner: st.lists(inner) | st.dictionaries(awkward, inner)))


def children(value):
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else None


def depth_of(value):
    return 0 if children(value) is None else 1 + max(map(depth_of, children(value)), default=0)


def values_in(value):
    """An empty list or object counts as holding one."""
    return 0 if children(value) is None else max(len(value), 1) + sum(map(values_in, children(value)))


@given(documents, st.integers(1, 40))
def test_what_is_inside_strings_is_no_structure_wherever_a_step_ends(value, step):
    document, depth, values = json.dumps(value).encode(), depth_of(value), values_in(value)
    with patch.object(json_steps, "STEP", step):
        check_shape(document, max_depth=depth, max_values=values)
        with pytest.raises(Invalid):
            check_shape(document, max_depth=depth - 1, max_values=values)
        with pytest.raises(TooLarge):
            check_shape(document, max_depth=depth, max_values=values - 1)


@given(documents, st.integers(1, 40))
def test_what_is_written_in_steps_reads_back(value, step):
    with patch.object(json_steps, "STEP", step):
        text = "".join(piece.decode() for piece in write_in_steps(value))
    assert read_in_steps(text) == json.loads(text) == value
