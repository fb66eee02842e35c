//! Checks that the imports within each crate go the way that `docs/architecture.md` says.
//!
//! Cargo already forbids circles between the crates.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The modules that may name the game: the registry's, and that of the released `Bench::play`.
const USERS_OF_THE_GAME: [&str; 2] = ["api", "project"];

/// Reads the manual's table of crates: each one's source folder, and its modules from the lowest up.
fn documented_layers() -> Vec<(PathBuf, Vec<String>)> {
    let manual = fs::read_to_string("docs/architecture.md").unwrap();
    let quoted = |cell: &str| -> Vec<String> {
        let names = cell.split('`').skip(1).step_by(2);
        names.map(str::to_owned).collect()
    };
    let rows = manual.lines().filter(|line| line.starts_with("| `avrig"));
    rows.map(|row| {
        let cells: Vec<&str> = row.trim_matches('|').split('|').collect();
        let folder = PathBuf::from(&quoted(cells[1])[0]);
        (folder, quoted(cells[cells.len() - 1]))
    })
    .collect()
}

/// Lists the Rust files at or below a path, each with its module's depth below the crate's root.
fn sources(path: &Path, depth: usize) -> Vec<(PathBuf, usize)> {
    if path.is_dir() {
        let entries = path.read_dir().unwrap();
        return entries
            .flat_map(|entry| sources(&entry.unwrap().path(), depth + 1))
            .collect();
    }
    let depth = depth - usize::from(path.ends_with("mod.rs"));
    let is_rust = path.extension().is_some_and(|extension| extension == "rs");
    Vec::from_iter(is_rust.then(|| (path.to_owned(), depth)))
}

/// Collects the first name of every path that starts at the crate's root, in code at this depth.
fn names_from_root(code: TokenStream, depth: usize, found: &mut BTreeSet<String>) {
    let tokens: Vec<TokenTree> = code.into_iter().collect();
    let is_word = |at: usize, word: &str| match tokens.get(at) {
        Some(TokenTree::Ident(ident)) => ident == word,
        Some(TokenTree::Punct(punct)) => word.starts_with(punct.as_char()),
        _ => false,
    };
    let is_prefix = |at: usize, word: &str| is_word(at, word) && is_word(at + 1, "::");
    for (at, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            let is_module = at >= 2 && is_word(at - 2, "mod");
            names_from_root(group.stream(), depth + usize::from(is_module), found);
        }
        // Each prefix is three tokens: its word and two colons.
        let after_prefix = match is_prefix(at, "crate") {
            true => at + 3,
            false if (0..depth).all(|up| is_prefix(at + 3 * up, "super")) => at + 3 * depth,
            false => continue,
        };
        match &tokens[after_prefix] {
            TokenTree::Group(list) if list.delimiter() == Delimiter::Brace => {
                let items: Vec<TokenTree> = list.stream().into_iter().collect();
                let paths = items.split(|token| token.to_string() == ",");
                found.extend(paths.filter_map(|path| Some(path.first()?.to_string())));
            }
            name => _ = found.insert(name.to_string()),
        }
    }
}

/// Returns the other top-level names that a top-level module uses.
fn imports_of(folder: &Path, module: &str) -> BTreeSet<String> {
    let paths = [folder.join(module), folder.join(format!("{module}.rs"))];
    let mut found = BTreeSet::new();
    for path in paths.iter().filter(|path| path.exists()) {
        for (file, depth) in sources(path, 1) {
            let code = fs::read_to_string(file).unwrap().parse().unwrap();
            names_from_root(code, depth, &mut found);
        }
    }
    found.remove(module);
    found
}

#[test]
fn paths_from_the_root_are_found_in_every_spelling() {
    let code = "use crate::{a::X, b}; // crate::comment
        pub(crate) fn f() { m!(crate::c::Y, super::super::d::Z, super::sibling); }
        mod tests { use super::super::sibling; use super::super::super::e; }";
    let mut found = BTreeSet::new();
    names_from_root(code.parse().unwrap(), 2, &mut found);
    assert_eq!(Vec::from_iter(found), ["a", "b", "c", "d", "e"]);
}

#[test]
fn the_manual_lists_every_crate_and_module() {
    let layers = documented_layers();
    let crates = Path::new("harness").read_dir().unwrap();
    let crates = crates.filter(|entry| entry.as_ref().unwrap().path().join("Cargo.toml").exists());
    // The top crate's manifest is at the root of the repository.
    assert_eq!(layers.len(), crates.count() + 1);
    for (folder, listed) in layers {
        let stem = |path: PathBuf| path.file_stem().unwrap().to_str().unwrap().to_owned();
        let entries = folder.read_dir().unwrap();
        let actual: BTreeSet<String> = entries
            .map(|entry| stem(entry.unwrap().path()))
            .filter(|name| name != "lib" && name != "main")
            .collect();
        assert_eq!(BTreeSet::from_iter(listed), actual, "{folder:?}");
    }
}

#[test]
fn each_module_imports_only_those_below_it() {
    for (folder, modules) in documented_layers() {
        let mut edges = 0;
        for (level, module) in modules.iter().enumerate() {
            for import in imports_of(&folder, module) {
                assert!(
                    modules[..level].contains(&import),
                    "in {folder:?}, `{module}` uses `crate::{import}`, which is no module below it"
                );
                assert!(import != "game" || USERS_OF_THE_GAME.contains(&&**module));
                edges += 1;
            }
        }
        assert!(edges >= modules.len() - 1, "{folder:?} has {edges} imports");
    }
}

#[test]
fn only_one_module_makes_calls_that_only_unix_has() {
    let files = documented_layers()
        .into_iter()
        .flat_map(|layer| sources(&layer.0, 0));
    let (inside, outside): (Vec<_>, Vec<_>) = files
        .map(|source| source.0)
        .filter(|file| {
            let code = fs::read_to_string(file).unwrap();
            ["os::unix", "os::fd", "os::linux", "rustix"]
                .iter()
                .any(|name| code.contains(name))
        })
        .partition(|file| file.starts_with("harness/config/src/unix"));
    assert!(!inside.is_empty() && outside.is_empty(), "{outside:?}");
}
