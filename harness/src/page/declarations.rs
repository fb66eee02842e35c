//! Generates the TypeScript declarations against which the pages' scripts are checked.

use avrig_engine::bench::recording::{RecordedStep, Subject, TrackKind};
use avrig_parts::drawing::{BitmapStyle, KeyCap, PadCell, PadSymbol, TextStyle, Widget};
use avrig_parts::stage::{DrawnPart, Stage};
use ts_rs::{Config, TS};

use super::live::{
    Command, Module, Notice, Piece, PinName, PinState, PortName, PortText, Recording, Speaker,
    Status, Update,
};
use super::report::{
    FlameData, GradeData, Histogram, MutantData, ReportData, RigData, ScenarioData, SearchData,
    SourceData, TimelineData,
};

const HEADER: &str = "// Generated from the Rust types by `UPDATE_EXPECT=1 cargo test --lib declarations`. Do not edit.";

#[test]
fn the_stored_declarations_match_the_rust_types() {
    let config = Config::new().with_large_int("number");
    let declarations = [
        Widget::decl,
        TextStyle::decl,
        BitmapStyle::decl,
        KeyCap::decl,
        PadCell::decl,
        PadSymbol::decl,
        Stage::decl,
        DrawnPart::decl,
        Command::decl,
        Update::decl,
        Status::decl,
        Notice::decl,
        PortName::decl,
        PortText::decl,
        Piece::decl,
        Speaker::decl,
        PinName::decl,
        PinState::decl,
        Module::decl,
        Recording::decl,
        ReportData::decl,
        ScenarioData::decl,
        SearchData::decl,
        Histogram::decl,
        TimelineData::decl,
        RigData::decl,
        Subject::decl,
        TrackKind::decl,
        RecordedStep::decl,
        FlameData::decl,
        SourceData::decl,
        MutantData::decl,
        GradeData::decl,
    ];
    let text = declarations.map(|declare| declare(&config)).join("\n\n");
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/harness/web/src/types.d.ts");
    expect_test::expect_file![stored].assert_eq(&format!("{HEADER}\n\n{text}\n"));
}
