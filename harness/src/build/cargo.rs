//! Builds firmware that is a Cargo crate.
//!
//! Cargo takes many times longer to find that nothing has changed than a scenario takes to run,
//! so it is asked only when one of the files that it reads, or the environment, is different.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use avrig_config::dependencies::{Dependency, files_in};
use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_config::files::folder_of;
use avrig_config::text::{counted, display_path};
use serde_json::Value;

use super::cache::{self, BuildOutput, CacheEntry};
use super::{depfile, tool};

/// The environment variables that are removed for the build. Inherited from an outer cargo or a
/// shell, each would override the crate's own config.
const HOST_SETTINGS: [&str; 4] = [
    "RUSTFLAGS",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_BUILD_RUSTFLAGS",
    "CARGO_BUILD_TARGET",
];

/// The files that cargo and rustup look for in a package's folder and in all above it.
const SETTINGS_FILES: [&str; 7] = [
    "Cargo.toml",
    "Cargo.lock",
    "build.rs",
    ".cargo/config.toml",
    ".cargo/config",
    "rust-toolchain.toml",
    "rust-toolchain",
];

/// Builds the crate if it is stale, and returns the ELF's path as cargo reports it.
pub(crate) fn build(manifest: &Path) -> Result<PathBuf> {
    let folder = cache::absolute(folder_of(manifest));
    match CacheEntry::open(&folder) {
        Ok(entry) => entry.image(cache::environment(""), toolchain(), || {
            make(manifest, &folder)
        }),
        Err(_) => make(manifest, &folder).map(|built| built.image),
    }
}

/// Lists the programs and settings of the toolchain, on which every build depends.
fn toolchain() -> Vec<Dependency> {
    let home = |variable: &str, default: &str| {
        let default = || std::env::home_dir().unwrap_or_default().join(default);
        std::env::var_os(variable).map_or_else(default, PathBuf::from)
    };
    let (cargo, rustup) = (home("CARGO_HOME", ".cargo"), home("RUSTUP_HOME", ".rustup"));
    let settings = [
        cargo.join("config.toml"),
        cargo.join("config"),
        rustup.join("settings.toml"),
    ];
    let toolchains = rustup
        .join("toolchains")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    let compilers = toolchains.map(|toolchain| toolchain.path().join("bin/rustc"));
    let tools = ["cargo", "rustc", "avr-gcc"]
        .into_iter()
        .filter_map(tool::on_path);
    tools
        .chain(settings)
        .chain(compilers)
        .map(Dependency::Path)
        .collect()
}

/// Builds the crate, and cleans and builds again if cargo has missed a changed source.
fn make(manifest: &Path, folder: &Path) -> Result<BuildOutput> {
    // A build that fails lists no inputs, so `--watch` is given the whole folder.
    Dependency::SourceTree(folder.to_owned()).note();
    if !folder.join("target").exists() {
        tool::announce(manifest, "; the first time takes a minute or two");
    }
    let (built, packages) = run(manifest, folder)?;
    // Cargo goes by dates, and so misses a file that came back from an archive or a backup.
    let is_missed = |input: &Dependency| match input {
        Dependency::Tree(source) => source.is_file() && input.is_newer_than(&built.image),
        _ => false,
    };
    if !built.inputs.iter().flatten().any(is_missed) {
        return Ok(built);
    }
    let target = target_of(&built.image, folder).display().to_string();
    let mut clean = vec!["clean", "--release", "--target", &target];
    clean.extend(packages.iter().flat_map(|id| ["--package", id]));
    cargo(folder, &clean)?;
    Ok(run(manifest, folder)?.0)
}

/// Lets a command in `folder` use the toolchain that is pinned there. An outer cargo passes its own on in
/// a variable, which rustup would prefer.
pub(super) fn keep_pinned_toolchain(command: &mut Command, folder: &Path) {
    let has_pin = |above: &Path| {
        ["rust-toolchain.toml", "rust-toolchain"]
            .iter()
            .any(|name| above.join(name).exists())
    };
    if cache::absolute(folder).ancestors().any(has_pin) {
        command.env_remove("RUSTUP_TOOLCHAIN");
    }
}

