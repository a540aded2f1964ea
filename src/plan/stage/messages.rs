//! What the survey of some JSON files says about their bare messages, so that the SQL pays only for what is there.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use super::Exact;
use super::connect::Schemas;
use super::places::Locator;
use super::source::sources;
use crate::landing::{Seen, Survey};
use crate::pipeline::{ColumnType, Format, Pipeline, fold};

const KCAT: &[&str] = &[
    "topic",
    "partition",
    "offset",
    "tstype",
    "ts",
    "broker",
    "headers",
    "key",
    "payload",
    "key_schema_id",
    "value_schema_id",
    "key_error",
    "payload_error",
];
const CONNECT: &[&str] = &["schema", "payload"];

#[derive(Debug, Clone)]
pub struct Messages {
    /// With its paths taken out of the wrappers.
    pub survey: Arc<Survey>,
    pub wrappers: Wrappers,
    pub schemas: Schemas,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Wrappers {
    pub kcat: Option<Wrapper>,
    pub connect: Option<Wrapper>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Wrapper {
    members: &'static [&'static str],
    /// No record has any other member.
    always: bool,
}

impl Messages {
    /// `general` stands for files that are not known yet.
    pub fn new(mut survey: Survey, format: &Format, general: bool) -> Self {
        let mut wrappers = Wrappers::default();
        if format.producer {
            let has = |survey: &Survey, key: &str| survey.keys.get(&[key.to_owned()][..]).copied();
            if ["topic", "offset", "payload"].iter().all(|key| has(&survey, key).is_some()) {
                wrappers.kcat = Some(unwrap(&mut survey, KCAT));
            }
            if general || has(&survey, "payload").is_some_and(|it| it.object || it.array || it.null) {
                let wrapper = unwrap(&mut survey, CONNECT);
                wrappers.connect = Some(Wrapper { always: wrapper.always && !general, ..wrapper });
            }
        }
        Self { schemas: Schemas::parse(&survey), survey: Arc::new(survey), wrappers }
    }

    pub fn has_value_at(&self, dotted: &str) -> bool {
        self.at(dotted).is_some_and(|seen| seen.boolean || seen.number || seen.string || seen.array || seen.object)
    }

    fn at(&self, dotted: &str) -> Option<&Seen> {
        self.survey.keys.get(&steps(dotted))
    }

    pub fn only_objects(&self) -> bool {
        let is_bare = self.wrappers.kcat.is_none() && self.wrappers.connect.is_none();
        is_bare && self.at("").is_some_and(|it| !(it.null || it.boolean || it.number || it.string || it.array))
    }

    /// Whether all that is at a dotted path is null, or an object with a field.
    pub fn has_only_rows_at(&self, dotted: &str) -> bool {
        self.at(dotted)
            .is_none_or(|it| !(it.boolean || it.number || it.string || it.array) && it.fewest_keys != Some(0))
    }

    /// Whether there are integers at a dotted path, and nothing else but null.
    pub fn has_only_integers_at(&self, dotted: &str) -> bool {
        self.at(dotted).is_some_and(|it| it.number && it.only_numbers() && it.numbers_are_integers())
    }

    /// The keys of the object at a dotted path.
    pub fn keys_of(&self, dotted: &str) -> impl Iterator<Item = &str> {
        let parent = steps(dotted);
        let is_child = move |path: &&Vec<String>| path.len() == parent.len() + 1 && path.starts_with(&parent);
        self.survey.keys.keys().filter(is_child).filter_map(|path| path.last().map(String::as_str))
    }

    /// Which of `op`, `__op` and `__deleted` they have, and `field` if they have anything but a heartbeat's members.
    pub fn marks(&self) -> impl Iterator<Item = &'static str> {
        let has_field = self.keys_of("").any(|key| !key.starts_with("ts_"));
        ["op", "__op", "__deleted"].into_iter().filter(|key| self.has_value_at(key)).chain(has_field.then_some("field"))
    }

