//! Finds the code blocks of a page, and reads the directives in the comments before them.

pub struct Block {
    pub line: usize,
    pub language: String,
    pub text: String,
    /// The folder of the rig to run on, from the last `<!-- on: FOLDER -->`. After a block that
    /// names a file, it is `None`.
    pub folder: Option<String>,
    /// The file that the block is saved as, from a first line such as `# avrig.yaml` or
    /// `// Lamp.ino`.
    pub file: Option<String>,
}

/// Returns a page's code blocks, except any that follows `<!-- not run: WHY -->`.
pub fn blocks(page: &str) -> Vec<Block> {
    let (mut blocks, mut folder, mut is_exempt) = (Vec::new(), Some("scenarios".to_owned()), false);
    let mut lines = page.lines().enumerate();
    while let Some((index, line)) = lines.next() {
        let comment = line
            .trim()
            .strip_prefix("<!-- ")
            .and_then(|rest| rest.strip_suffix(" -->"));
        if let Some((key, value)) = comment.and_then(|comment| comment.split_once(": ")) {
            match key {
                "on" => folder = Some(value.to_owned()),
                "not run" => is_exempt = true,
                _ => {}
            }
        }
        let Some((margin, language)) = line
            .split_once("```")
            .filter(|split| split.0.trim().is_empty())
        else {
            continue;
        };
        let body = lines
            .by_ref()
            .map(|line| line.1)
            .take_while(|line| line.trim() != "```");
        let text: String = body
            .map(|line| format!("{}\n", line.strip_prefix(margin).unwrap_or(line)))
            .collect();
        if std::mem::take(&mut is_exempt) {
            continue;
        }
        let first = text.lines().next().unwrap_or_default();
        let file = first.strip_prefix("# ").or(first.strip_prefix("// "));
        let file = file
            .filter(|name| name.contains('.') && !name.contains(' ') && !name.ends_with('.'))
            .map(str::to_owned);
        if file.is_some() {
            folder = None;
        }
        blocks.push(Block {
            line: index + 1,
            language: language.to_owned(),
            folder: folder.clone(),
            file,
            text,
        });
    }
    blocks
}

/// Returns whether `shown` is all of `printed`, where a line `...` stands for any lines.
pub fn shows(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        ([first, rest @ ..], _) if first.trim() == "..." => {
            (0..=printed.len()).any(|skipped| shows(rest, &printed[skipped..]))
        }
        ([first, rest @ ..], [line, more @ ..]) => is_same_line(first, line) && shows(rest, more),
        _ => shown.is_empty() && printed.is_empty(),
    }
}

/// Returns whether two lines match. Decimals need only be within 5%, because a time moves a little
/// with the compiler's version.
fn is_same_line(shown: &str, printed: &str) -> bool {
    let is_near = |a: &str, b: &str| match (a.parse::<f64>(), b.parse::<f64>()) {
        (Ok(x), Ok(y)) if a.contains('.') || b.contains('.') => (x - y).abs() <= 0.05 * x.abs(),
        _ => a == b,
    };
    let words = |line| str::split_whitespace(line);
    words(shown).count() == words(printed).count()
        && words(shown).zip(words(printed)).all(|(a, b)| is_near(a, b))
}

#[test]
fn output_that_differs_is_noticed() {
    let printed = ["PASS a", "  2.06 ms  lamp: on", "1 passed"];
    assert!(shows(&["...", "2.1 ms lamp: on", "..."], &printed));
    for shown in [
        &["PASS a"][..],
        &["...", "2 passed"],
        &["...", "3.06 ms lamp: on", "..."],
        &["FAIL a", "..."],
    ] {
        assert!(!shows(shown, &printed), "{shown:?}");
    }
}
