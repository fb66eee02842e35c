//! End-to-end tests: the real binary, on small firmwares that are compiled as the tests run.

mod api;
mod bad_input;
mod commands;
mod cores;
mod failures;
mod faults;
mod layers;
mod leds;
mod nets;
mod other_chips;
mod parts;
mod profile;
mod project;
mod projects;
mod referee;
mod rhythms;
mod run;
mod searches;
mod serial;
mod snapshots;
mod time;
mod time_limit;
mod tools;
mod vacuous;
mod variables;
mod warnings;