    /// Whether there are objects at a dotted path, and each has all the keys that any has.
    pub fn is_uniform(&self, dotted: &str) -> bool {
        self.at(dotted)
            .and_then(|seen| seen.fewest_keys)
            .is_some_and(|keys| keys as usize == self.keys_of(dotted).count())
    }

    /// Every name that a row's field may have, by its folded form, with its spellings and the values that it had.
    pub fn names(&self, format: &Format) -> BTreeMap<String, (BTreeSet<&str>, Seen)> {
        let mut names: BTreeMap<String, (BTreeSet<&str>, Seen)> = BTreeMap::new();
        let keys = self.survey.keys.iter().filter(|(path, _)| format.producer || path.len() == 1);
        let keys = keys.filter_map(|(path, seen)| Some((path.last()?, *seen)));
        for (name, seen) in keys.chain(self.survey.names.iter().map(|name| (name, Seen::default()))) {
            let (spellings, all) = names.entry(fold(name)).or_default();
            spellings.insert(name);
            all.merge(seen);
        }
        names
    }

    /// Whether each message's Connect schema, which is most of its bytes, must be kept beside it.
    pub fn needs_schemas(&self, pipeline: &Pipeline) -> bool {
        let names = pipeline.tables.iter().flat_map(sources).flat_map(|source| Locator::parse(source).steps);
        pipeline.tables.is_empty() || pipeline.templates.is_some() || self.schemas.differ_on(names.map(|it| fold(&it)))
    }

    /// Whether a number that the pipeline takes would lose digits or its spelling in a double.
    pub fn exactness(&self, pipeline: &Pipeline) -> Option<Exact> {
        let harmed = self.survey.keys.iter().filter(|(_, seen)| seen.long_number || seen.respelled_number);
        let mut taken = harmed.filter(|(path, seen)| minds(pipeline, path, seen)).peekable();
        taken.peek()?;
        Some(Exact { exponents: taken.any(|(_, seen)| seen.exponent) })
    }
}

/// Whether the pipeline may take the numbers at `path` into a column that must have them as they were written.
fn minds(pipeline: &Pipeline, path: &[String], seen: &Seen) -> bool {
    let rows = pipeline.format.rows;
    // The survey charges what it could not list to the row itself.
    let is_a_row = rows.iter().chain(&["before", "old"]).any(|row| steps(row) == path);
    if pipeline.tables.is_empty() || pipeline.templates.is_some() || rows.is_empty() || is_a_row {
        return true;
    }
    let path: Vec<String> = path.iter().map(|step| fold(step)).collect();
    let leads_there = |source: &str| Locator::parse(source).steps.iter().any(|step| path.contains(&fold(step)));
    pipeline.tables.iter().any(|table| {
        let declared = table.columns.iter().filter(|column| column.source.is_some());
        let kinds = declared.map(|column| Some(column.kind)).chain(std::iter::repeat(None));
        sources(table).zip(kinds).filter(|(source, _)| leads_there(source)).any(|(_, kind)| match kind {
            Some(ColumnType::String | ColumnType::Json) => true,
            // Only a number that is too small for a double is lost on a float.
            Some(ColumnType::Float) => seen.may_exceed_a_double(),
            _ => seen.long_number,
        })
    })
}

/// Moves what lies below `payload` up to the root. Where records may also be bare, the root's own keys stay.
fn unwrap(survey: &mut Survey, members: &'static [&'static str]) -> Wrapper {
    let always = survey.keys.keys().filter_map(|path| path.first()).all(|key| members.contains(&key.as_str()));
    let outer = if always { std::mem::take(&mut survey.keys) } else { survey.keys.clone() };
    for (path, seen) in outer.iter().filter(|(path, _)| path.first().is_some_and(|key| key == "payload")) {
        survey.keys.entry(path[1..].to_vec()).or_default().merge(*seen);
    }
    Wrapper { members, always }
}

fn steps(dotted: &str) -> Vec<String> {
    dotted.split('.').filter(|step| !step.is_empty()).map(str::to_owned).collect()
}
