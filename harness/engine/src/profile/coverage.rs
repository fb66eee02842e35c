//! Which source lines ran, over all scenarios.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use avrig_config::diagnostic::{Diagnostic, Result};
use avrig_sim::Image;

use crate::symbols::Symbols;

/// Folders of toolchains and libraries, whose lines are not the project's to cover.
const FOREIGN: [&str; 7] = [
    "/.rustup/",
    "/.cargo/",
    "/rustlib/",
    "/.arduino15/",
    "/.platformio/",
    "/usr/lib/",
    "/usr/share/",
];

/// How often each word of each image ran.
#[derive(Default)]
pub struct Coverage(Mutex<Vec<(Arc<Image>, Vec<u64>)>>);

#[derive(Default)]
pub struct FileCoverage {
    pub lines: BTreeMap<u32, u64>,
    /// By name, each with its line and its calls.
    pub functions: BTreeMap<String, (u32, u64)>,
}

impl FileCoverage {
    pub fn lines_hit(&self) -> usize {
        self.lines.values().filter(|&&count| count > 0).count()
    }
}

fn is_own(file: &str) -> bool {
    !FOREIGN.iter().any(|folder| file.contains(folder)) && Path::new(file).is_file()
}

impl Coverage {
    pub fn add(&self, image: &Arc<Image>, counts: Vec<u64>) {
        let mut images = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match images.iter_mut().find(|known| Arc::ptr_eq(&known.0, image)) {
            Some((_, known)) => known
                .iter_mut()
                .zip(counts)
                .for_each(|(known, count)| *known += count),
            None => images.push((Arc::clone(image), counts)),
        }
    }

    /// A line counts as often as its most frequent instruction ran, with what is inlined there.
    pub fn by_file(&self) -> Result<BTreeMap<String, FileCoverage>> {
        let mut files: BTreeMap<String, FileCoverage> = BTreeMap::new();
        for (image, counts) in self.0.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            let symbols = Symbols::of(image);
            let mut lines: BTreeMap<(String, u32), u64> = BTreeMap::new();
            for function in symbols.functions() {
                for (address, &count) in (function.address..function.address + function.size)
                    .step_by(2)
                    .zip(counts.iter().skip(function.address as usize / 2))
                {
                    let sites: Vec<_> = symbols
                        .sites(address)
                        .into_iter()
                        .filter_map(|site| site.file.zip(site.line))
                        .collect();
                    if let Some((file, line)) = sites.last().filter(|_| address == function.address)
                    {
                        files
                            .entry(file.clone())
                            .or_default()
                            .functions
                            .entry(function.name.clone())
                            .or_insert((*line, 0))
                            .1 += count;
                    }
                    for site in sites {
                        let most = lines.entry(site).or_default();
                        *most = count.max(*most);
                    }
                }
            }
            for ((file, line), count) in lines {
                *files
                    .entry(file)
                    .or_default()
                    .lines
                    .entry(line)
                    .or_default() += count;
            }
        }
        files.retain(|file, _| is_own(file));
        match files.is_empty() {
            true => Err(Diagnostic::new(
                "the firmware names no source line of a file that is here, so there is no coverage",
            )
            .help("use the ELF file, built on this machine with -g or `debug = true`")),
            false => Ok(files),
        }
    }
}
