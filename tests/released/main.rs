//! Runs the frozen sample of each release, and checks that none has been edited. See `README.md`.

mod v0_1_0;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

/// The folder with the console's crates, `mega` and `uno`, which must read the stored EEPROMs.
const CONSOLE_CRATES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/firmware");
const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released");
const CHECKSUMS: &str = "SHA256SUMS";

/// Each release's folder, with the SHA-256 of its list of checksums.
const RELEASES: [(&str, &str); 1] = [(
    "v0_1_0",
    "cd3719100fa9cb28ee74468dafff51a48a3f87cec9d542c2a2b9cf609073cf95",
)];

fn checksum(file: &Path) -> String {
    let digest = Sha256::digest(fs::read(file).unwrap());
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Returns the checksum of each file below `folder`, by its path from `root`.
fn checksums(root: &Path, folder: &Path) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            found.extend(checksums(root, &path));
        } else if path != root.join(CHECKSUMS) {
            let name = path.strip_prefix(root).unwrap().display().to_string();
            found.insert(name, checksum(&path));
        }
    }
    found
}

#[test]
fn no_sample_has_been_edited() {
    for (release, of_list) in RELEASES {
        let root = Path::new(SAMPLES).join(release);
        let list = root.join(CHECKSUMS);
        assert_eq!(checksum(&list), of_list, "{release}/{CHECKSUMS} was edited");
        let mut found = checksums(&root, &root);
        for line in fs::read_to_string(list).unwrap().lines() {
            let (sum, name) = line.split_once("  ").unwrap();
            let is_intact = found.remove(name).is_some_and(|found| found == sum);
            assert!(is_intact, "{release}/{name} was edited or removed");
        }
        assert!(found.is_empty(), "added to {release}: {:?}", found.keys());
    }
}

#[test]
fn every_sample_is_listed() {
    let entries = Path::new(SAMPLES).read_dir().unwrap().map(Result::unwrap);
    for folder in entries.filter(|entry| entry.path().is_dir()) {
        let name = folder.file_name();
        let is_listed = RELEASES.iter().any(|(release, _)| name == *release);
        assert!(is_listed, "{} is not in RELEASES", name.display());
    }
}
