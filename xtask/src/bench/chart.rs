//! Compile time against run time, as SVG.

use std::fmt::Write;

/// The edges of the plot, and what they stand for. Compile time is on a logarithmic scale.
const ACROSS: [f64; 2] = [70.0, 610.0];
const COMPILE_TIMES: [f64; 2] = [0.007, 2.0];
const UP: [f64; 2] = [290.0, 20.0];
const FASTEST: f64 = 0.9;

fn between(edges: [f64; 2], share: f64) -> f64 {
    edges[0] + (edges[1] - edges[0]) * share
}

/// Each point is a name, a compile time and a run time.
pub fn draw(points: &[(&str, f64, f64)]) -> String {
    let slowest = points.iter().map(|point| point.2).fold(1.0, f64::max) * 1.1;
    let x = |time: f64| {
        between(ACROSS, (time / COMPILE_TIMES[0]).log(COMPILE_TIMES[1] / COMPILE_TIMES[0]))
    };
    let y = |time: f64| between(UP, (time - FASTEST) / (slowest - FASTEST));
    let mut svg = String::from(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 640 340' font-family='sans-serif' font-size='13'>\n\
         <rect width='640' height='340' fill='white'/>\n\
         <text x='340' y='330' text-anchor='middle'>compile time, against llc -O2</text>\n\
         <text transform='translate(20 155) rotate(-90)' text-anchor='middle'>run time, against llc -O2</text>\n",
    );
    let ([left, right], [bottom, top]) = (ACROSS, UP);
    for time in [0.01, 0.03, 0.1, 0.3, 1.0] {
        let at = x(time);
        let _ = writeln!(svg, "<path d='M{at:.0} {top}V{bottom}' stroke='#ddd'/>");
        let _ = writeln!(svg, "<text x='{at:.0}' y='308' text-anchor='middle'>{time}</text>");
    }
    for time in (4..).map(|quarters| f64::from(quarters) / 4.0).take_while(|&time| time < slowest) {
        let at = y(time);
        let _ = writeln!(svg, "<path d='M{left} {at:.0}H{right}' stroke='#ddd'/>");
        let _ = writeln!(svg, "<text x='62' y='{at:.0}' dy='4' text-anchor='end'>{time:.2}</text>");
    }
    for &(name, compile_time, run_time) in points {
        let (x, y) = (x(compile_time), y(run_time));
        let colour = if name.starts_with("llc") { "#666" } else { "#0b62a4" };
        // The two optimising levels lie close together.
        let (anchor, shift) = if name.ends_with("-O1") { ("end", -10) } else { ("start", 10) };
        let _ = writeln!(svg, "<circle cx='{x:.0}' cy='{y:.0}' r='6' fill='{colour}'/>");
        let _ = writeln!(
            svg,
            "<text x='{x:.0}' y='{y:.0}' dx='{shift}' dy='-6' text-anchor='{anchor}' fill='{colour}'>{name}</text>"
        );
    }
    svg + "</svg>\n"
}
