"""Prints kernels/setup/mainnet_points.h, the form of mainnet.txt that any compiler can include.

Run it from the workspace's root. setup_test.cc checks that the two files agree.
"""

import hashlib
from pathlib import Path

Z = -0xD201000000010000
P = (Z - 1) ** 2 * (Z**4 - Z**2 + 1) // 3 + Z


def uncompressed(point: str) -> str:
    x, larger = int(point, 16) % 2**381, int(point, 16) >> 381 & 1
    root = pow(x**3 + 4, (P + 1) // 4, P)
    return f"{x:096x}{sorted([root, P - root])[larger]:096x}"


def array(name: str, points: list[str]) -> str:
    lines = "".join(f'"{point}",\n' for point in points)
    return f"inline constexpr char {name}[][193] = {{\n{lines}}};"


def main() -> None:
    words = Path("kernels/setup/mainnet.txt").read_text().split()[2:]
    lagrange, g2, monomial = words[:4096], words[4096:4161], words[4161:]
    digest = hashlib.sha256(bytes.fromhex("".join(lagrange))).hexdigest()
    print(f"""// Written by tools/embed_setup.py from mainnet.txt.
// clang-format off
#pragma once

namespace fk20 {{

inline constexpr char kMainnetLagrangeDigest[] = "{digest}";

// Compressed.
{array("kMainnetG2", g2)}

// Uncompressed, which spares each start 4096 square roots.
{array("kMainnetG1", list(map(uncompressed, monomial)))}

}}  // namespace fk20""")


if __name__ == "__main__":
    main()
