//! The committed header is what the source gives. `LANEWRIGHT_BLESS=1` rewrites it.

use std::fs;
use std::path::Path;

#[test]
fn the_header_is_current() {
    let home = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut config = cbindgen::Config::from_file(home.join("cbindgen.toml")).unwrap();
    let version = env!("CARGO_PKG_VERSION");
    config.after_includes = Some(format!("\n#define LANEWRIGHT_VERSION \"{version}\""));
    let builder = cbindgen::Builder::new().with_config(config).with_src(home.join("src/lib.rs"));
    let mut generated = Vec::new();
    builder.generate().unwrap().write(&mut generated);
    let path = home.join("include/lanewright.h");
    if std::env::var_os("LANEWRIGHT_BLESS").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    assert!(
        fs::read(path).unwrap() == generated,
        "the header is stale; run `LANEWRIGHT_BLESS=1 cargo test -p lanewright-capi --test header`"
    );
}
