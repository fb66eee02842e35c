//! Every type of part and of step that a project can use: the built-in ones, and the game's.

use std::sync::LazyLock;

use avrig_engine::step::StepKind;
use avrig_engine::steps;
use avrig_parts::{Kind, builtin};

use crate::game;

/// The types of part, in the order in which a rig's parts are read.
pub(crate) static PARTS: LazyLock<Vec<&Kind>> = LazyLock::new(|| {
    let mut kinds = builtin::KINDS.to_vec();
    insert_before(&mut kinds, |kind| kind.name == "buzzer", &game::REFEREE);
    kinds
});

/// The types of step. Of two with one name, the first that applies is read.
pub(crate) static STEPS: LazyLock<Vec<&StepKind>> = LazyLock::new(|| {
    let mut kinds = steps::KINDS.to_vec();
    insert_before(&mut kinds, |kind| kind.key.name == "reset", &game::PLAY);
    insert_before(
        &mut kinds,
        |kind| kind.key.name == "explore",
        &game::EXPLORE,
    );
    kinds
});

/// The name of the counter that `seeds` reports: the runs that differ in more than their times.
pub(crate) const SEED_RESULTS: &str = "results";

/// Inserts `new` before the first element that `is_next` accepts, which must exist.
fn insert_before<T>(list: &mut Vec<T>, is_next: impl Fn(&T) -> bool, new: T) {
    let index = list.iter().position(is_next);
    list.insert(index.expect("the next one is built in"), new);
}
