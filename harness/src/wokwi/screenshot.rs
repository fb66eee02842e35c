//! Translates `take-screenshot`, for the parts whose screenshots are nothing but their pixels.

use std::io::Cursor;

use avrig_config::diagnostic::Result;
use avrig_config::files;
use avrig_config::text::display_path;
use avrig_config::warning::{Warning, WarningKind, WarningSink};
use avrig_config::yaml::Node;
use avrig_parts::wokwi::{At, Circuit};
use png::{Decoder, Transformations};

use super::join_titles;

/// Translates the step to an `expect` for each row, so that a failure shows one row and not
/// thousands of pixels.
pub(super) fn translate(
    value: &Node,
    circuit: &Circuit,
    warn: WarningSink<'_>,
) -> Result<Vec<Node>> {
    let fields = value.fields("`take-screenshot`", &["part-id", "save-to", "compare-with"])?;
    let id = fields.require("part-id")?;
    let part = circuit.part(id)?;
    let Some(screen) = part.model.screen else {
        let screens = join_titles(
            circuit
                .models
                .iter()
                .filter_map(|model| Some(model.screen?.title)),
        );
        return Err(id
            .error(format!(
                "`take-screenshot` works only on {screens}, and `{}` is a {}",
                part.id, part.kind
            ))
            .note("the screenshots of other parts are Wokwi's own drawings")
            .help("check it with `expect` or `snapshot`, in a scenario of avrig's own"));
    };
    let Some(file) = fields.get("compare-with") else {
        return Err(value
            .error("`take-screenshot` needs `compare-with` here, since avrig saves no screenshot")
            .help("use `snapshot`, in a scenario of avrig's own"));
    };
    if let Some(copy) = fields.get("save-to") {
        let diagnostic = copy
            .error("avrig compares this screenshot, but does not save it")
            .help("remove `save-to`");
        warn(&Warning::new(WarningKind::NotImported, diagnostic));
    }
    let at = At(file);
    let expect = |(y, row): (usize, String)| {
        let corner = at.list([at.text("0"), at.text(y.to_string())]);
        let picture = at.map([("at", corner), ("shows", at.text(row))]);
        at.map([
            ("expect", at.map([(circuit.name(&part.id), picture)])),
            ("within", at.text("0ms")),
        ])
    };
    Ok(read_rows(file, screen.size)?
        .into_iter()
        .enumerate()
        .map(expect)
        .collect())
}

/// Reads the PNG file that `node` names, as rows of `#` for lit pixels and `.` for dark ones.
fn read_rows(node: &Node, size: (u32, u32)) -> Result<Vec<String>> {
    let path = node.path("a path")?;
    let file = files::read(&path, "the screenshot", files::MEBIBYTE)
        .map_err(|error| error.at(node.place.as_ref()))?;
    let refuse = |why: String| {
        node.error(format!("the screenshot {} {why}", display_path(&path)))
            .help("take it again in Wokwi")
    };
    let damaged = |error| refuse(format!("is no PNG file: {error}"));
    let mut decoder = Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(damaged)?;
    let (width, height) = reader.info().size();
    if (width, height) != size {
        return Err(refuse(format!(
            "has {width} by {height} pixels, and the screen {} by {}",
            size.0, size.1
        )));
    }
    let mut bytes = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
    let samples = frame.color_type.samples();
    // Grey and RGB may each be followed by alpha.
    let colours = if samples < 3 { 1 } else { 3 };
    let to_char = |pixel: &[u8]| {
        let is_bright = |sample: &u8| *sample >= 0x80;
        let is_lit =
            pixel[..colours].iter().any(is_bright) && pixel[colours..].iter().all(is_bright);
        if is_lit { '#' } else { '.' }
    };
    Ok(bytes
        .chunks(frame.line_size)
        .map(|row| row.chunks(samples).map(to_char).collect())
        .collect())
}
