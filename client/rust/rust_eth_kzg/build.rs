fn main() {
    let folder = pkg_config::get_variable("fk20", "libdir")
        .expect("libfk20 is not installed: add its lib/pkgconfig folder to PKG_CONFIG_PATH");
    // pkg-config puts a backslash before a space.
    println!(
        "cargo:rustc-env=LIBFK20={}/libfk20.so",
        folder.replace("\\ ", " ")
    );
    println!("cargo:rerun-if-env-changed=PKG_CONFIG_PATH");
}
