import json
import shutil
from pathlib import Path

from nod_conformance.clients.guided.plan import ScenarioPlan
from nod_conformance.core.findings import Trial
from nod_conformance.core.transcript import Line, Note, Transcript

RELEASED = Path(__file__).with_name("trial-0.1.0.json")


def test_progress_in_the_released_format_loads_and_is_saved_with_the_same_fields(tmp_path):
    shutil.copy(RELEASED, tmp_path)
    hello = b'{"id":1,"method":"initialize","params":{"clientInfo":{"name":"ed"}}}'
    current = Trial("minimal", [Transcript([Line(0, "client", hello, "minimal")])])
    plan = ScenarioPlan(tmp_path, current)
    plan.load()
    assert plan.findings["fs-read"].status == "fail"
    assert plan.trials[0].transcripts[0].find_note(Note.CLOSED)

    ScenarioPlan(tmp_path, plan.trials[0]).save()
    (saved,) = set(tmp_path.iterdir()) - {tmp_path / RELEASED.name}
    (again,) = json.loads(saved.read_text())
    assert again["transcripts"][0].pop("protocol") == 1
    assert [again] == json.loads(RELEASED.read_text())
