module github.com/ethereum/c-kzg-4844/v2

go 1.24.0

require github.com/supranational/blst v0.3.14
