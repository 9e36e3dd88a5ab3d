import pytest


@pytest.fixture
def runs(tmp_path, monkeypatch):
    """How many times the suite has run since this was last asked."""
    log = tmp_path / "runs"
    log.touch()
    monkeypatch.setenv("RUN_LOG", str(log))

    def since():
        number = len(log.read_text())
        log.write_text("")
        return number

    return since
