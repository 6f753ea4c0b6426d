//! The report's plots, as SVG and HTML that need no script.

use std::collections::BTreeMap;

use super::symbols::ContingencyTable;
use crate::format::svg::escape;

const COLOURS: [&str; 8] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"];
const GOLD_COLUMNS: usize = 24;

/// Each curve has a value for each epoch from the first.
pub fn curves(curves: &BTreeMap<String, Vec<f64>>) -> String {
    let values = || curves.values().flatten().copied();
    let low = values().fold(f64::MAX, f64::min);
    let high = values().fold(f64::MIN, f64::max);
    let epochs = curves.values().map(Vec::len).max().unwrap_or(1);
    let x = |epoch: usize| 60.0 + 480.0 * epoch as f64 / (epochs.max(2) - 1) as f64;
    let y = |value: f64| 260.0 - 240.0 * (value - low) / (high - low).max(1e-6);
    let mut svg = String::new();
    for value in (0..=4).map(|tick| low + (high - low) * f64::from(tick) / 4.0) {
        svg += &format!(
            r##"<path d="M60 {0:.0}H540" stroke="#ddd"/><text x="52" y="{0:.0}" dy="4" text-anchor="end">{value:.2}</text>"##,
            y(value)
        );
    }
    for epoch in (0..epochs).step_by(epochs.div_ceil(12).max(1)) {
        svg += &format!(r#"<text x="{:.0}" y="280" text-anchor="middle">{}</text>"#, x(epoch), epoch + 1);
    }
    for (index, ((name, curve), colour)) in curves.iter().zip(COLOURS.iter().cycle()).enumerate() {
        let points = || curve.iter().enumerate().map(|(epoch, &value)| (x(epoch), y(value)));
        svg += &format!(
            r#"<polyline fill="none" stroke="{colour}" stroke-width="2" points="{}"/>"#,
            points().map(|(x, y)| format!("{x:.1},{y:.1} ")).collect::<String>()
        );
        svg.extend(
            points().map(|(x, y)| format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="3" fill="{colour}"/>"#)),
        );
        svg += &format!(r#"<text x="556" y="{}" fill="{colour}">{}</text>"#, 24 + 18 * index, escape(name));
    }
    format!(
        r#"<svg role="img" width="700" height="305" font-size="12"><title>Held-out loss by epoch</title>{svg}<text x="300" y="300" text-anchor="middle">epoch</text></svg>"#
    )
}

/// A row for each symbol, shaded by the percentage of its uses that meet each gold label.
pub fn heat_map(contingency: &ContingencyTable) -> String {
    let labels = contingency.gold_labels();
    let total = contingency.total() as f64;
    let mut rows: Vec<_> = contingency.0.iter().collect();
    rows.sort_by_key(|(_, golds)| labels.iter().position(|label| golds.get(label) == golds.values().max()));
    let labels = &labels[..labels.len().min(GOLD_COLUMNS)];
    let mut html = format!(
        "<table class=heat><tr><th>Symbol<th>Share{}",
        labels.iter().map(|label| format!("<th>{}", escape(label))).collect::<String>()
    );
    for (symbol, golds) in rows {
        let uses = golds.values().sum::<usize>() as f64;
        html += &format!("<tr><th>{}<td>{:.1}", escape(symbol), 100.0 * uses / total);
        html.extend(labels.iter().map(
            |label| match golds.get(label).map_or(0.0, |&count| count as f64 / uses) {
                ..0.03 => "<td>".into(),
                share => format!(r#"<td style="background:rgb(86 180 233/{share:.2})">{:.0}"#, 100.0 * share),
            },
        ));
    }
    html + "</table>"
}
