//! Reads the `.d` files in which gcc and cargo list their inputs, as rules for make.

use std::path::PathBuf;

/// Returns the paths after the colon of each rule.
pub(super) fn prerequisites(rules: &str) -> Vec<PathBuf> {
    let rules = rules
        .replace("\\\n", " ")
        .replace("$$", "$")
        .replace("\\#", "#");
    // No path holds a NUL, so that can stand in for an escaped space.
    let rules = rules.replace("\\ ", "\0");
    rules
        .lines()
        .filter_map(|rule| rule.split_once(": "))
        .flat_map(|(_, paths)| paths.split(' '))
        .filter(|path| !path.is_empty())
        .map(|path| path.replace('\0', " ").into())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_continued_lines_are_undone() {
        let rules = "/a\\ b/x.o: \\\n /a\\ b/x.c /é/\\#1.h \\\n /$$.h\n/é/y.h:\n";
        assert_eq!(
            prerequisites(rules),
            ["/a b/x.c", "/é/#1.h", "/$.h"].map(PathBuf::from)
        );
    }
}
