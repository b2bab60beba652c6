//! Keeps the Python package's list of names equal to the solver's. The package needs a copy, since
//! it also installs where there is no Rust.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::games::{Spelling, Variant};

#[test]
fn the_python_package_has_the_solvers_names() {
    let variant = |&variant: &Variant| {
        let spelling = match variant.facts().spelling {
            Spelling::Winner => "winner",
            Spelling::FirstScore => "first_score",
            Spelling::FirstDoesNotLose => "first_does_not_lose",
            Spelling::Margin => "margin",
        };
        let spelled: Vec<_> = variant.bare_names().collect();
        json!({"name": variant.name(), "number": variant as i32, "spelling": spelling, "spelled": spelled})
    };
    let namesakes: Map<_, _> =
        Variant::namesakes().map(|(name, problem)| (name, problem.into())).collect();
    let list = json!({"variants": Value::from_iter(Variant::ALL.iter().map(variant)), "namesakes": namesakes});
    let wanted = format!("{list:#}\n");

    let package = Path::new(env!("CARGO_MANIFEST_DIR")).join("clients/python/src/stonegame");
    let file = package.join("variants.json");
    // A packaged crate has no clients.
    if package.exists() && std::fs::read_to_string(&file).ok().as_ref() != Some(&wanted) {
        std::fs::write(&file, wanted).unwrap();
        panic!("{file:?} was out of date, and has been rewritten; commit it");
    }
}
