//! Reads the files that people write, and reports what is wrong with them.
//!
//! This crate is a part of `avrig`, and its interface may change in any release.

pub mod allow;
pub mod dependencies;
pub mod diagnostic;
pub mod files;
pub mod keys;
pub mod text;
pub mod units;
pub mod unix;
pub mod warning;
pub mod yaml;
