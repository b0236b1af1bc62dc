"""Released names of `sim` that have moved (see `finder`). New code has no use for this package."""

from sim.compat.finder import forward

forward(
    {
        "sim.endgame.finish": ("sim.compat.selfplay",),
        "sim.endgame.habits": ("sim.compat.endgame", "sim.endgame.last_good"),
        "sim.endgame.state": ("sim.compat.endgame",),
        "sim.formats.gcg": ("sim.compat.gcg",),
        "sim.jit.inner": ("sim.jit.compiler",),
        "sim.lexicon.lookup": ("sim.compat.lookup",),
        "sim.rules.replay": ("sim.records.replay", "sim.records.positions"),
        "sim.records.replay": ("sim.records.positions",),
        "sim.play.bag": ("sim.compat.bag",),
        "sim.search.plays": ("sim.compat.plays",),
        "sim.selfplay.bag": ("sim.compat.bag", "sim.play.bag"),
        "sim.selfplay.draws": ("sim.play.spelling",),
        "sim.selfplay.endings": ("sim.compat.selfplay", "sim.selfplay.recorders.second_ending"),
        "sim.selfplay.game": ("sim.compat.selfplay", "sim.play.state", "sim.leaves.samples"),
        "sim.selfplay.ghosts": ("sim.compat.recorders", "sim.selfplay.recorders.ghosts"),
        "sim.selfplay.ledger": ("sim.compat.recorders", "sim.selfplay.recorders.ledger"),
        "sim.selfplay.records": ("sim.compat.selfplay",),
        "sim.selfplay.shard": ("sim.compat.selfplay",),
        "sim.selfplay.usage": ("sim.selfplay.recorders.usage",),
    }
)
