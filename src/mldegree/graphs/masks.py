"""Sets of vertices as the bits of an integer, for searches that run once for every count."""

from collections.abc import Iterable, Iterator


def members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def neighbour_masks(vertices: int, edges: Iterable[tuple[int, int]]) -> list[int]:
    neighbours = [0] * vertices
    for i, j in edges:
        neighbours[i] |= 1 << j
        neighbours[j] |= 1 << i
    return neighbours
