"""What the second ending once did to the bag."""

from sim.jit import Record, kernel
from sim.play.bag import below


@kernel
def reshuffle(bag: Record, seed: int) -> None:
    bag.random.seed = seed
    for end in range(bag.front + 1, bag.back):
        place = bag.front + below(bag.random, end - bag.front + 1)
        bag.tiles[end], bag.tiles[place] = bag.tiles[place], bag.tiles[end]
