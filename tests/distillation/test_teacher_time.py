from mc_plugins.data.squad_reader import SquadReader
from mc_plugins.distillation.teacher import Teacher, teacher_seconds
from mc_plugins.locations import SAMPLE
from mc_reader.locations import SHIPPED_READER
from tests import runs


def test_a_run_that_finds_its_lessons_in_the_cache_is_charged_what_they_took_to_make(tmp_path):
    for run in ("first", "second"):
        teacher = Teacher(str(runs.tiny_teacher()), cache=str(tmp_path), serialization_dir=str(tmp_path / run))
        list(SquadReader(word_pieces=str(SHIPPED_READER), teacher=teacher, max_instances=4).read(SAMPLE / "dev.json"))
    assert teacher_seconds(tmp_path / "second") == teacher_seconds(tmp_path / "first") > 0
    assert teacher_seconds(tmp_path / "untaught") is None
