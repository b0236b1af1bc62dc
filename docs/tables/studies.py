"""The commands behind the published tables. Each one's JSON is kept, so the work can be resumed."""

import functools
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
NWL, PUBLISHED = "--lexicon nwl23.dawg", "NWL23.klv2"
DEBIAN = "/usr/share/dict/"
LANGUAGES = "american-english", "french", "italian", "swedish", "bulgarian"
_IN_UTF8 = {"swedish": "swedish"}  # a copy in the folder, since Debian's is in Latin-1
BENCHMARK = "python -m tests.benchmarks."
OURS, NEW_BOARD = "THE_DESIGN", "THE_NEW_BOARD"  # each stands for a design's files and options
_DESIGNS = {OURS: "design", NEW_BOARD: "new-board"}
SETS = {
    "standard": "",
    "one-each": "--blanks one-each",
    "valett": "--values valett",
    "crossplay": "--counts H=3,I=8,N=5,S=5,U=3,?=3 --values B=4,G=4,H=3,J=10,K=6,L=2,U=2,V=6,W=5",
    "explo": "--tiles explo.csv",
    "ours": OURS,
    "board": NEW_BOARD,
}
UNSEEN = {
    "expert": ("static", 4000),
    "strong": ("static", 16_000),
    "static": ("club", 10_000),
    "club": ("casual", 10_000),
}
FAIR = "--values builtin/values.csv"
SEATS = {"today": ("", 14.5), "fair": (FAIR, 14.5), "wwf": ("--edition wwf", 10)}  # with the komi
TABLES = {  # by the player and the seats
    (player, seats): f"table-{player}-{seats}"
    for player in ("static", "casual")
    for seats in (2, 3, 4)
}
LARGE_ALPHABETS = {"russian": "ru.txt", "ukrainian": f"{DEBIAN}ukrainian", "slovak": "sk.txt"}
REPEATED = {
    "scrabble": "",
    "wwf": "--edition wwf",
    "twl": "--lexicon TWL06.kwg",
    "club": "--player club",
    "valett": "--values valett",
    "shuffled": "--values A=4,B=1,C=1,D=8,E=3,F=1,G=1,H=2,I=4,J=1,K=3,L=10,M=1,N=4,O=2,P=1,Q=3,"
    "R=1,S=4,T=5,U=3,V=1,W=10,X=4,Y=1,Z=8",
    "bonus-25": "--bingo-bonus 25",
    "fair": FAIR,
}
STUDIES = {
    "builtin": "simctl launch --tolerance 0.25",
    "static": "simctl launch",
    "nwl": f"simctl launch {NWL}",
    "csw": "simctl launch --lexicon csw24.dawg",
    "leaves": f"simctl leaves {NWL} --out nwl.klv2",
    "frozen": f"simctl launch {NWL} --leaves nwl.klv2",
    **{name: f"simctl launch --player {name}" for name in ("casual", "club", "strong")},
    "design": "simctl design",
    **{f"design-{seed}": f"simctl design --seed {seed}" for seed in (1, 2)},
    "new-board": "simctl design --new-board",
    **{f"new-board-{seed}": f"simctl design --new-board --seed {seed}" for seed in (1, 2)},
    "design-small": "simctl design --board small-board.txt",
    "design-four": "simctl design --seats 4",
    "design-ukrainian": f"simctl design --edition ukrainian --lexicon {DEBIAN}ukrainian",
    **{
        f"set-{name}": f"simctl evaluate {options} --games 40000 --match-games 60000 --seed 5"
        for name, options in SETS.items()
    },
    **{
        f"unseen-{better}-{name}": f"simctl match --players {better},{worse} {SETS[name]} "
        f"--games {games} --seed 5"
        for better, (worse, games) in UNSEEN.items()
        for name in ("standard", "ours", "board")
    },
    **{name: f"simctl launch --edition {name}" for name in ("wwf", "wordfeud", "crossplay")},
    "super": "simctl launch --edition super --tolerance 0.5",
    **{
        name: f"simctl launch --edition {name} --lexicon {words}"
        for name, words in LARGE_ALPHABETS.items()
    },
    **{
        name: f"simctl launch --player {player} --seats {seats} --tolerance 0.5"
        for (player, seats), name in TABLES.items()
    },
    "crossplay-plain": "simctl evaluate --edition crossplay "
    "--values B=3,G=2,H=4,J=8,K=5,L=1,U=1,V=4,W=4",
    "french": "simctl launch --edition french --lexicon FRA20.kwg",
    "catalan": "simctl launch --edition catalan --lexicon DISC2.kwg",
    "german": f"simctl launch --edition german --lexicon {DEBIAN}ngerman",
    "spanish": f"simctl launch --edition spanish --lexicon {DEBIAN}spanish",
    **{
        f"auto-{name}": f"simctl launch --tiles auto --lexicon {_IN_UTF8.get(name, DEBIAN + name)}"
        for name in LANGUAGES
    },
    **{
        f"iceland-{name}": f"simctl evaluate --tiles iceland-{name}.csv --lexicon icelandic.txt "
        "--games 100000"
        for name in ("old", "new")
    },
    "people": "simctl evaluate --records records --lexicon csw24.dawg --hidden-racks "
    "--games 100000",
    "reference": f"simctl evaluate {NWL} --leaves {PUBLISHED} --games 1000000",
    "fair": "simctl evaluate --values builtin/values.csv --leaves builtin/leaves.klv2 --seed 7",
    "dealt": "simctl evaluate --blanks dealt --blank-penalty 15 --counts ?=4,S=2",
    "proportional": f"simctl launch {NWL} --method proportional",
    "valett": f"simctl launch {NWL} --values valett --seed 1",
    "learned": f"simctl match nwl.klv2 {PUBLISHED} {NWL} --games 200000",
    **{
        players: f"simctl match {leaves} --players {players} {NWL} --seed 13 --games {games}"
        for players, leaves, games in (
            ("expert,static", f"{PUBLISHED} {PUBLISHED}", 8000),
            ("expert,solver", f"{PUBLISHED} {PUBLISHED}", 3000),
            ("strong,static", f"{PUBLISHED} {PUBLISHED}", 30000),
            ("strong,solver", f"{PUBLISHED} {PUBLISHED}", 5000),
            ("static,club", "learn learn", 2000),
            ("club,casual", "learn learn", 2000),
        )
    },
    "effort": f"simctl match {PUBLISHED} {PUBLISHED} --players expert,static {NWL} --seed 13 "
    "--games 6000 --effort 8",
    "expert": "simctl launch --player expert --tolerance 1.5",
    **{f"seats-{name}": f"simctl evaluate {game}" for name, (game, _) in SEATS.items()},
    **{
        f"komi-{name}": f"simctl evaluate {game} --komi {komi} --games 300000 --seed 1"
        for name, (game, komi) in SEATS.items()
    },
    **{
        f"repeats-{name}": f"simctl evaluate {game} --repeats 20 --games 60000 --match-games 2"
        for name, game in REPEATED.items()
    },
    "last-turn": 'simctl compare --variant "--ending last-turn" --games 100000',
    "last-turn-crossplay": 'simctl compare --edition crossplay --variant "--ending out" '
    "--games 100000",
    "cautious": f'simctl compare {FAIR} --variant "--player cautious.py" --games 100000',
    "cautious-match": "simctl match --player cautious.py --games 40000",
    "errors": f"{BENCHMARK}errors 200",
    "hidden": f"{BENCHMARK}hidden_racks 10000",
    "late": f"{BENCHMARK}late_leaves builtin 30000 7 21",
    "calibration": f"{BENCHMARK}calibration 3000",
    "certificate": f"{BENCHMARK}certificate",
    "certificate-3": f"{BENCHMARK}certificate 200 3",
}


class Studies:
    """`studies[name]` is that one's JSON. It is run first, in `folder`, if need be."""

    def __init__(self, folder):
        self.folder = folder

    @functools.cache  # noqa: B019
    def __getitem__(self, name):
        if not (kept := self.folder / f"{name}.json").exists():
            line = STUDIES[name]
            for mark in filter(line.__contains__, _DESIGNS):
                line = line.replace(mark, shlex.join(self._options_of(_DESIGNS[mark])))
            program, *words = shlex.split(line)
            print(line, flush=True)
            if program == "simctl":
                is_kept = words[0] in ("launch", "design", "compare")
                resumed = ["--resume", "--out", name] if is_kept else []
                words = ["-P", "-m", "cluster.commands.main", *words, *resumed, "--json"]
            place = {"cwd": self.folder, "env": os.environ | {"PYTHONPATH": str(ROOT)}}
            kept.write_bytes(subprocess.check_output([sys.executable, *words], **place))
        return json.loads(kept.read_text())

    def _options_of(self, design):
        board = ["--board", f"{design}/board.txt"] if self[design]["new_board"] else []
        return ["--tiles", f"{design}/tiles.csv", *board, *self[design]["options"]]
