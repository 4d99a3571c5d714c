# The runner of conformance.py for Nim.
import std/[os, sequtils, strutils]
import kzg_abi

var
  arguments: seq[seq[string]]
  held: array[4, string]

proc take[T](place: int): ptr T =
  if arguments[place].len != arguments[0].len:
    raise newException(ValueError, "count")
  held[place] = newString(arguments[place].len * sizeof(T) + 1)
  result = cast[ptr T](addr held[place][0])
  for i, word in arguments[place]:
    when T is uint64:
      cast[ptr UncheckedArray[T]](result)[i] = parseBiggestUInt(word)
    else:
      let bytes = parseHexStr(word[2 .. ^1])
      if bytes.len != sizeof(T):
        raise newException(ValueError, "size")
      copyMem(addr held[place][i * sizeof(T)], addr bytes[0], sizeof(T))

proc hex[T](value: T): string =
  var bytes = newString(sizeof(T))
  copyMem(addr bytes[0], addr value, sizeof(T))
  bytes.toHex.toLowerAscii

proc answer(name: string, s: ptr KzgSettings): string =
  let
    (blob, cell, index) = (take[KzgBlob], take[KzgCell], take[uint64])
    (element, point) = (take[KzgBytes32], take[KzgBytes48])
    n = arguments[0].len.uint64
  var
    ok: bool
    y: KzgBytes32
    cells: array[128, KzgCell]
    proofs: array[128, KzgBytes48]
  template give(call, output: untyped): string =
    let code = call.cint
    doAssert code <= 1
    if code == 0: output else: "error"

  case name
  of "blob_to_kzg_commitment":
    give blob_to_kzg_commitment(proofs[0], blob(0), s), proofs[0].hex
  of "compute_kzg_proof":
    give compute_kzg_proof(proofs[0], y, blob(0), element(1), s), proofs[0].hex & y.hex
  of "compute_blob_kzg_proof":
    give compute_blob_kzg_proof(proofs[0], blob(0), point(1), s), proofs[0].hex
  of "compute_cells":
    give compute_cells_and_kzg_proofs(addr cells[0], nil, blob(0), s), cells.hex
  of "compute_cells_and_kzg_proofs":
    give compute_cells_and_kzg_proofs(addr cells[0], addr proofs[0], blob(0), s),
      cells.hex & proofs.hex
  of "recover_cells_and_kzg_proofs":
    give recover_cells_and_kzg_proofs(addr cells[0], addr proofs[0], index(0), cell(1), n, s),
      cells.hex & proofs.hex
  of "verify_kzg_proof":
    give verify_kzg_proof(ok, point(0), element(1), element(2), point(3), s), $ok
  of "verify_blob_kzg_proof":
    give verify_blob_kzg_proof(ok, blob(0), point(1), point(2), s), $ok
  of "verify_blob_kzg_proof_batch":
    give verify_blob_kzg_proof_batch(ok, blob(0), point(1), point(2), n, s), $ok
  else:
    give verify_cell_kzg_proof_batch(ok, point(0), index(1), cell(2), point(3), n, s), $ok

let settings = cast[ptr KzgSettings](allocShared0(sizeof(KzgSettings)))
doAssert load_trusted_setup_file(settings, open(paramStr(1)), 0).cint == 0
for line in stdin.lines:
  let words = line.split(' ')
  arguments = words[1 .. ^1].mapIt(if it == "-": @[] else: it.split(','))
  try:
    echo answer(words[0], settings)
  except ValueError:
    echo "error"
