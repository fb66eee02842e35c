//! What the live page and the HTML report share: the description of a rig, and the code that draws it.

use avrig_sim::Instant;
use serde::Serialize;

use crate::parts::{Look, Parts, Referee};

/// What there is to draw. The looks of its parts follow apart from it, by their places in `parts`.
#[derive(Clone, Serialize)]
pub(crate) struct Stage {
    parts: Vec<Placed>,
    games: Vec<Game>,
}

#[derive(Clone, Serialize)]
struct Placed {
    name: String,
    /// Whether a strip or a keypad draws it.
    member: bool,
    #[serde(skip)]
    index: usize,
}

#[derive(Clone, Serialize)]
struct Game {
    grid: String,
    buttons: Vec<String>,
    start: Option<String>,
}

impl Stage {
    pub fn of(parts: &Parts) -> Self {
        let name = |index| parts.name(index).to_owned();
        let drawn = (0..parts.len())
            .filter(|&index| parts.part(index).look(parts, Instant::ZERO).is_some());
        let game = |referee: &Referee| Game {
            grid: name(referee.grid.index()),
            buttons: referee
                .buttons
                .iter()
                .map(|button| name(button.index()))
                .collect(),
            start: referee.start.map(|start| name(start.index())),
        };
        Self {
            parts: drawn
                .map(|index| Placed {
                    name: name(index),
                    member: parts.is_member(index),
                    index,
                })
                .collect(),
            games: parts.all().map(|id| game(parts.get(id))).collect(),
        }
    }

    pub fn looks(&self, parts: &Parts, at: Instant) -> Vec<Option<Look>> {
        self.parts
            .iter()
            .map(|placed| parts.part(placed.index).look(parts, at))
            .collect()
    }
}

/// The places and looks of the parts that differ from before.
pub(crate) fn changes<'a>(
    before: &[Option<Look>],
    now: &'a [Option<Look>],
) -> Vec<(usize, &'a Look)> {
    let changed = now
        .iter()
        .enumerate()
        .filter(|&(place, look)| before.get(place) != Some(look));
    changed
        .filter_map(|(place, look)| Some((place, look.as_ref()?)))
        .collect()
}

/// One file that needs no other. `script` is a module that imports only from those of this folder.
pub(crate) fn assemble(body: &str, style: &str, script: &str) -> String {
    let modules = [
        include_str!("../../web/src/dom.js"),
        include_str!("../../web/src/widgets.js"),
        include_str!("../../web/src/board.js"),
        script,
    ];
    let lines = modules
        .into_iter()
        .flat_map(str::lines)
        .filter(|line| !line.starts_with("import "));
    let script: String = lines
        .flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"])
        .collect();
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'">
<link rel="icon" href="data:,">
<title>avrig</title>
<style>
{}{style}</style>
</head>
<body>
{body}<script type="module">
{script}</script>
</body>
</html>
"#,
        include_str!("../../web/src/board.css"),
    )
}
