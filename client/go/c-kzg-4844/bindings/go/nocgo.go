//go:build !cgo

package ckzg4844

// The compiler's complaint about this name is the advice.
const _ = fk20_needs_CGO_ENABLED_1__To_swap_only_one_binary_give_go_build_a_modfile_with_the_replace_line
