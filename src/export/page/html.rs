//! The page's HTML. All that comes from a scene is escaped, or is base64.

use std::io::{self, Write};

use base64::engine::general_purpose::STANDARD as BASE64;
use base64::{Engine, write::EncoderWriter};
use html_escape::{encode_double_quoted_attribute as attribute, encode_text};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Page;
use super::player::{self, EDITOR_SCRIPT, PlayerFile, SCRIPT};
use crate::player::Options;

const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
/// What is inside the element shows only if the player's script never comes.
const CSS: &str = "\
html, body { height: 100%; margin: 0; overflow: hidden; background: black; }
pinwheel-player { display: block; width: 100%; height: 100%; }
pinwheel-player > p { margin: 0; padding: 2em; color: white; font-family: sans-serif; animation: late 2s step-end; }
@keyframes late { from { opacity: 0; } }";

/// How the page shows its scene.
#[derive(Clone, Debug, Default)]
pub struct Style {
    pub has_controls: bool,
    pub has_editor: bool,
    /// Whether the scene fixes the picture's shape, so that the poster must not be cropped.
    pub has_aspect: bool,
    pub samples: Option<u32>,
    pub passes: Option<u32>,
    pub full_detail: bool,
    pub options: Options,
}

/// A path as part of an address.
fn address(path: &str) -> String {
    utf8_percent_encode(path, UNRESERVED).to_string()
}

/// All but the scripts, which are to follow.
fn start(page: &Page, root_attribute: &str, poster: Option<String>, advice: &str) -> String {
    let Style { has_controls, has_editor, has_aspect, samples, passes, full_detail, options } = &page.style;
    let params = options.params.iter().map(|(name, value)| format!("{}={}", address(name), address(value)));
    let attributes = [
        ("src", Some(address(&page.source()))),
        ("controls", has_controls.then(String::new)),
        ("autoplay", Some(String::new())),
        ("aria-label", Some(page.name.clone())),
        ("params", Some(Vec::from_iter(params).join("&")).filter(|params| !params.is_empty())),
        ("camera", options.camera.clone()),
        ("samples", samples.map(|samples| samples.to_string())),
        ("passes", passes.map(|passes| passes.to_string())),
        ("full-detail", full_detail.then(String::new)),
        ("style", has_aspect.then(|| "object-fit: contain".into())),
        ("poster", poster),
    ];
    let attributes = String::from_iter(attributes.iter().filter_map(|(name, value)| match value.as_deref()? {
        "" => Some(format!(" {name}")),
        value => Some(format!(" {name}=\"{}\"", attribute(value))),
    }));
    let player = format!("<pinwheel-player{attributes}><p>{advice}</p></pinwheel-player>");
    let body = if *has_editor { format!("<pinwheel-editor>{player}</pinwheel-editor>") } else { player };
    format!(
        r#"<!doctype html>
<html lang="en"{root_attribute}>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="pinwheel">
<title>{}</title>
<link rel="icon" href="data:,">
<style>
{CSS}
</style>
{body}
"#,
        encode_text(&page.name)
    )
}

pub fn linking(page: &Page) -> String {
    let advice =
        "This page needs JavaScript and a web server. For a page that plays from the disk, export a .html file.";
    let scripts = [SCRIPT].into_iter().chain(page.style.has_editor.then_some(EDITOR_SCRIPT));
    let scripts =
        scripts.map(|name| format!("<script type=\"module\" src=\"{name}?{:x}\"></script>\n", player::version(name)));
    start(page, "", page.poster.as_ref().map(|_| page.poster_name()), advice) + String::from_iter(scripts).as_str()
}

/// The player's script comes first and does not wait for the rest, so the poster shows while that is on its way.
pub fn write_whole(page: &Page, player: &[PlayerFile], html: &mut impl Write) -> io::Result<()> {
    let poster = page.poster.as_ref().map(|jpeg| format!("data:image/jpeg;base64,{}", BASE64.encode(jpeg)));
    html.write_all(start(page, " data-pinwheel-single-file", poster, "This page needs JavaScript.").as_bytes())?;
    for script in [SCRIPT, EDITOR_SCRIPT] {
        for (_, code) in player.iter().filter(|(name, _)| *name == script) {
            html.write_all(&[b"<script type=\"module\" async>", *code, b"</script>\n"].concat())?;
        }
    }
    let pieces = player.iter().filter(|(name, _)| ![SCRIPT, EDITOR_SCRIPT].contains(name));
    for (path, content) in page.scene_files().chain(pieces.map(|&(name, content)| (name.to_owned(), content.into()))) {
        write!(html, "<script type=\"application/pinwheel\" data-path=\"{}\">", address(&path))?;
        let mut encoder = EncoderWriter::new(&mut *html, &BASE64);
        encoder.write_all(&content)?;
        encoder.finish()?.write_all(b"</script>\n")?;
    }
    Ok(())
}
