"""Prints kernels/setup/mainnet_bases.h: FK20's 8192 bases for mainnet.txt, at 64 elements a cell.

Run it from the workspace's root, as tools.embed_bases. It takes minutes. A wrong base would spoil
the proofs of the engine's self-test.
"""

from pathlib import Path

from tools.embed_setup import P, Z, array, uncompressed

ORDER = Z**4 - Z**2 + 1
CELL = ROW = 64

Point = tuple[int, int, int]  # Projective.


def add(p: Point, q: Point) -> Point:
    """The complete formula of Renes, Costello and Batina."""
    xx, yy, zz = p[0] * q[0] % P, p[1] * q[1] % P, 12 * p[2] * q[2] % P
    xy, yz, xz = ((p[i] * q[j] + p[j] * q[i]) % P for i, j in [(0, 1), (1, 2), (0, 2)])
    return (
        (xy * (yy - zz) - 12 * yz * xz) % P,
        ((yy + zz) * (yy - zz) + 36 * xx * xz) % P,
        (yz * (yy + zz) + 3 * xx * xy) % P,
    )


def multiply(point: Point, factor: int) -> Point:
    total = (0, 1, 0)
    for bit in f"{factor:b}":
        total = add(total, total)
        total = add(total, point) if bit == "1" else total
    return total


def evaluate(coefficients: list[Point], node: int) -> list[Point]:
    """At the inverses of the leaves under a node of kernels/ntt/roots.h."""
    half = len(coefficients) // 2
    if half == 0:
        return coefficients
    twiddle = pow(7, -(ORDER - 1) // 8192 * int(f"{2 * node:013b}"[::-1], 2), ORDER)
    low, high = coefficients[:half], [multiply(point, twiddle) for point in coefficients[half:]]
    left = list(map(add, low, high))
    right = list(map(add, low, [(x, -y, z) for x, y, z in high]))
    return evaluate(left, 2 * node) + evaluate(right, 2 * node + 1)


def to_hex(point: Point) -> str:
    return "".join(f"{part * pow(point[2], -1, P) % P:096x}" for part in point[:2])


def main() -> None:
    monomial = map(uncompressed, Path("kernels/setup/mainnet.txt").read_text().split()[-4096:])
    powers = [(int(text[:96], 16), int(text[96:], 16), 1) for text in monomial]
    rows = [evaluate(powers[i::CELL], 0) + evaluate(powers[i::CELL], 1) for i in range(CELL)]
    print(f"""// Written by tools/embed_bases.py from mainnet.txt.
// clang-format off
#pragma once

namespace fk20 {{

{array("kMainnetBases", [to_hex(row[cell]) for cell in range(2 * ROW) for row in rows])}

}}  // namespace fk20""")


if __name__ == "__main__":
    main()
