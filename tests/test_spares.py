"""The workers that are kept warm for the next theory."""

import mlrules as ml
from mlrules.engine import worker
from mlrules.engine.session import Session


def test_a_struck_worker_is_not_kept_though_it_is_slow_to_die(monkeypatch):
    session = Session(ml.Theory(), timeout=30, memory=512)
    struck = session._worker
    monkeypatch.setattr(worker, "_spare", [])
    with monkeypatch.context() as slow:
        slow.setattr(struck._process, "kill", lambda: None)
        session.abort()
    session.close()
    assert (worker._spare, struck.alive) == ([], False)
