"""Draws the glossary's pictures beside this file: each rank's data before and after each collective."""
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterable

RANKS = range(3)
LETTERS = "ABC"
COLOURS = ["#9fd0f2", "#f8d082", "#9adcc2"]
BLOCK, ROW, TOP, LEFT, GAP = 76, 32, 30, 62, 56  # in pixels


@dataclass
class Block:
    sources: Iterable[int]  # the ranks whose data is summed in it
    index: int | None = None  # its place in their inputs, if those have several blocks
    length: float = 1

    def label(self) -> str:
        return "+".join(LETTERS[rank] + ("" if self.index is None else str(self.index)) for rank in self.sources)


Buffers = Callable[[int], list[Block]]


def own(rank: int) -> list[Block]:
    return [Block([rank])]


def own_blocks(rank: int) -> list[Block]:
    return [Block([rank], index) for index in RANKS]


def everyones(_: int) -> list[Block]:
    return [Block([source]) for source in RANKS]


def total(_: int) -> list[Block]:
    return [Block(RANKS)]


def uneven(rank: int) -> list[Block]:
    return [Block([rank], length=[0.5, 1.6, 0.9][rank])]


def on_root(buffers: Buffers) -> Buffers:
    return lambda rank: buffers(rank) if rank == 0 else []


COLLECTIVES: dict[str, tuple[Buffers, Buffers]] = {
    "broadcast": (on_root(own), lambda rank: own(0)),
    "reduce": (own, on_root(total)),
    "allreduce": (own, total),
    "gather": (own, on_root(everyones)),
    "scatter": (on_root(own_blocks), lambda rank: [Block([0], rank)]),
    "allgather": (own, everyones),
    "reduce-scatter": (own_blocks, lambda rank: [Block(RANKS, rank)]),
    "alltoall": (own_blocks, lambda rank: [Block([source], rank) for source in RANKS]),
    "scan": (own, lambda rank: [Block(range(rank + 1))]),
    "exscan": (own, lambda rank: [Block(range(rank))] if rank else []),
    "send": (on_root(own), lambda rank: own(0) if rank == 1 else []),
    "sendrecv": (own, lambda rank: own((rank - 1) % len(RANKS))),
    "allgatherv": (uneven, lambda rank: [block for source in RANKS for block in uneven(source)]),
}


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{words}</text>'


def box(x: float, y: float, width: float, colours: list[str], label: str) -> str:
    """A labelled rectangle with a stripe of each colour."""
    stripe = width / len(colours)
    stripes = "".join(f'<rect x="{x + i * stripe:g}" y="{y}" width="{stripe:g}" height="26" fill="{colour}"/>'
                      for i, colour in enumerate(colours))
    outline = f'<rect x="{x:g}" y="{y}" width="{width:g}" height="26" fill="none" stroke="#5f6b76"/>'
    return stripes + outline + text(x + width / 2, y + 17, label)


def column(left: float, heading: str, buffers: Buffers) -> tuple[list[str], float]:
    """The shapes of every rank's buffer, and where the longest ends."""
    shapes, right = [text(left, TOP - 10, heading, "start")], left
    for rank in RANKS:
        x = left
        for block in buffers(rank):
            colours = [COLOURS[source] for source in block.sources]
            shapes.append(box(x, TOP + rank * ROW, block.length * BLOCK, colours, block.label()))
            x += block.length * BLOCK
        right = max(right, x)
    return shapes, right


def collective(before: Buffers, after: Buffers) -> tuple[list[str], float]:
    inputs, middle = column(LEFT, "before", before)
    outputs, right = column(middle + GAP, "after", after)
    arrow = f'<path d="M{middle + 14:g} {TOP + ROW + 13}h28m-8 -6l8 6l-8 6" fill="none" stroke="#1f2933"/>'
    return [*inputs, arrow, *outputs], right


def barrier() -> tuple[list[str], float]:
    """It moves no data, so its picture is a timeline."""
    entries = [90, 260, 160]
    end = max(entries)
    shapes = [text(LEFT, TOP - 10, "time &#8594;", "start"), text(LEFT + end, TOP - 10, "the last rank arrives")]
    for rank, entry in enumerate(entries):
        y = TOP + rank * ROW
        shapes += [box(LEFT, y, entry, [COLOURS[rank]], "works"), box(LEFT + end, y, BLOCK, [COLOURS[rank]], "goes on")]
        if entry < end:
            shapes.append(box(LEFT + entry, y, end - entry, ["#fff"], "waits"))
    return shapes, LEFT + end + BLOCK


def save(name: str, shapes: list[str], right: float) -> None:
    """On a light background of its own, so that it reads on a dark page too."""
    size = f'width="{right + 12:g}" height="{TOP + len(RANKS) * ROW + 6}"'
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#1f2933">',
             f'<rect {size} rx="6" fill="#f3f5f7"/>',
             *(text(12, TOP + rank * ROW + 17, f"rank {rank}", "start") for rank in RANKS), *shapes, "</svg>"]
    Path(__file__).with_name(f"{name}.svg").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    for name, (before, after) in COLLECTIVES.items():
        save(name, *collective(before, after))
    save("barrier", *barrier())
