"""Stands in for a rule that only documentation generators read."""

def bzl_library(name, **_kwargs):
    native.filegroup(name = name)
