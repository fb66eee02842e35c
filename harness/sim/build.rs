//! Tells the fast core whether the compiler will turn its calls in tail position into jumps, and whether it
//! has a native tier.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(threaded, native)");
    let is_one_of =
        |name, values: &[&str]| std::env::var(name).is_ok_and(|value| values.contains(&&*value));
    if is_one_of("OPT_LEVEL", &["2", "3"]) {
        println!("cargo::rustc-cfg=threaded");
    }
    // These are the targets for which Cargo.toml depends on Cranelift.
    if is_one_of("CARGO_FEATURE_NATIVE", &["1"])
        && is_one_of("CARGO_CFG_TARGET_FAMILY", &["unix"])
        && is_one_of("CARGO_CFG_TARGET_ARCH", &["x86_64", "aarch64"])
    {
        println!("cargo::rustc-cfg=native");
    }
}
