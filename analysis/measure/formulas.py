"""How each of `analysis.measure.figures` is worked out, with its error (docs/method.md)."""

import math
import operator
from statistics import NormalDist
from typing import Any, cast

import numpy as np

from analysis.measure.bids import ROUGHEST_DENSITY, Measurement, error, shares, spread_sd_of
from analysis.measure.blocks import Blocks, Formula, Means
from analysis.measure.figures import Figures, SeatFigures
from analysis.measure.stages import rack_luck_share, stage_shares
from analysis.options.run import Objective
from sim.constants import POINT
from sim.rules.ruleset import Rules
from sim.selfplay.recorders.stages import REAL_SHARE
from sim.selfplay.tally import STAGES

_NORMAL = NormalDist()
# Of an even share. If a seat wins less, the margins near a tie say little of the middle one.
_LEAST_WINS = 0.2
# Where few of a thing were seen, the scatter understates its error. So its variance is that of so
# many more, as in Agresti and Coull's interval.
_ADDED_EVENTS = 2
_DENSITY: Formula = operator.itemgetter("density")


def _seats(means: Means) -> int:
    return len(means["wins"])


def _komi(means: Means) -> Any:
    """For each seat, from the shares of wins and the margins' density at a tie. A margin is taken
    to be normal from there to its middle. Where those tell too little, mean spreads are used."""
    wins, sd, seats = means["reduced_wins"], spread_sd_of(means), _seats(means)
    deviations = np.vectorize(_NORMAL.inv_cdf)(np.clip(np.nan_to_num(wins), 0.01, 0.99))
    height = np.mean(np.exp(-(deviations**2) / 2), axis=0) / math.sqrt(2 * math.pi)
    scale = height / np.clip(means["density"], height / (2 * sd), 2 * height / sd)
    is_lopsided = wins.min(axis=0) * seats < _LEAST_WINS
    spreads = np.where(is_lopsided, means["spread"], deviations * scale)
    return (spreads[0] - spreads) * (seats - 1) / seats


def _of_seat(formula: Formula, seat: int) -> Formula:
    return lambda means: formula(means)[seat]


def _per_player(name: str) -> Formula:
    return lambda means: means[name] / _seats(means)


def _rate(name: str) -> Formula:
    """A slow player's weighted replays could carry it out of bounds."""
    return lambda means: np.clip(means[name], 0, 1)


_OF_BLOCKS: dict[str, Formula] = {
    "mean_score": _per_player("score"),
    "spread_sd": spread_sd_of,
    "turns": lambda means: means["turns"],
    "bingos_per_player": _per_player("bingos"),
    "exchanges_per_player": _per_player("exchanges"),
    "stuck_game_rate": _rate("stuck"),
    "first_player_win_rate": _of_seat(_rate("wins"), 0),
    "komi": _of_seat(_komi, 1),
    "opening_bingo_rate": _rate("opening_bingos"),
    "late_bingos_per_game": lambda means: means["late_bingos"],
    "lead_changes": lambda means: means["lead_changes"],
    "comeback_rate": _rate("comebacks"),
}
_EVENTS_PER_PLAYER = "bingos_per_player", "exchanges_per_player"
_EVENTS = (  # the figures that count them
    *_EVENTS_PER_PLAYER,
    *("stuck_game_rate", "opening_bingo_rate", "comeback_rate"),
    *("first_player_win_rate", "late_bingos_per_game", "lead_changes"),
)


def figures_of(measured: Measurement, objective: Objective, rules: Rules) -> Figures:
    found: dict[str, tuple[Any, Any]] = {
        "error": _error(measured, objective),
        **{key: of_blocks(measured.blocks, key) for key in _OF_BLOCKS},
        "win_rate_per_point": _density(measured),
        "luck_share": _tile_luck(measured),
        "rack_luck_share": _rack_luck(measured),
    }
    figures: dict[str, Any] = {"games": measured.games}
    for key in filter(found.__contains__, Figures.__annotations__):
        figures[key], figures[f"{key}_se"] = found[key]
    figures["mean_score"] -= sum(rules.komi) / rules.seats
    if figures["komi"] is not None:
        figures["komi"] += rules.starting_scores[1] / POINT
    for key in _EVENTS:
        size = 1 / rules.seats if key in _EVENTS_PER_PLAYER else 1
        figures[f"{key}_se"] = _with_added_events(figures[f"{key}_se"], size / measured.games)
    return cast(Figures, figures)


def _with_added_events(se: float | None, size: float) -> float | None:
    """One event adds this `size` to the figure."""
    return None if se is None else math.hypot(se, min(size * math.sqrt(_ADDED_EVENTS), 0.5))


