import re

from models.evaluation.splits import PROTOCOLS
from models.registry import MODELS
from scripts.write_settings_reference import PAGE, reference

MANUAL = PAGE.with_name("models.md").read_text(encoding="utf-8")


def test_the_settings_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "Run python scripts/write_settings_reference.py"


def test_the_manual_has_a_row_for_every_model_and_protocol():
    assert {*MODELS, *PROTOCOLS} <= set(re.findall(r"^\| `([\w-]+)` \|", MANUAL, re.MULTILINE))
