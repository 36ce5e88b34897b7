"""What the cells of a table of steps mean, as spreadsheets and people write them."""

import math
import re
import unicodedata
from collections.abc import Sequence

from kibitz.core.automata.guards import check_name
from kibitz.core.automata.traces import ENDED, GOES_ON, UNKNOWN
from kibitz.core.errors import InputError
from kibitz.core.limits import DISTINCT_LABELS

_FLAGS = {
    "": UNKNOWN,
    **dict.fromkeys(("1", "true", "yes", "y", "x", "wahr", "vrai", "verdadero"), ENDED),
    **dict.fromkeys(("0", "false", "no", "n", "falsch", "faux", "falso"), GOES_ON),
}
_ZERO_DECIMALS = re.compile(r"(?<=\d)[.,]0+$")
_NOT_OBSERVED = {"", "nan", "na", "n/a", "#n/a", "<na>", "null", "none"}
_SUMMARIES = {"total", "totals", "sum", "mean", "average"}
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_AROUND_NAMES = re.compile(r"""[\s,;\[\](){}'"]+""")


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip()


def flag_in(cell: str) -> int | None:
    """1 or 0, -1 for an empty cell, and None for anything else."""
    return _FLAGS.get(_ZERO_DECIMALS.sub("", tidy(cell).lower()))


def read_flag(cell: str) -> int:
    flag = flag_in(cell)
    if flag is None:
        raise InputError(f"{cell!r} is not 0, 1, true or false")
    return flag


def read_number(cell: str) -> float:
    try:
        number = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        hint = "; write it like -1250.5" if re.search("[1-9]", cell) else ""
        raise InputError(f"{cell!r} is not a number{hint}") from None
    if not math.isfinite(number):
        raise InputError(f"{cell!r} is not a finite number")
    return number


def read_step(cell: str) -> float:
    # Steps are whole, so a mark before three digits can only part thousands.
    return read_number(re.sub("[.,]", "", cell) if _MAY_BE_THOUSANDS.fullmatch(cell) else cell)


class Rewards:
    """Reads rewards, and notes which decimal marks they use."""

    def __init__(self, delimiter: str) -> None:
        self._usual_mark = "," if delimiter == ";" else "."
        self._sure_marks: set[str] = set()
        self._doubtful: dict[str, str] = {}

    def read(self, cell: str) -> float:
        cell = cell.strip()
        if cell.lower() in _NOT_OBSERVED:
            return math.nan
        mark = "," if "," in cell else "." if "." in cell else None
        if mark and _MAY_BE_THOUSANDS.fullmatch(cell):
            self._doubtful.setdefault(mark, cell)
        elif mark:
            self._sure_marks.add(mark)
        return read_number(cell)

    def check_marks(self) -> None:
        """Refuse a reward like 1,250 unless the rest of the table shows its mark to be decimal."""
        for mark, cell in self._doubtful.items():
            if (self._sure_marks or {self._usual_mark}) != {mark}:
                whole = cell.replace(mark, "")
                raise InputError(
                    f"column 'reward': {cell!r} may mean {whole} or {read_number(cell):g}; "
                    "use one decimal mark throughout, and no thousands separator"
                )


class Episodes:
    """Numbers episodes in the order of their first rows."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def read(self, cell: str) -> int:
        name = cell.strip()
        if not name:
            raise InputError("it is empty; name the episode on every row")
        if name.lower() in _SUMMARIES:
            raise InputError(f"{name!r} looks like a summary, not a step; remove the row")
        return self.numbers.setdefault(name, len(self.numbers))


class Labels:
    """Numbers labels, from a cell of names or from one 0/1 cell for each proposition."""

    def __init__(self, columns: Sequence[str]) -> None:
        self.numbers: dict[tuple[str, ...], int] = {}
        self._columns = columns
        self._spellings: dict[str, str] = {}
        self._truths: dict[str, bool] = {}

    def read_names(self, cell: str) -> int:
        return self._number([self._name(name) for name in _AROUND_NAMES.split(tidy(cell)) if name])

    def read_flags(self, cells: Sequence[str]) -> int:
        for name, cell in zip(self._columns, cells, strict=True):
            if cell not in self._truths:
                if flag_in(cell) is None:
                    raise InputError(
                        f"{cell!r} under {name!r} is not 0 or 1; "
                        "mend it, or remove the column if it is no proposition"
                    )
                self._truths[cell] = flag_in(cell) == 1
        truths = map(self._truths.__getitem__, cells)
        return self._number([name for name, on in zip(self._columns, truths, strict=True) if on])

    def _name(self, name: str) -> str:
        # Spreadsheets capitalise what is typed. Single letters, though, do differ by case.
        first = self._spellings.setdefault(name.lower() if len(name) > 1 else name, name)
        if first != name:
            raise InputError(f"{name!r} and {first!r} differ only in letter case; use one spelling")
        return check_name(first)

    def _number(self, names: list[str]) -> int:
        number = self.numbers.setdefault(tuple(names), len(self.numbers))
        if number % 1024 == 0:
            DISTINCT_LABELS.check(number)
        return number
