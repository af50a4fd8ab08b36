//! The interface's colours and spacing: dark, quiet cards around the picture.

use egui::{Color32, Context, CornerRadius, FontId, Frame, Margin, Shadow, Stroke, Style, TextStyle, Theme, vec2};

pub const TEXT: Color32 = Color32::from_rgb(0xe4, 0xe7, 0xec);
pub const FAINT_TEXT: Color32 = Color32::from_rgb(0x9a, 0xa2, 0xb0);
pub const ACCENT: Color32 = Color32::from_rgb(0x6c, 0xb4, 0xff);
pub const ACCENT_FILL: Color32 = Color32::from_rgb(0x27, 0x4a, 0x73);
pub const WARNING: Color32 = Color32::from_rgb(0xf2, 0xc0, 0x5c);
pub const ERROR: Color32 = Color32::from_rgb(0xff, 0x7b, 0x72);
/// Marks values that a script drives.
pub const DRIVEN: Color32 = Color32::from_rgb(0xc7, 0x9b, 0xff);
/// Where the selected node will go.
pub const FUTURE: Color32 = Color32::from_rgb(0x3d, 0xe0, 0xd0);
/// Marks keys, and values that have them.
pub const KEY: Color32 = Color32::from_rgb(0xff, 0x9f, 0x43);
pub const CARD: Color32 = Color32::from_rgb(0x1a, 0x1d, 0x23);
/// Behind text fields and the timeline's lanes.
pub const WELL: Color32 = Color32::from_rgb(0x10, 0x12, 0x16);
pub const CONTROL: Color32 = Color32::from_rgb(0x2b, 0x30, 0x3a);
pub const HOVERED: Color32 = Color32::from_rgb(0x39, 0x40, 0x4d);
pub const RAIL: Color32 = Color32::from_rgb(0x50, 0x59, 0x6a);
pub const LINE: Color32 = Color32::from_rgb(0x33, 0x38, 0x43);
/// X, Y and Z.
pub const AXES: [Color32; 3] =
    [Color32::from_rgb(0xf2, 0x55, 0x5a), Color32::from_rgb(0x6f, 0xcf, 0x4f), Color32::from_rgb(0x4c, 0x9a, 0xff)];

/// Between cards, and between a card and the window's edge.
pub const GAP: f32 = 6.0;
pub const ROW_HEIGHT: f32 = 20.0;

pub fn install(context: &Context) {
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style| {
        set_sizes(style);
        set_colors(style);
    });
}

pub fn card() -> Frame {
    Frame::new().fill(CARD).stroke(Stroke::new(1.0, LINE)).corner_radius(8).inner_margin(Margin::same(10))
}

/// A card and its scroll area, whose bar then runs in the margin and covers no control.
pub fn scrolling_card() -> (Frame, egui::ScrollArea) {
    let (frame, right) = (card(), card().inner_margin.right);
    let scroll =
        egui::ScrollArea::vertical().auto_shrink([false, true]).content_margin(Margin { right, ..Margin::ZERO });
    (frame.inner_margin(Margin { right: 0, ..frame.inner_margin }), scroll)
}

/// A card of one row.
pub fn bar() -> Frame {
    card().inner_margin(Margin::symmetric(6, 4))
}

/// Makes a slider look like the timeline. egui fills a handle like the rail, so a thick edge stands in for white.
pub fn style_slider(visuals: &mut egui::Visuals) {
    visuals.slider_trailing_fill = true;
    visuals.selection.bg_fill = ACCENT;
    visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.5 };
    for state in [&mut visuals.widgets.inactive, &mut visuals.widgets.hovered, &mut visuals.widgets.active] {
        (state.bg_fill, state.fg_stroke.width) = (RAIL, 4.0);
    }
}

fn set_sizes(style: &mut Style) {
    style.text_styles.extend([
        (TextStyle::Small, FontId::proportional(11.0)),
        (TextStyle::Body, FontId::proportional(13.0)),
        (TextStyle::Button, FontId::proportional(13.0)),
        (TextStyle::Heading, FontId::proportional(16.0)),
        (TextStyle::Monospace, FontId::monospace(12.0)),
    ]);
    style.spacing.item_spacing = vec2(4.0, 4.0);
    style.spacing.button_padding = vec2(6.0, 2.0);
    style.spacing.interact_size = vec2(36.0, ROW_HEIGHT);
    style.spacing.slider_rail_height = 4.0;
    style.spacing.indent = 14.0;
    style.spacing.scroll.bar_width = 7.0;
    style.spacing.tooltip_width = 320.0;
    style.interaction.selectable_labels = false;
    // Animations and a blinking cursor would keep a paused window redrawing.
    style.animation_time = 0.0;
    style.visuals.text_cursor.blink = false;
}

fn set_colors(style: &mut Style) {
    let visuals = &mut style.visuals;
    visuals.weak_text_color = Some(FAINT_TEXT);
    visuals.hyperlink_color = ACCENT;
    visuals.warn_fg_color = WARNING;
    visuals.error_fg_color = ERROR;
    visuals.selection.bg_fill = ACCENT_FILL;
    visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
    visuals.extreme_bg_color = WELL;
    visuals.window_fill = CARD;
    visuals.window_stroke = Stroke::new(1.0, LINE);
    visuals.popup_shadow = Shadow { offset: [0, 2], blur: 8, spread: 0, color: Color32::from_black_alpha(80) };
    visuals.indent_has_left_vline = false;

    let widgets = &mut visuals.widgets;
    widgets.noninteractive.fg_stroke.color = TEXT;
    widgets.noninteractive.bg_stroke.color = LINE;
    let states = [
        (&mut widgets.inactive, CONTROL),
        (&mut widgets.hovered, HOVERED),
        (&mut widgets.open, HOVERED),
        (&mut widgets.active, ACCENT_FILL),
    ];
    for (state, fill) in states {
        (state.bg_fill, state.weak_bg_fill) = (fill, fill);
        state.bg_stroke = Stroke::NONE;
        state.fg_stroke = Stroke::new(1.2, TEXT);
        state.corner_radius = CornerRadius::same(4);
        state.expansion = 0.0;
    }
    widgets.active.fg_stroke.color = Color32::WHITE;
}
