"""The colours that labels are given, in the window and on an exported page."""

from collections import Counter
from collections.abc import Iterable

# Okabe and Ito's, which stay distinct under the common kinds of colour blindness.
_SAFE = "D55E00 0072B2 009E73 CC79A7 E69F00 56B4E9 8C8400 777777"
# Each is the farthest in OKLab from all before it, as a fill and as either theme's ink together,
# of the colours whose ink has a contrast of 4.5 on both themes' pages.
_FURTHER = """
7A00CC FF00FF 98CD98 004CFF 99007A CC0029 9F81E4 267326 5F428A FF0099
D9AB8C 14B814 7E6A1B FF7566 7E431B 2DD2D2 99335C C22DD2 A3A3C2 339985
4789EB 8EA824 C266FF 3D5C40 E481E4 BF5940 ACA353 4E2DD2 265473 A3BFC2
00A3CC 2DD26F 244BA8 536EAC 9975BD EB4778 668A42 CC00B8 8F3399 6666CC
"""
PALETTE = tuple(f"#{digits}" for digits in (*_SAFE.split(), *_FURTHER.split()))


def spare_colour(taken: Iterable[str]) -> str:
    """The first that is taken least."""
    uses = Counter(colour.upper() for colour in taken)
    return min(PALETTE, key=uses.__getitem__)
