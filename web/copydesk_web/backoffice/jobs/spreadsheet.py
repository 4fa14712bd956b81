"""CSV in which every cell stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# A spreadsheet would run these as a formula, or turn them into a number, a date, a truth value or an error.
_NOT_TAKEN_AS_TEXT = re.compile(
    r"""[\t\r] | \s*+ (?:
        [-=+@－＝＋＠]
      | [(.$€£¥\s]*+ \d
      | (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) [a-z]*+ \W*+ \d [\d\W]*+ \Z
      | (?:true|false) \s*+ \Z
      | \# \w++ [/!?]
    )""",
    re.IGNORECASE | re.VERBOSE,
)


def csv_of(rows: Iterable[Sequence[str]]) -> bytes:
    """With a byte order mark, without which Excel does not read UTF-8."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(
        [f"'{cell}" if _NOT_TAKEN_AS_TEXT.match(cell) else cell for cell in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig")