def seat_figures(measured: Measurement, rules: Rules) -> SeatFigures:
    blocks, event = measured.blocks, 1 / measured.games
    wins = [_of_seat(_rate("wins"), seat) for seat in range(rules.seats)]
    komis = [_of_seat(_komi, seat) for seat in range(rules.seats)]
    more = zip(map(blocks.value, komis), rules.starting_scores, strict=True)
    return {
        "seat_win_rates": [float(formula(blocks.means)) for formula in wins],
        "seat_win_rates_se": [_with_added_events(blocks.se(formula), event) for formula in wins],
        "seat_komi": [None if komi is None else komi + had / POINT for komi, had in more],
        "seat_komi_se": list(map(blocks.se, komis)),
    }


def of_blocks(blocks: Blocks, key: str) -> tuple[float | None, float | None]:
    """A figure that is made of a block's sums alone, and its standard error."""
    return blocks.value(_OF_BLOCKS[key]), blocks.se(_OF_BLOCKS[key])


def _error(measured: Measurement, objective: Objective) -> tuple[float, float]:
    """Noise only adds to a bid's size. So the standard error includes an estimate of that bias."""
    bids, weights = measured.bids(objective), shares(measured.tiles)
    sizes = np.abs(bids.mean) / np.maximum(bids.se, 1e-12)
    beyond = np.vectorize(_NORMAL.cdf)(-sizes)
    added = 2 * bids.se * (np.vectorize(_NORMAL.pdf)(sizes) - sizes * beyond)
    slopes = weights * np.sign(bids.mean)
    variance = max(float(slopes @ bids.covariance @ slopes), 0) + float(weights @ added) ** 2
    return error(bids.mean, measured.tiles), math.sqrt(variance)


def _density(measured: Measurement) -> tuple[float, float]:
    """Of a seat's margin at zero. The slope of its outcome, which smoothing lowers a little, stands
    in where the blocks have too few close games, or were stored without any density."""
    density, se = measured.blocks.value(_DENSITY), measured.blocks.se(_DENSITY)
    if density and se and se < ROUGHEST_DENSITY * density:
        return density, se
    slope, relative_variance = measured.win_rate_per_point()
    return slope, slope * math.sqrt(relative_variance)


def _tile_luck(measured: Measurement) -> tuple[float, float | None]:
    share = measured.luck_share
    noise = 2 * measured.tiles.kinds * (1 - share) ** 2
    return share, _share_se(measured, 4 * share * (1 - share) ** 2, noise)


def _rack_luck(measured: Measurement) -> tuple[float | None, float | None]:
    """It varies more than one R² would. The stages are fitted apart, so their chance correlations
    stay in it, and each draw's luck has the ghosts' noise."""
    if (share := rack_luck_share(measured)) is None:
        return None, None
    across_stages = max(share**2 - sum(part**2 for part in stage_shares(measured)), 0)
    variance = 4 * share * (1 - share) ** 2 + 2 * across_stages * (3 - 2 * share)
    variance += 4 * share * (1 / REAL_SHARE - 1)
    return share, _share_se(measured, variance, 4 * STAGES * measured.tiles.kinds)


def _share_se(measured: Measurement, variance: float, noise: float) -> float | None:
    """Of an R², by the delta method. One game gives it this `variance`, and if it were truly zero
    it would have `noise` / games². With more seats, each further spread counts as a game. A
    slow player's replayed games count for fewer, as the mean spread's error shows."""
    if (spread_se := measured.blocks.se(lambda means: means["spread"][0])) is None:
        return None
    games = float(measured.games * (measured.seats - 1))
    if measured.tally.sums["replays"] and spread_se:
        games = min(games, (measured.spread_sd / spread_se) ** 2)
    return min(math.sqrt(variance / games + noise / games**2), 0.5)


def correlation(first: Blocks, second: Blocks, key: str) -> float:
    """Between two batches' errors in one figure. Luck and bids are measured by products of draws
    and outcomes, which blocks do not hold. The spread stands in for the draws in those."""
    if key in ("luck_share", "rack_luck_share"):
        return first.correlation(second, spread_sd_of)
    if key == "error":
        draws = first.correlation(second, lambda means: means["spread"][0])
        return draws * first.correlation(second, lambda means: means["reduced_wins"][0])
    if key == "win_rate_per_point":
        return first.correlation(second, _DENSITY)
    return first.correlation(second, _OF_BLOCKS.get(key, lambda means: means["entrant_wins"]))


def bag_share(blocks: Blocks, repeats: int) -> tuple[float | None, float | None]:
    """Of games in which each deal is played so many times: the intraclass correlation of a seat's
    scores, and its standard error."""

    def share(means: Means) -> Any:
        of_means = (means["score"] ** 2 + means["spread"][0] ** 2) / 2  # both seats' squares
        between = means["score_products"] * 2 / (repeats - 1) - of_means
        return between / np.maximum(means["score_squares"] - of_means, 1e-9)

    return blocks.value(lambda means: np.clip(share(means), 0, 1)), blocks.se(share)
