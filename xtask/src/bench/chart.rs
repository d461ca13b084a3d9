//! A table of times as bars, in SVG.

use super::table::Table;

const COLOURS: [&str; 4] = ["#d9480f", "#2b8a3e", "#1971c2", "#868e96"];
const LEFT: usize = 100;
const TOP: usize = 50;
const BAR: usize = 9;
const GAP: usize = 8;
const LONGEST: f64 = 480.0;
/// A longer bar is cut, so that one slow engine does not flatten the others.
const MOST_TIMES_FIRST: f64 = 6.0;

fn text(x: usize, y: usize, attributes: &str, content: &str) -> String {
    format!("<text x='{x}' y='{y}' {attributes}>{content}</text>\n")
}

/// Each row is scaled so that its first bar is as long as the others' first.
pub fn draw(table: &Table) -> String {
    let pitch = BAR * table.columns.len() + GAP;
    let mut body = text(
        LEFT,
        18,
        "font-size='13'",
        "A cold run of each library, in ms. Shorter is better; rows have scales of their own.",
    );
    for (index, (name, colour)) in table.columns.iter().zip(COLOURS).enumerate() {
        body += &text(LEFT + 90 * index, 38, &format!("font-size='12' fill='{colour}'"), &format!("■ {name}"));
    }
    for (number, (name, times)) in table.rows.iter().enumerate() {
        let top = TOP + pitch * number;
        body += &text(LEFT - 8, top + pitch / 2, "font-size='12' text-anchor='end'", name);
        for (index, (time, colour)) in times.iter().zip(COLOURS).enumerate() {
            let (share, y) = (time / times[0] / MOST_TIMES_FIRST, top + BAR * index);
            let (width, cut) = ((share.min(1.0) * LONGEST) as usize, if share > 1.0 { "… " } else { "" });
            body += &format!("<rect x='{LEFT}' y='{y}' width='{width}' height='{}' fill='{colour}'/>\n", BAR - 1);
            body += &text(LEFT + width + 4, y + BAR - 1, "font-size='9'", &format!("{cut}{time:.0}"));
        }
    }
    let (width, height) = (LEFT + LONGEST as usize + 50, TOP + pitch * table.rows.len());
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' font-family='sans-serif'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{body}</svg>\n"
    )
}
