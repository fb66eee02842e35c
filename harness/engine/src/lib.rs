//! Runs scenarios on a bench, and judges them.
//!
//! A [`rig::Rig`] and an image make a [`bench::Bench`]. A [`session::Session`] moves that bench
//! through time with the `never` entries in force. A [`step::Step`] acts on a session, and
//! [`steps`] holds those that come with avrig. What came of a scenario is a [`verdict::Verdict`].
//!
//! This crate is a part of `avrig`, and its interface may change in any release.

pub mod bench;
pub mod condition;
pub mod message;
pub mod mutation;
pub mod profile;
pub mod progress;
pub mod rig;
pub mod scenario;
pub mod search;
pub mod session;
pub mod step;
pub mod steps;
pub mod stimulus;
mod symbols;
pub mod verdict;
pub mod write;
