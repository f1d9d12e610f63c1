use plotters::prelude::*;
use serde::Serialize;

/// The stylesheet's `.c0` to `.c7`, which people with the common colour blindnesses can tell apart.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0x24, 0x57, 0xd6),
    RGBColor(0xe0, 0x7b, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xc2, 0x5b, 0x9d),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x7a, 0x5c, 0x2e),
    RGBColor(0xc4, 0x33, 0x2b),
    RGBColor(0x6b, 0x72, 0x80),
];
const INK: RGBColor = RGBColor(0x55, 0x5c, 0x6b);
const GRID: RGBColor = RGBColor(0xe6, 0xe8, 0xee);

#[derive(Debug, Clone)]
pub struct Series {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

impl Series {
    pub fn new(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { name: name.into(), points: points.into_iter().filter(|(x, y)| (x + y).is_finite()).collect() }
    }
}

/// A line chart. Only our own words go into the SVG; names of series go through the template.
#[derive(Debug, Serialize)]
pub struct Chart {
    title: String,
    svg: String,
    legend: Vec<String>,
}

impl Chart {
    /// `diagonal` adds the line y = x.
    pub fn new(title: impl Into<String>, axes: [&'static str; 2], series: &[Series], diagonal: bool) -> Self {
        let mut svg = String::new();
        draw(&mut svg, axes, series, diagonal).expect("drawing into a string cannot fail");
        let legend = series.iter().filter(|_| series.len() > 1).map(|series| series.name.clone()).collect();
        Self { title: title.into(), svg, legend }
    }
}

/// Whole steps where the values are counts, and a little room beyond the extremes.
fn span(values: impl Iterator<Item = f64> + Clone) -> std::ops::Range<f64> {
    let low = values.clone().reduce(f64::min).unwrap_or(0.0);
    let high = values.reduce(f64::max).unwrap_or(1.0);
    let room = if high - low > 1e-9 { 0.04 * (high - low) } else { 1.0 };
    (if low >= 0.0 && low < 0.3 * high { 0.0 } else { low - room })..high + room
}

fn draw(
    svg: &mut String,
    axes: [&str; 2],
    series: &[Series],
    diagonal: bool,
) -> Result<(), Box<dyn std::error::Error>> {
    let points = series.iter().flat_map(|series| &series.points);
    let across = span(points.clone().map(|point| point.0));
    let up = span(points.map(|point| point.1));
    let area = SVGBackend::with_string(svg, (460, 310)).into_drawing_area();
    let mut chart = ChartBuilder::on(&area)
        .margin(10)
        .x_label_area_size(44)
        .y_label_area_size(58)
        .build_cartesian_2d(across.clone(), up.clone())?;
    let font = ("sans-serif", 16).into_font().color(&INK);
    let label = |value: &f64| ((value * 1e6).round() / 1e6).to_string();
    (chart.configure_mesh().x_labels(7).y_labels(6).max_light_lines(0).disable_x_mesh())
        .bold_line_style(GRID)
        .axis_style(GRID)
        .label_style(font.clone())
        .axis_desc_style(font)
        .x_label_formatter(&label)
        .y_label_formatter(&label)
        .x_desc(axes[0])
        .y_desc(axes[1])
        .draw()?;
    if diagonal {
        let ends = [across.start.max(up.start), across.end.min(up.end)];
        chart.draw_series(DashedLineSeries::new(ends.map(|end| (end, end)), 5, 5, INK.into()))?;
    }
    // The first series matters most, so it is drawn last.
    for (index, series) in series.iter().enumerate().rev() {
        let style = COLOURS[index % COLOURS.len()].filled().stroke_width(if index == 0 { 3 } else { 2 });
        let dots = if series.points.len() <= 12 { 3 } else { 0 };
        chart.draw_series(LineSeries::new(series.points.iter().copied(), style).point_size(dots))?;
    }
    Ok(area.present()?)
}
