//! The live page and the HTML report: the data that each is sent, and the file that each becomes.
//!
//! Their scripts and styles are in `harness/web`.

#[cfg(test)]
mod declarations;
pub(crate) mod live;
pub(crate) mod report;
#[cfg(test)]
mod tests;

/// Assembles a self-contained HTML page.
///
/// `script` is a JavaScript module that may import only the shared modules, which are inlined
/// before it.
pub(crate) fn assemble(body: &str, style: &str, script: &str) -> String {
    let modules = [
        include_str!("../../web/src/dom.js"),
        include_str!("../../web/src/widgets.js"),
        include_str!("../../web/src/keys.js"),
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
