import pytest

from thoughtkeep.core.inference.models import Models
from thoughtkeep.core.settings import load_settings


@pytest.mark.parametrize("value", ["", " ", "Off"])
def test_a_model_that_is_left_empty_in_the_file_is_not_waited_for(tmp_path, monkeypatch, value):
    monkeypatch.setenv("THOUGHTKEEP_DATA_DIR", str(tmp_path))
    (tmp_path / "config.toml").write_text(f'rerank_model = "{value}"\nentity_model = "{value}"\n')
    missing = " ".join(Models(load_settings()).degraded("en"))
    assert ("embedding model" in missing, "rerank" in missing, "entity" in missing) == (True, False, False)