/// Runs cargo in `folder`, and returns its standard output.
fn cargo(folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut cargo = Command::new("cargo");
    // Cargo reads `.cargo/config.toml` from where it starts, not from beside the manifest.
    cargo.current_dir(folder);
    cargo.args(arguments);
    // AVR needs `build-std`, which a stable toolchain otherwise refuses.
    cargo.env("RUSTC_BOOTSTRAP", "1");
    for name in HOST_SETTINGS {
        cargo.env_remove(name);
    }
    keep_pinned_toolchain(&mut cargo, folder);
    let if_missing = "install Rust from https://rustup.rs, or name a built .elf or .hex";
    let output = tool::run(&mut cargo, if_missing)?;
    if !output.status.success() {
        let log = String::from_utf8_lossy(&output.stderr);
        return Err(tool::failed(
            "`cargo`",
            output.status,
            &log,
            "mend what the compiler reports",
        ));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Runs `cargo build`. Returns what it made, and the ids of the packages that are the user's own.
fn run(manifest: &Path, folder: &Path) -> Result<(BuildOutput, BTreeSet<String>)> {
    let messages: Vec<Value> = cargo(
        folder,
        &[
            "build",
            "--release",
            "--message-format=json-render-diagnostics",
        ],
    )?
    .lines()
    .filter_map(|line| serde_json::from_str(line).ok())
    .collect();
    let programs: Vec<&str> = messages
        .iter()
        .filter_map(|message| message["executable"].as_str())
        .collect();
    let [program] = programs[..] else {
        let error = Diagnostic::new(format!(
            "{} builds {}, not one",
            display_path(manifest),
            counted(programs.len(), "program")
        ));
        return Err(error.help("name the ELF and its command: `firmware: { path: ..., build: cargo build --release --bin ... }`"));
    };
    let inputs = inputs_of(program.as_ref(), folder, &messages);
    let packages = messages
        .iter()
        .filter_map(local_package)
        .map(str::to_owned)
        .collect();
    Ok((
        BuildOutput {
            image: program.into(),
            inputs,
        },
        packages,
    ))
}

/// Returns the id of the package that a message of cargo's is about, if that is the user's own.
///
/// The standard library is built from a path too, but changes only with the toolchain.
fn local_package(message: &Value) -> Option<&str> {
    message["package_id"]
        .as_str()
        .filter(|id| id.starts_with("path+") && !id.contains("/rustlib/src/"))
}

/// Lists all that `program` was built from, or returns `None` if its `.d` file cannot be trusted.
fn inputs_of(program: &Path, folder: &Path, messages: &[Value]) -> Option<Vec<Dependency>> {
    let sources =
        depfile::prerequisites(&std::fs::read_to_string(program.with_extension("d")).ok()?);
    if sources.is_empty()
        || !sources
            .iter()
            .all(|path| path.is_absolute() && path.exists())
    {
        return None;
    }
    let mut inputs: Vec<Dependency> = sources.into_iter().map(Dependency::Tree).collect();
    let mut packages = vec![folder];
    for message in messages {
        if let Some(manifest) = local_package(message).and(message["manifest_path"].as_str()) {
            let package = folder_of(Path::new(manifest));
            packages.push(package);
            // A build script that names no inputs depends on its whole package.
            if message["target"]["kind"][0] == "custom-build" {
                inputs.push(Dependency::Tree(package.to_owned()));
            }
        }
    }
    for above in packages.into_iter().flat_map(Path::ancestors) {
        inputs.extend(SETTINGS_FILES.map(|name| Dependency::Path(above.join(name))));
    }
    inputs.push(Dependency::Path(folder.join(target_of(program, folder))));
    Some(inputs)
}

/// Returns the name of the target that `program` was built for, or the JSON file in the crate that
/// specifies it.
fn target_of(program: &Path, folder: &Path) -> PathBuf {
    let name = program
        .ancestors()
        .nth(2)
        .and_then(Path::file_name)
        .unwrap_or_default();
    let specification = Path::new(name).with_added_extension("json");
    let mut files = files_in(folder, true).into_iter();
    files
        .find(|file| file.ends_with(&specification))
        .unwrap_or_else(|| name.into())
}
