"""Valid calls of the nine operations, and ways to spoil them, from a seed."""

import random
from dataclasses import dataclass

from tests.library.abi import BLOB, CELL, CELLS, ELEMENT, POINT, Argument, Kzg

MODULUS = 0x73EDA753299D7D483339D80809A1D80553BDA402FFFE5BFEFFFFFFFF00000001
FIELD_MODULUS = (-0xD201000000010000 - 1) ** 2 * MODULUS // 3 - 0xD201000000010000
INFINITY = b"\xc0" + bytes(47)
ROOT_OF_UNITY = pow(7, (MODULUS - 1) // 4096, MODULUS)


def split(packed: bytes, width: int) -> list[bytes]:
    return [packed[start : start + width] for start in range(0, len(packed), width)]


@dataclass
class Call:
    name: str
    # Each with the width of its values, which tells elements from points; 0 for the others.
    inputs: list[tuple[Argument, int]]
    null: tuple[int, ...] = ()

    def arguments(self) -> list[Argument]:
        return [argument for argument, _ in self.inputs]


class Sample:
    """A blob, and all that the oracle says of it."""

    def __init__(self, oracle: Kzg, elements: list[int], points: list[int]):
        self.blob = b"".join(element.to_bytes(ELEMENT) for element in elements)
        [self.commitment] = oracle.call("blob_to_kzg_commitment", self.blob).outputs
        [self.proof] = oracle.call("compute_blob_kzg_proof", self.blob, self.commitment).outputs
        cells, proofs = oracle.call("compute_cells_and_kzg_proofs", self.blob).outputs
        self.cells, self.proofs = split(cells, CELL), split(proofs, POINT)
        zs = [point.to_bytes(ELEMENT) for point in points]
        self.openings = [(z, *oracle.call("compute_kzg_proof", self.blob, z).outputs) for z in zs]


class Calls:
    """`costly` is the share of proving calls that may stay well formed: those take c-kzg 0.2 s."""

    def __init__(self, oracle: Kzg, seed: int, costly: float):
        self.random, self.costly = random.Random(seed), costly
        count = BLOB // ELEMENT
        dense = [self.random.randrange(MODULUS) for _ in range(count)]
        used = self.random.randrange(1, 99)
        blobs = [dense, dense[:used] + [0] * (count - used), [0] * count, [MODULUS - 1] * count]
        points = [
            self.random.randrange(MODULUS),
            pow(ROOT_OF_UNITY, self.random.randrange(count), MODULUS),
        ]
        self.samples = [Sample(oracle, elements, points) for elements in blobs]

    def next(self) -> Call:
        makers = [self.commit, self.open, self.prove_blob, self.prove_cells, self.recover]
        makers += [self.verify_opening, self.verify_blob, self.verify_blobs, self.verify_cells]
        call = self.random.choice(makers)()
        for _ in range(self.random.choice([0, 1, 1, 1, 2, 3])):
            self.mutate(call)
        cheap = call.name.startswith("verify") or (1 in call.null and "recover" not in call.name)
        if not cheap and self.random.random() > self.costly:
            place = next(i for i, (_, width) in enumerate(call.inputs) if width == ELEMENT)
            self.replace(
                call,
                place,
                self.random.choice([MODULUS, MODULUS + 1, 2**256 - 1]).to_bytes(ELEMENT),
            )
        return call

    def sample(self) -> Sample:
        return self.random.choice(self.samples[:2] * 2 + self.samples)

    def commit(self) -> Call:
        return Call("blob_to_kzg_commitment", [(self.sample().blob, ELEMENT)])

    def open(self) -> Call:
        sample = self.sample()
        z = self.random.choice(sample.openings)[0]
        return Call("compute_kzg_proof", [(sample.blob, ELEMENT), (z, ELEMENT)])

    def prove_blob(self) -> Call:
        sample = self.sample()
        return Call("compute_blob_kzg_proof", [(sample.blob, ELEMENT), (sample.commitment, POINT)])

    def prove_cells(self) -> Call:
        null = self.random.choice([(), (), (0,), (1,), (0, 1)])
        return Call("compute_cells_and_kzg_proofs", [(self.sample().blob, ELEMENT)], null)

    def recover(self) -> Call:
        count = self.random.choice([0, 63, 64, 64, 64, 65, self.random.randint(64, 128), 128, 129])
        indices = sorted(self.random.sample(range(CELLS), min(count, CELLS))) + [127] * (
            count > CELLS
        )
        sample = self.sample()
        cells = b"".join(sample.cells[index] for index in indices)
        inputs: list[tuple[Argument, int]] = [(indices, 0), (cells, ELEMENT), (count, 0)]
        return Call("recover_cells_and_kzg_proofs", inputs, self.random.choice([(), (1,)]))

    def verify_opening(self) -> Call:
        sample = self.sample()
        z, proof, y = self.random.choice(sample.openings)
        return Call(
            "verify_kzg_proof",
            [(sample.commitment, POINT), (z, ELEMENT), (y, ELEMENT), (proof, POINT)],
        )

    def blob_claims(self, count: int) -> list[tuple[Argument, int]]:
        samples = [self.sample() for _ in range(count)]
        fields = [("blob", ELEMENT), ("commitment", POINT), ("proof", POINT)]
        return [
            (b"".join(getattr(s, field) for s in samples) or None, width) for field, width in fields
        ]

    def verify_blob(self) -> Call:
        return Call("verify_blob_kzg_proof", self.blob_claims(1))

    def verify_blobs(self) -> Call:
        count = self.random.choice([0, 1, 2, 2, 3])
        return Call("verify_blob_kzg_proof_batch", [*self.blob_claims(count), (count, 0)])

    def verify_cells(self) -> Call:
        count = (
            self.random.choice([0, 1, 1, 2, 3, 9])
            if self.random.random() > self.costly / 4
            else 130
        )
        claims = [(self.sample(), self.random.randrange(CELLS)) for _ in range(count)]
        inputs: list[tuple[Argument, int]] = [
            (b"".join(sample.commitment for sample, _ in claims) or None, POINT),
            ([index for _, index in claims] or None, 0),
            (b"".join(sample.cells[index] for sample, index in claims) or None, ELEMENT),
            (b"".join(sample.proofs[index] for sample, index in claims) or None, POINT),
        ]
        return Call("verify_cell_kzg_proof_batch", [*inputs, (count, 0)])

    def mutate(self, call: Call) -> None:
        place = self.random.randrange(len(call.inputs))
        argument, width = call.inputs[place]
        if isinstance(argument, list) and argument:
            i, j = (self.random.randrange(len(argument)) for _ in range(2))
            odd = [argument[j], argument[i] ^ 1, CELLS, 2**32 + argument[i] % CELLS, 2**64 - 1]
            if self.random.random() < 0.2:
                argument[i], argument[j] = argument[j], argument[i]
            else:
                argument[i] = self.random.choice(odd)
        elif width:
            self.replace(call, place, self.odd_point() if width == POINT else self.odd_element())

    def replace(self, call: Call, place: int, value: bytes) -> None:
        packed, width = call.inputs[place]
        if isinstance(packed, bytes) and packed:
            last = len(packed) // width - 1
            start = width * self.random.choice([0, last, self.random.randint(0, last)])
            call.inputs[place] = packed[:start] + value + packed[start + width :], width

    def odd_element(self) -> bytes:
        values = [0, 1, MODULUS - 1, MODULUS, MODULUS + 1, 2**255, 2**256 - 1]
        values += [self.random.randrange(MODULUS), MODULUS ^ 1 << self.random.randrange(256)]
        return self.random.choice(values).to_bytes(ELEMENT)

    def odd_point(self) -> bytes:
        valid = int.from_bytes(self.random.choice(self.samples[0].proofs))
        x, compressed = valid % 2**381, 1 << 383
        values = [
            valid,
            valid ^ 1 << 381,  # Its opposite.
            valid ^ 1 << self.random.randrange(384),  # Off the curve, or outside the subgroup.
            self.random.randrange(8) << 381 | self.random.choice([x, 0, 1]),
            int.from_bytes(INFINITY),
            compressed | FIELD_MODULUS,
            (valid + FIELD_MODULUS) % 2**384,  # Perhaps the same x, unreduced.
        ]
        return self.random.choice(values).to_bytes(POINT)
