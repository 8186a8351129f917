"""The readers, on small files of our own in each set's shape."""

import json
from datetime import UTC, datetime

import click
import pytest

from evals.datasets import READERS
from evals.datasets import read as read_checked
from evals.datasets.catalogue import read_catalogue


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def test_locomo_orders_sessions_by_number_and_keeps_only_evidence_that_names_a_turn(tmp_path):
    chat = {
        "session_10": [{"speaker": "Bo", "dia_id": "D10:1", "text": "Sold it."}],
        "session_10_date_time": "9:05 am on 2 June, 2023",
        "session_2": [
            {"speaker": "Al", "dia_id": "D2:1", "text": "Hi."},
            {"speaker": "Bo", "dia_id": "D2:2", "text": "My boat.", "blip_caption": "a red boat"},
        ],
        "session_2_date_time": "1:56 pm on 8 May, 2023",
    }
    qa = [
        {"question": "The boat?", "answer": 2023, "evidence": ["D2:2; D10:1", "D7:7"], "category": 1},
        {"question": "No turn?", "answer": "x", "evidence": ["D7:7"], "category": 4},
        {"question": "Adversarial?", "evidence": ["D2:1"], "category": 5},
    ]
    (read,) = READERS["locomo"](
        written(tmp_path / "a.json", [{"sample_id": "c", "conversation": chat, "qa": qa}])
    )

    assert read.turns[1].draft() == {
        "text": "Bo: My boat. [photo: a red boat]",
        "captured_at": "2023-05-08T13:56:30+00:00",
        "client_id": "D2:2",
        "thread": "session_2",
        "speaker": "Bo",
    }
    assert read.as_of == datetime(2023, 6, 2, 9, 5, tzinfo=UTC)
    assert [(each.gold, each.answer) for each in read.questions] == [({"D2:2", "D10:1"}, "2023")]


def test_beam_keeps_the_users_messages_on_a_clock_that_only_moves_forward(tmp_path):
    messages = [
        {"role": "user", "id": 0, "time_anchor": "March-15-2024", "content": "It takes 800 ms ->-> 1,1"},
        {"role": "assistant", "id": 1, "content": "Try a cache."},
        {"role": "user", "id": 2, "time_anchor": "March-01-2024", "content": "Now 250 ms"},
    ]
    probes = {
        "knowledge_update": [
            {"question": "Speed?", "source_chat_ids": {"original_info": [0], "updated_info": [2]}}
        ],
        "information_extraction": [{"question": "Advice?", "source_chat_ids": [0, 1]}],
        "summarization": [{"question": "All?", "source_chat_ids": [0]}],
        "abstention": [{"question": "Unknown?"}],
    }
    written(tmp_path / "1/chat.json", [{"batch_number": 1, "turns": [messages]}])
    written(tmp_path / "1/probing_questions.json", probes)
    (read,) = READERS["beam"](tmp_path)

    assert [(turn.text, f"{turn.captured_at:%d %H:%M}") for turn in read.turns] == [
        ("It takes 800 ms", "15 09:00"),
        ("Now 250 ms", "15 09:01"),
    ]
    assert [(each.gold, each.newer, each.older) for each in read.questions] == [({"0", "2"}, {"2"}, {"0"})]


def test_longmemeval_gives_each_question_its_history_in_order_of_time(tmp_path):
    def item(name, role):
        return {
            "question_id": name,
            "question_type": "knowledge-update",
            "question": "How many cats?",
            "answer": 3,
            "question_date": "2023/05/30 (Tue) 23:40",
            "haystack_dates": ["2023/05/20 (Sat) 02:21", "2023/04/01 (Sat) 10:00"],
            "haystack_sessions": [
                [{"role": role, "content": "Three cats now.", "has_answer": True}],
                [
                    {"role": "user", "content": "Hello."},
                    {"role": role, "content": "Two cats.", "has_answer": True},
                ],
            ],
        }

    items = [item("a", "user"), item("b", "assistant"), item("c_abs", "user")]
    update, unanswerable = READERS["longmemeval"](written(tmp_path / "a.json", items))

    assert [turn.text for turn in update.turns] == ["Hello.", "Two cats.", "Three cats now."]
    assert (update.questions[0].newer, update.questions[0].older) == ({"0:0"}, {"1:1"})
    assert update.as_of == datetime(2023, 5, 30, 23, 40, tzinfo=UTC)
    assert not unanswerable.questions[0].gold


def test_every_label_of_the_catalogue_names_a_thought_and_an_update_is_the_later_one():
    stores = read_catalogue()
    assert sum(bool(question.gold) for store in stores for question in store.questions) >= 100
    for store in stores:
        times = {turn.id: turn.captured_at for turn in store.turns}
        for question in store.questions:
            assert question.gold <= times.keys()
            assert bool(question.gold) == bool(question.answer) == (question.kind != "unanswerable")
            assert all(times[new] > times[old] for new in question.newer for old in question.older)


@pytest.mark.parametrize(
    ("name", "given", "content", "reason"),
    [
        ("locomo", "1/chat.json", '[{"question_id": "a"}]', "it has no field 'conversation'"),
        ("locomo", "1/chat.json", "[{},]", "line 1 column 5|line 1 column 4"),
        ("longmemeval", "1/chat.json", "", "cannot be read as longmemeval"),
        ("longmemeval", "1/chat.json", "{}", "holds no longmemeval question"),
        ("beam", "1", "[]", "holds no beam question"),
        ("beam", ".", '[{"turns": [[{"role": "user", "content": null}]]}]', "cannot be read as beam"),
        ("beam", ".", "[]", "probing_questions.json"),
    ],
)
def test_the_wrong_path_stops_a_run_with_the_reason(tmp_path, name, given, content, reason):
    written(tmp_path / "1/chat.json", None).write_text(content)
    with pytest.raises(click.ClickException, match=reason):
        read_checked(name, tmp_path / given)


def test_a_locomo_category_may_be_text(tmp_path):
    chat = {
        "session_1": [{"speaker": "Bo", "dia_id": "D1:1", "text": "Sold it."}],
        "session_1_date_time": "9:05 am on 2 June, 2023",
    }
    qa = [{"question": "The boat?", "answer": "sold", "evidence": ["D1:1"], "category": "4"}]
    path = written(tmp_path / "a.json", [{"sample_id": "c", "conversation": chat, "qa": qa}])
    assert read_checked("locomo", path)[0].questions[0].kind == "single_hop"
