#!/usr/bin/env bash
# Calls every RPC of a running fk20d that has the mainnet setup, and compares the answers with those
# of c-kzg-4844 in smoke_test.json. Needs grpcurl and jq.
#
#   smoke_test.sh HOST:PORT                        plaintext
#   smoke_test.sh HOST:PORT -cacert ca.pem         TLS: any flags of grpcurl, or --tls for none
#   FK20_TOKEN=... smoke_test.sh HOST:PORT         with a bearer token
#
# shellcheck disable=SC2016 # The variables in single quotes are jq's and grpcurl's.
set -euo pipefail

if [[ $# -eq 0 || $1 == -* ]]; then
  sed -n '2,7s/^# \?//p' "$0" >&2
  exit 2
fi
address=$1
shift
flags=(-max-time 120)
[[ $# -gt 0 ]] || flags+=(-plaintext)
for flag in "$@"; do
  [[ $flag == --tls ]] || flags+=("$flag")
done
# grpcurl reads the token itself, which keeps it out of the process list.
[[ -z ${FK20_TOKEN:-} ]] || flags+=(-expand-headers -H 'authorization: Bearer ${FK20_TOKEN}')

known=$(dirname "${BASH_SOURCE[0]}")/smoke_test.json
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# Element i of the blob is a zero byte and i^5 in 31 decimal digits.
for ((i = 0; i < 4096; ++i)); do printf '\0%031d' $((i ** 5)); done | base64 -w0 >"$scratch/blob"
: >"$scratch/cells"

# A jq program that can use $known, $blob and $cells, the second half of the blob's cells.
with_inputs() {
  jq --argjson known "$(<"$known")" --rawfile blob "$scratch/blob" --rawfile cells "$scratch/cells" "$@"
}

# call METHOD REQUEST: leaves the responses in $scratch/reply, with the proto's own field names.
# Some versions of grpcurl print those, and some camel case.
call() {
  with_inputs -n "$2" | grpcurl "${flags[@]}" -d @ "$address" "$1" |
    jq 'walk(if type == "object" then with_entries(.key |= (gsub("(?<c>[A-Z])"; "_\(.c)") | ascii_downcase)) else . end)' \
      >"$scratch/reply"
}

fail() {
  echo "FAILED: $1" >&2
  exit 1
}

# check METHOD REQUEST CONDITION: the condition is on the list of responses.
check() {
  call "$1" "$2" || fail "${1##*/} gave an error"
  with_inputs -se "$3" "$scratch/reply" >/dev/null || fail "${1##*/} gave a wrong answer"
}

# expect_digest PATH NAME: the bytes at that path of the reply have the known SHA-256 of that name.
expect_digest() {
  local digest
  digest=$(jq -sr "$1" "$scratch/reply" | base64 -d | sha256sum)
  [[ ${digest%% *} == "$(jq -r ".$2" "$known")" ]] || fail "$1 does not have the $2"
}

rpc=fk20.v1.KzgService
true_then_false='[.[0].verdicts[].kind] == ["KIND_VALID", "KIND_INVALID"]'

check grpc.health.v1.Health/Check '{}' '.[0].status == "SERVING"'
echo "ok  Health"

check $rpc/GetInfo '{}' '.[0].setup_digest == $known.setup_digest'
echo "ok  GetInfo: $(jq -r '"fk20d \(.version), \(.engine) engine on \(.devices | join(", "))"' "$scratch/reply")"

check $rpc/Prove '{blobs: [$blob], options: {outputs: [1, 2, 3, 4]}}' \
  '.[0].results[0] | [.commitment, .versioned_hash, .blob_proof]
     == [$known.commitment, $known.versioned_hash, $known.blob_proof]'
expect_digest '.[0].results[0].cell_proofs' cell_proofs_sha256
expect_digest '.[0].results[0].cells' cells_sha256
half() { jq -r ".results[0].$1" "$scratch/reply" | base64 -d | tail -c "$2" | base64 -w0; }
half cells $((64 * 2048)) >"$scratch/cells"
proofs=$(half cell_proofs $((64 * 48)))
all_proofs=$(half cell_proofs $((128 * 48)))
! call $rpc/Prove '{blobs: ["AAAA"]}' 2>"$scratch/error" || fail "Prove took a blob of 3 bytes"
grep -q InvalidArgument "$scratch/error" || fail "Prove refused a short blob with the wrong code"
echo "ok  Prove"

partial='{cell_indices: [range(64; 128)], cells: $cells}'
check $rpc/Recover "{blobs: [$partial]}" '.[0].results | length == 1'
expect_digest '.[0].results[0].cell_proofs' cell_proofs_sha256
expect_digest '.[0].results[0].cells' cells_sha256
echo "ok  Recover"

check $rpc/Stream "{id: 1, prove: {blobs: [\$blob]}}, {id: 2, recover: {blobs: [$partial]}}" \
  'map(.id) | sort == ["1", "2"]'
expect_digest '.[0].result.cell_proofs' cell_proofs_sha256
expect_digest '.[1].result.cell_proofs' cell_proofs_sha256
echo "ok  Stream"

check $rpc/Open '{blobs: [$blob], points: [$known.opening.point]}' '.[0].openings == [$known.opening]'
echo "ok  Open"

# 48 bytes are whole groups of base64, so the packed commitments are the text repeated.
batch='{commitments: ($known.commitment * 64), cells: $cells, proofs: "'$proofs'"}'
check $rpc/VerifyCells \
  "{batches: [$batch + ({cell_indices: [range(64; 128)]}, {cell_indices: [range(64)]})]}" \
  "$true_then_false"
echo "ok  VerifyCells"

check $rpc/VerifyCellProofs '{blobs: [$blob, $blob], commitments: [$known.commitment, $known.blob_proof],
  cell_proofs: ["'"$all_proofs"'" | ., .]}' "$true_then_false"
echo "ok  VerifyCellProofs"

check $rpc/VerifyBlobs '{blobs: [$blob, $blob], commitments: [$known.commitment, $known.commitment],
  proofs: [$known.blob_proof, $known.opening.proof]}' "$true_then_false"
echo "ok  VerifyBlobs"

check $rpc/VerifyOpenings '{openings: [$known.opening, $known.opening + {proof: $known.blob_proof}]}' \
  "$true_then_false"
echo "ok  VerifyOpenings"

echo "$address passed the smoke test"
