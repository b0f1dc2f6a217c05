//! How every benchmark reports: a table for people, then one line of JSON.

use serde_json::{Map, Value};

/// The middle sample, which one disturbed round cannot move.
pub fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut samples: Vec<_> = samples.into_iter().collect();
    samples.sort_by(f64::total_cmp);
    match samples.len() {
        0 => f64::NAN,
        count => f64::midpoint(samples[(count - 1) / 2], samples[count / 2]),
    }
}

/// What a figure should be.
#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    /// It is there to explain the others.
    None,
}

/// Prints each `(key, value, target)`.
pub fn print(figures: &[(&str, f64, Target)]) {
    let mut json = Map::new();
    println!("\n{:<32} {:>14}  target", "figure", "value");
    for &(key, value, target) in figures {
        let value = if value.abs() < 1e3 { (value * 1e3).round() / 1e3 } else { value.round() };
        let verdict = |met| if met { "met" } else { "MISSED" };
        let target = match target {
            Target::AtLeast(least) => format!("at least {least}: {}", verdict(value >= least)),
            Target::AtMost(most) => format!("at most {most}: {}", verdict(value <= most)),
            Target::None => String::new(),
        };
        println!("{key:<32} {value:>14}  {target}");
        json.insert(key.to_owned(), value.into());
    }
    println!("{}", Value::Object(json));
}
