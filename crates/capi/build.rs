//! Gives the shared library the name that it is installed under.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        // Threads call into the library when they end, so `dlclose` must leave it mapped.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,liblanewright.so.0,-z,nodelete");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
