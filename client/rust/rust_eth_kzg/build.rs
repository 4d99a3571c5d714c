use std::path::Path;

fn main() {
    // Relative, since Cargo keeps this program and its output when the checkout moves.
    let checkout = Path::new("../../..");
    let mut build = cc::Build::new();
    build.cpp(true).std("c++20").opt_level(2).debug(false);
    build.warnings(false).include(checkout);
    // The service's transport comes with the package, which need not be installed.
    if let Ok(folder) = pkg_config::get_variable("fk20", "libdir") {
        // pkg-config puts a backslash before a space.
        let quoted = format!("{:?}", folder.replace("\\ ", " "));
        build.define("FK20_INSTALLED_LIB", quoted.as_str());
    }
    // It is not called fk20, since the program may link the package's libfk20.a too.
    build
        .file(checkout.join("client/c/libfk20.cc"))
        .compile("fk20_core");
    for folder in ["kernels", "client/c"] {
        println!("cargo:rerun-if-changed={}", checkout.join(folder).display());
    }
    println!("cargo:rerun-if-env-changed=PKG_CONFIG_PATH");
}
