import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thoughtkeep.language.words import LANGUAGES, analyse


@pytest.mark.parametrize(
    ("language", "text", "query"),
    [
        ("en", "She was running the migrations", "run migration"),
        ("en", "I bought Priya’s bicycle", "buy priya"),
        ("en", "Café Müller", "cafe muller"),
        ("en", "Встреча в Москве", "москве"),
        ("ru", "Встреча в Москве", "москва"),
        ("de", "Die Häuser an der Straße", "haus strasse"),
        ("fr", "l'hôpital", "hopital"),
        ("hi", "कल दिल्ली जाना है।", "दिल्ली"),
        ("en", "明天下午去银行办理贷款", "银行"),
        ("en", "東京で会議", "会議"),
        ("en", "我的猫叫Mimi", "猫 mimi"),
        ("en", "내일 은행에 간다", "은행"),
        ("en", "Call parseHTTPResponse first", "parse http response"),
        ("en", "Call parseHTTPResponse first", "parsehttpresponse"),
        ("en", "See src/app/user_store.py:42.", "user_store.py"),
        ("en", "Set DATABASE_URL", "database url"),
        ("en", "Ported from C++ to C#.", "c++ c#"),
        ("en", "Pizza night 🍕", "🍕"),
    ],
)
def test_a_query_shares_all_its_terms_with_the_text(language, text, query):
    wanted = set(analyse(query, language))
    assert wanted
    assert wanted <= set(analyse(text, language))


def test_an_identifier_has_a_term_that_its_parts_lack():
    assert set(analyse("ERR_CONN_RESET", "en")) - set(analyse("err conn reset", "en")) == {"err_conn_reset"}


@pytest.mark.parametrize(
    ("language", "text"), [("en", "what is it that I'm doing? don't!"), ("de", "Wo ist das für")]
)
def test_function_words_and_punctuation_give_no_terms(language, text):
    assert analyse(text, language) == []


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(), st.sampled_from([*LANGUAGES, "zh"]))
def test_any_text_gives_terms_that_can_be_hashed(text, language):
    assert all(term.encode() for term in analyse(text + "\0\ud83d", language))
