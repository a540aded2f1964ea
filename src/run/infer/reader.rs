//! Runs the templates of `sql/infer/` on decoded files.

use std::path::Path;

use anyhow::{Result, bail};
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::engine::{Engine, Resources, Templates};
use crate::error::Diagnostic;
use crate::landing::{Input, Layout};
use crate::pipeline::{Container, Format, Pipeline, fold};
use crate::plan::stage::{self, Decoded, Decoding, Options, Stage, Statement, Target};

pub struct Reader {
    engine: Engine,
    templates: Templates,
}

fn built_in(name: &str) -> Format {
    Format::named(name).unwrap_or_else(|| Format::custom(name))
}

/// The format for a file that could be anything. Fivetran's comes in every container, and has no envelope.
pub fn any_format() -> Format {
    built_in("fivetran")
}

pub fn plain_format(container: Container) -> Format {
    built_in(match container {
        Container::Json => "ndjson",
        Container::Csv => "csv",
        Container::Parquet => "parquet",
    })
}

pub fn container_of(input: &Input) -> Result<Container, Diagnostic> {
    match &input.layout {
        Ok(Layout::Json(_)) => Ok(Container::Json),
        Ok(Layout::Csv(_)) => Ok(Container::Csv),
        Ok(Layout::Parquet) => Ok(Container::Parquet),
        Err(fault) => Err(fault.in_file(&input.shown)),
    }
}

impl Reader {
    pub fn open(pipeline: &Pipeline, resources: &Resources) -> Result<Self> {
        Ok(Self { engine: Engine::open(resources)?, templates: Templates::load(pipeline)? })
    }

    pub fn decode(&self, pipeline: &Pipeline, inputs: &[&Input]) -> Result<Decoding> {
        stage::decode(pipeline, &self.templates, &self.engine, inputs, Options::default())
    }

    /// The rows of `template`, which reads the last of `stages`.
    pub fn ask<T: DeserializeOwned>(&self, stages: &[Stage], template: &str, given: Value) -> Result<Vec<T>> {
        let given = context! { input => stages.last().map(Stage::relation), ..given };
        let last = Stage::render(&self.templates, "answer", template, given)?;
        self.engine.rows(&Statement::chain(Target::Select, [stages, &[last]].concat()).sql)
    }

    /// The stages that end in `infer/rows.sql`.
    pub fn rows(&self, group: &Decoded, limit: Option<u64>) -> Result<Vec<Stage>> {
        let header: Vec<_> = group.header.iter().map(|(written, _)| written).zip(&group.cells).collect();
        let given = context! {
            input => group.stages.last().map(Stage::relation),
            container => Serde(group.container),
            exact => Serde(group.exact),
            header => Serde(header),
            limit,
        };
        let rows = Stage::render(&self.templates, "listed", "infer/rows.sql", given)?;
        Ok([&group.stages[..], &[rows]].concat())
    }

    /// The format of `inputs`, which were read with `pipeline` in [`any_format`].
    pub fn recognise(&self, pipeline: &Pipeline, inputs: &[&Input]) -> Result<Format> {
        #[derive(Deserialize)]
        struct Recognised {
            format: String,
        }

        let Decoding { groups, refused } = self.decode(pipeline, inputs)?;
        for group in groups.iter().filter(|group| !group.files.is_empty()) {
            if group.cells.iter().any(|name| fold(name) == "_fivetran_synced") {
                return Ok(built_in("fivetran"));
            }
            let before_decoding = &group.stages[..group.stages.len() - 1];
            if group.container == Container::Json
                && let given = context! { seen => Value::from_function(|_: &str| true) }
                && let Some(Recognised { format }) = self.ask(before_decoding, "infer/format.sql", given)?.pop()
            {
                return Format::named(&format).ok_or_else(|| unread(&format).at(&inputs[group.files[0]].shown).into());
            }
        }
        if inputs.iter().any(|input| is_named_by_dms(&input.shown)) {
            return Ok(built_in("dms"));
        }
        match (groups.iter().max_by_key(|group| group.files.len()), refused.first()) {
            (Some(group), _) if !group.files.is_empty() => Ok(plain_format(group.container)),
            (_, Some((index, fault))) => bail!(fault.in_file(&inputs[*index].shown)),
            _ => Ok(plain_format(inputs.first().map_or(Ok(Container::Json), |input| container_of(input))?)),
        }
    }
}

fn unread(format: &str) -> Diagnostic {
    let (what, way_on) = match format {
        "mongodb" => ("Debezium's for MongoDB", "flatten the documents with the ExtractNewDocumentState transform"),
        _ => ("Avro, printed as JSON", "set the producer's value.converter to Kafka's JsonConverter"),
    };
    Diagnostic::new(format!("these messages are {what}, which filedge does not read")).hint(way_on)
}

/// `LOAD0000000A.csv`, or `20240301-101502123.csv`.
fn is_named_by_dms(path: &str) -> bool {
    let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
    let has_digits = |text: &str, count, radix| text.len() == count && text.chars().all(|it| it.is_digit(radix));
    let stem = name.split('.').next().unwrap_or_default();
    stem.strip_prefix("LOAD").is_some_and(|number| has_digits(number, 8, 16))
        || stem.split_once('-').is_some_and(|(day, time)| has_digits(day, 8, 10) && has_digits(time, 9, 10))
}
