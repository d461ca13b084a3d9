//! Results, printed as Markdown while they come.

use super::engines::Engine;

pub struct Table {
    pub columns: Vec<&'static str>,
    pub rows: Vec<(String, Vec<f64>)>,
}

fn print_line(label: &str, cells: impl Iterator<Item = String>) {
    println!("| {label} | {} |", Vec::from_iter(cells).join(" | "));
}

impl Table {
    pub fn new<'a>(title: &str, engines: impl IntoIterator<Item = &'a Engine>) -> Table {
        let columns = Vec::from_iter(engines.into_iter().map(|engine| engine.name));
        println!();
        print_line(title, columns.iter().map(|&name| name.into()));
        println!("|{}", "---|".repeat(columns.len() + 1));
        Table { columns, rows: Vec::new() }
    }

    /// A figure that is NaN leaves its cell empty.
    pub fn add(&mut self, label: &str, figures: Vec<f64>) {
        let cell = |&figure: &f64| match figure.is_nan() {
            true => String::new(),
            false => format!("{figure:.*}", usize::from(figure < 100.0)),
        };
        print_line(label, figures.iter().map(cell));
        self.rows.push((label.into(), figures));
    }

    /// Adds the geometric mean of the first column over each other.
    pub fn conclude(&self) {
        let mean = |column: usize| {
            let sum: f64 = self.rows.iter().map(|(_, row)| (row[0] / row[column]).ln()).sum();
            if column == 0 { String::new() } else { format!("{:.3}", (sum / self.rows.len() as f64).exp()) }
        };
        if self.columns.len() > 1 && !self.rows.is_empty() {
            print_line(&format!("{} over it", self.columns[0]), (0..self.columns.len()).map(mean));
        }
    }
}
