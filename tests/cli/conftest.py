from typing import NamedTuple

import pytest

from kibitz.service.cli.main import main

LOG = """\
Robot log;;;
Episode;Label;Reward;Terminated
1;door;0;FALSE
1;key;0;FALSE
1;;0;FALSE
1;door;0,5;TRUE
2;;0;FALSE
2;key;0;FALSE
2;key;0;FALSE
2;door;0,5;TRUE
"""


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def kibitz(capsys, tmp_path, monkeypatch):
    """Run the command in an empty folder but for log.csv."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "log.csv").write_text(LOG, encoding="utf-8-sig")

    def run(line, *more):
        with pytest.raises(SystemExit) as ended:
            main([*line.split(), *more])
        return Outcome(ended.value.code, *capsys.readouterr())

    return run
