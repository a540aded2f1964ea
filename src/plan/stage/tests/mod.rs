//! Stages small files in the real engine, and looks at the rows.

mod messages;
mod producers;
mod records;
mod routes;
mod values;

use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use super::{Options, Staging, render};
use crate::engine::{Engine, Resources, Templates};
use crate::landing::Input;
use crate::pipeline::Pipeline;

struct Site {
    engine: Engine,
    folder: TempDir,
}

impl Site {
    fn new() -> Self {
        let engine = Engine::open(&Resources::default()).unwrap();
        // Only an engine with ICU has a time zone, and no result may depend on it.
        engine.execute("SET TimeZone = 'Asia/Kolkata'").ok();
        Self { engine, folder: TempDir::new().unwrap() }
    }

    fn write(&self, name: &str, text: &str) -> &Self {
        std::fs::write(self.folder.path().join(name), text).unwrap();
        self
    }

    fn write_parquet(&self, name: &str, query: &str) -> &Self {
        let path = self.folder.path().join(name);
        self.engine.execute(&format!("COPY ({query}) TO '{}'", path.display())).unwrap();
        self
    }

    /// Stages the files of these names, with their records numbered.
    fn stage(&self, yaml: &str, names: &[&str]) -> Staging {
        self.stage_with(yaml, names, Options { numbered: true, ..Options::default() })
    }

    fn stage_with(&self, yaml: &str, names: &[&str], options: Options) -> Staging {
        let pipeline = Pipeline::parse(Path::new("pipeline.yaml"), yaml.as_bytes()).unwrap();
        let open = |name: &&str| Input::open(&self.folder.path().join(name), &pipeline).unwrap();
        let inputs: Vec<Input> = names.iter().map(open).collect();
        let templates = Templates::load(&pipeline).unwrap();
        let staging = render(&pipeline, &templates, &self.engine, &Vec::from_iter(&inputs), options).unwrap();
        for statement in staging.steps.iter().flatten() {
            self.engine.execute(&statement.sql).unwrap_or_else(|error| panic!("{}\n{error}", statement.sql));
        }
        staging
    }

    /// A line for each row of `table`: the values of `columns`, or the row's problem behind a `!`.
    fn lines(&self, table: &str, columns: &str) -> Vec<String> {
        let query = format!(
            "SELECT coalesce('! ' || concat_ws(': ', _problem ->> 'column', _problem ->> 'cause') || ': ' || (_problem ->> 'fix'), \
             array_to_string([coalesce(v, 'NULL') FOR v IN [{}]], ' ')) AS line FROM {table} ORDER BY rowid",
            columns.split(", ").map(|column| format!("({column})::VARCHAR")).collect::<Vec<_>>().join(", ")
        );
        self.engine.rows::<Value>(&query).unwrap().iter().map(|row| row["line"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    fn expect(&self, columns: &str, expected: &[&str]) {
        let lines = self.lines("staged", columns);
        let all_agree = lines.len() == expected.len() && lines.iter().zip(expected).all(|(line, it)| agrees(line, it));
        assert!(all_agree, "got {lines:#?}\nexpected {expected:#?}");
    }
}

/// An expected problem is any part of the real one.
fn agrees(line: &str, expected: &str) -> bool {
    expected.strip_prefix("! ").map_or(line == expected, |part| line.starts_with("! ") && line.contains(part))
}

/// Stages one JSON file.
fn staged(yaml: &str, text: &str) -> Site {
    let site = Site::new();
    site.write("a.json", text).stage(yaml, &["a.json"]);
    site
}
