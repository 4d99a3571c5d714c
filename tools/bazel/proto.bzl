"""Generates gRPC code with the environment's protoc."""

load("@env//:prefix.bzl", "PREFIX")
load(":cc.bzl", "cc_library")

def _protoc(name, src, suffixes, flags):
    # Imports and generated includes are relative to the package: "fk20/v1/kzg_service.proto".
    outs = [src.removesuffix(".proto") + suffix for suffix in suffixes]
    native.genrule(
        name = name,
        srcs = [src, "//:environment.yml"],
        outs = outs,
        cmd = "%s/bin/protoc -I%s %s $(location %s)" % (PREFIX, native.package_name(), flags, src),
    )
    return outs

def cc_grpc_library(name, src, **kwargs):
    """The C++ messages and stubs of one .proto file."""
    outs = _protoc(
        name + "_sources",
        src,
        [".pb.h", ".grpc.pb.h", ".pb.cc", ".grpc.pb.cc"],
        "--cpp_out=$(RULEDIR) --grpc_out=$(RULEDIR) --plugin=protoc-gen-grpc=%s/bin/grpc_cpp_plugin" % PREFIX,
    )
    cc_library(
        name = name,
        hdrs = outs[:2],
        srcs = outs[2:],
        copts = ["-w"],
        includes = ["."],
        precompiled = "grpc",
        deps = ["@env//:grpc"],
        **kwargs
    )

def py_grpc_library(name, src, **kwargs):
    """The Python messages and stubs of one .proto file, as files for `pytest_test`."""
    outs = _protoc(
        name + "_sources",
        src,
        ["_pb2.py", "_pb2_grpc.py"],
        "--python_out=$(RULEDIR) --grpc_out=$(RULEDIR) --plugin=protoc-gen-grpc=%s/bin/grpc_python_plugin" % PREFIX,
    )
    native.filegroup(name = name, srcs = outs, **kwargs)
