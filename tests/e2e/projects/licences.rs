//! Every dependency has a licence under which it can be linked and passed on.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use spdx::{Expression, ParseMode};

use crate::project::Outcome;

/// Each can be combined with version 3 of the GPL, and asks nothing of firmware but a notice.
const PERMISSIVE: [&str; 11] = [
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "ISC",
    "MIT",
    "Unicode-3.0",
    "Unlicense",
    "Zlib",
];

/// Returns whether an SPDX expression can be met with these licences. One that cannot be parsed
/// cannot, and neither can a licence with any exception but LLVM's, which only grants more.
fn allows(expression: &str, allowed: &[&str]) -> bool {
    // Older crates write `/` for `OR`.
    let mode = ParseMode {
        allow_slash_as_or_operator: true,
        ..ParseMode::STRICT
    };
    Expression::parse_mode(expression, mode).is_ok_and(|expression| {
        expression.evaluate(|required| {
            let addition = required.addition.as_ref();
            allowed.contains(&&*required.license.to_string())
                && addition.is_none_or(|addition| addition.to_string() == "LLVM-exception")
        })
    })
}

fn check(manifest: &Path, allowed: &[&str]) {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "metadata",
        "--locked",
        "--format-version=1",
        "--filter-platform=host-tuple",
        "--manifest-path",
    ]);
    let metadata = Outcome::of(cargo.arg(manifest))
        .ends_with(0, "packages")
        .stdout;
    let metadata: Value = serde_json::from_str(&metadata).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    assert!(packages.len() > 1);
    for package in packages {
        let licence = package["license"].as_str().unwrap_or("none");
        assert!(
            allows(licence, allowed),
            "{} has the licence {licence}",
            package["name"]
        );
    }
}

#[test]
fn the_harness_links_only_what_the_gpl_allows() {
    check(
        Path::new("Cargo.toml"),
        &[&PERMISSIVE[..], &["GPL-3.0-or-later", "MPL-2.0"]].concat(),
    );
}

#[test]
fn the_firmware_links_only_permissive_code() {
    let folders = Path::new("firmware")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let crates: Vec<_> = folders
        .filter(|folder| folder.join("Cargo.lock").exists())
        .collect();
    assert!(!crates.is_empty());
    for folder in crates {
        check(&folder.join("Cargo.toml"), &PERMISSIVE);
    }
}

#[test]
fn a_licence_that_is_not_allowed_is_noticed() {
    for refused in [
        "CDDL-1.0",
        "GPL-2.0-only",
        "MIT AND CDDL-1.0",
        "(MIT OR ISC) AND SSPL-1.0",
        "Apache-2.0 WITH Classpath-exception-2.0",
        "Apache-2.0+",
        "LicenseRef-MIT",
        "MIT OR",
        "none",
    ] {
        assert!(!allows(refused, &PERMISSIVE), "{refused}");
    }
    for accepted in [
        "CDDL-1.0 OR (MIT AND Zlib)",
        "CDDL-1.0/MIT",
        "Apache-2.0 WITH LLVM-exception",
    ] {
        assert!(allows(accepted, &PERMISSIVE), "{accepted}");
    }
    for (licence, is_allowed) in [("GPL-3.0-or-later", true), ("GPL-3.0-only", false)] {
        assert_eq!(allows(licence, &["GPL-3.0-or-later"]), is_allowed);
    }
}
