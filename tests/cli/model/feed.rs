//! Random change logs over a few keys, cut into files.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::sha256;

const KEYS: u8 = 6;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    /// Whole rows with an operation and a time, which may tie.
    Rows,
    /// GoldenGate's messages, with partial images, key changes and truncates.
    Messages,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ordering {
    Path,
    Sequence,
}

#[derive(Debug, Clone, Copy)]
pub struct Setup {
    pub shape: Shape,
    pub ordering: Ordering,
    pub soft_deletes: bool,
    pub history: bool,
}

impl Setup {
    /// Any eight seeds in a row give every combination.
    pub fn new(shape: Shape, seed: u64) -> Self {
        let ordering = if seed & 1 == 0 { Ordering::Path } else { Ordering::Sequence };
        Self { shape, ordering, soft_deletes: seed & 2 != 0, history: seed & 4 != 0 }
    }

    pub fn pipeline(self) -> String {
        let text = |name| json!({"source": name, "type": "string", "required": false});
        let mut columns = vec![json!({"source": "id", "type": "integer"}), text("a"), text("b")];
        let mut cdc = json!({
            "keys": ["id"],
            "ordering": if self.ordering == Ordering::Path { "path" } else { "sequence" },
            "deletes": if self.soft_deletes { "soft" } else { "hard" },
        });
        if self.history {
            cdc["history_table"] = json!("h");
        }
        if self.shape == Shape::Rows {
            columns.push(json!({"source": "at", "type": "timestamp"}));
            cdc["sequence_by"] = json!("at");
            cdc["operation_column"] = json!("op");
        }
        let format = if self.shape == Shape::Rows { "ndjson" } else { "ogg" };
        format!("format: {format}\ndest_table: t\nretry_cap: 2\ncdc: {cdc}\ncolumns: {}", json!(columns))
    }
}

/// The columns `a` and `b`. `None` is one that the change leaves out, and `Some(None)` is NULL.
pub type Image = [Option<Option<String>>; 2];

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// `old_id` is set where the key changes.
    Write {
        old_id: Option<u8>,
        id: u8,
        image: Image,
    },
    Delete {
        id: u8,
    },
    Truncate,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub position: u32,
    pub action: Action,
}

pub fn time(position: u32) -> String {
    format!("2026-05-01T00:{:02}:{:02}", position / 60, position % 60)
}

impl Change {
    pub fn touches(&self, key: u8) -> bool {
        match self.action {
            Action::Write { old_id, id, .. } => id == key || old_id == Some(key),
            Action::Delete { id } => id == key,
            Action::Truncate => true,
        }
    }

    pub fn old_id(&self) -> Option<u8> {
        if let Action::Write { old_id, .. } = self.action { old_id } else { None }
    }

    pub fn shares_a_key_with(&self, other: &Self) -> bool {
        (0..KEYS).any(|key| self.touches(key) && other.touches(key))
    }

    fn line(&self, shape: Shape) -> Value {
        let row = |id: u8, image: &Image| {
            let supplied =
                ["a", "b"].into_iter().zip(image).filter_map(|(name, value)| Some((name, json!(value.as_ref()?))));
            Value::from_iter([("id", json!(id))].into_iter().chain(supplied))
        };
        let mut line = match (shape, &self.action) {
            (Shape::Rows, Action::Write { id, image, .. }) => row(*id, image),
            (Shape::Rows, Action::Delete { id }) => json!({"id": id}),
            (Shape::Messages, Action::Write { old_id, id, image }) => {
                json!({"op_type": "U", "before": {"id": old_id.unwrap_or(*id)}, "after": row(*id, image)})
            }
            (Shape::Messages, Action::Delete { id }) => json!({"op_type": "D", "before": {"id": id}}),
            (_, Action::Truncate) => json!({"op_type": "T"}),
        };
        if shape == Shape::Rows {
            line["op"] = json!(if matches!(self.action, Action::Delete { .. }) { "d" } else { "u" });
            line["at"] = json!(time(self.position));
        } else {
            line["pos"] = json!(format!("{:020}", self.position));
            line["op_ts"] = json!(time(self.position).replace('T', " "));
        }
        line
    }
}

#[derive(Debug, Clone)]
pub struct File {
    pub name: String,
    pub changes: Vec<Change>,
    pub text: String,
}

impl File {
    pub fn hash(&self) -> String {
        sha256(&self.text)
    }
}

/// Files in path order.
pub fn files(setup: Setup, rng: &mut Rng) -> Vec<File> {
    let log = if setup.shape == Shape::Rows { rows(rng) } else { messages(rng) };
    let count = rng.usize(4..9);
    let mut parts = vec![Vec::new(); count];
    // Under `path`, a message that is out of its place says something else, so only plain rows stray there.
    let strays = setup.ordering == Ordering::Sequence || (setup.shape == Shape::Rows && rng.bool());
    for (index, change) in log.iter().enumerate() {
        let home = index * count / log.len();
        parts[if strays && rng.u8(..8) == 0 { rng.usize(..count) } else { home }].push(change.clone());
        if (strays || setup.shape == Shape::Rows) && rng.u8(..6) == 0 {
            parts[if strays { rng.usize(..count) } else { home }].push(change.clone());
        }
    }
    let file = |(mut changes, number): (Vec<Change>, usize)| {
        if rng.bool() {
            rng.shuffle(&mut changes);
        }
        let lines: String = changes.iter().map(|change| format!("{}\n", change.line(setup.shape))).collect();
        // The blank lines keep any two files from being copies.
        File { name: format!("{number}.json"), changes, text: lines + &"\n".repeat(number) }
    };
    parts.into_iter().zip(1..).map(file).collect()
}

fn value(rng: &mut Rng) -> Option<String> {
    (rng.u8(..6) != 0).then(|| format!("v{}", rng.u16(..1000)))
}

fn rows(rng: &mut Rng) -> Vec<Change> {
    let mut position = 1;
    let change = |_| {
        position += u32::from(rng.bool());
        let id = rng.u8(..KEYS);
        let write = Action::Write { old_id: None, id, image: [Some(value(rng)), Some(value(rng))] };
        Change { position, action: if rng.u8(..4) == 0 { Action::Delete { id } } else { write } }
    };
    (0..30).map(change).collect()
}

/// A log that a real table could have written.
fn messages(rng: &mut Rng) -> Vec<Change> {
    let mut live = BTreeSet::new();
    let change = |position| {
        let (id, other) = (rng.u8(..KEYS), rng.u8(..KEYS));
        let whole = [Some(value(rng)), Some(value(rng))];
        let partial = whole.clone().map(|column| column.filter(|_| rng.bool()));
        let action = match rng.u8(..20) {
            0 => {
                live.clear();
                Action::Truncate
            }
            _ if live.insert(id) => Action::Write { old_id: None, id, image: whole },
            1..=4 => {
                live.remove(&id);
                Action::Delete { id }
            }
            5..=12 if live.insert(other) => {
                live.remove(&id);
                Action::Write { old_id: Some(id), id: other, image: partial }
            }
            _ => Action::Write { old_id: None, id, image: partial },
        };
        Change { position, action }
    };
    (1..=30).map(change).collect()
}
