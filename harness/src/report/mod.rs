//! Renders verdicts and profiles for people and for machines. All times in them are emulated.

pub(crate) mod baseline;
pub(crate) mod failure;
pub(crate) mod flame;
pub(crate) mod grade;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod junit;
pub(crate) mod lcov;
mod markup;
pub(crate) mod profile;
pub(crate) mod search;
pub(crate) mod terminal;

use avrig_engine::verdict::{Status, Verdict};

fn count(verdicts: &[Verdict], status: Status) -> usize {
    verdicts
        .iter()
        .filter(|verdict| verdict.status() == status)
        .count()
}
