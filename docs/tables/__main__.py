"""Makes the manual's tables and charts again (docs/developing.md).

    python -m docs.tables [FOLDER]

Without a folder, only the tables that need no games are written.
"""

import sys
from pathlib import Path

from docs.tables import charts, tables
from docs.tables.studies import ROOT, Studies

studies = Studies(Path(sys.argv[1]).absolute()) if sys.argv[1:] else None
for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))):
    page.write_text(tables.filled(page.read_text("utf-8"), studies), "utf-8")
if studies:
    (ROOT / "docs/bids.svg").write_bytes((studies.folder / "builtin/figures/bids.svg").read_bytes())
    (ROOT / "docs/players.svg").write_bytes(charts.players(studies))
