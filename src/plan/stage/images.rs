//! The stages for `filedge changes`, which wants every image of a change, and in the order of the files.

use std::collections::BTreeMap;

use anyhow::Result;
use minijinja::value::{Serde, merge_maps};
use minijinja::{Value, context};

use super::places::pointer;
use super::source::{self, Source};
use super::{Fields, Options, Stage, Taking, add_table_stages, decoding};
use crate::engine::{Engine, Templates};
use crate::error::Fault;
use crate::landing::Input;
use crate::pipeline::{ColumnType, Format, Pipeline, fold};

pub(super) const STAGE: &str = "images";

/// Neighbouring files of one layout.
pub struct Run {
    /// The index among the inputs of the file whose `_file` is 0.
    pub first: usize,
    source: Source,
}

/// The runs, of which there is at least one, and the files, by index, that none has because of a fault in the whole file.
pub fn runs(
    pipeline: &Pipeline,
    templates: &Templates,
    engine: &Engine,
    inputs: &[&Input],
) -> (Vec<Run>, Vec<(usize, Fault)>) {
    let run = |first, source: Source| Run { first, source };
    let (sources, refused) = source::group(pipeline, templates, engine, inputs, Options::default());
    if sources.len() == 1 {
        return (sources.into_iter().map(|source| run(0, source)).collect(), refused);
    }
    let members = sources.iter().enumerate().flat_map(|(nth, it)| it.files.iter().map(move |file| (file.index, nth)));
    let layout_of_file = Vec::from_iter(members.collect::<BTreeMap<_, _>>());
    let runs = layout_of_file.chunk_by(|a, b| a.1 == b.1).flat_map(|files| {
        let (first, last) = (files[0].0, files[files.len() - 1].0);
        let (sources, _) = source::group(pipeline, templates, engine, &inputs[first..=last], Options::default());
        sources.into_iter().map(move |source| run(first, source))
    });
    (runs.collect(), refused)
}

impl Run {
    /// What the templates are told of these files.
    pub fn context(&self) -> Value {
        let cells = self.source.cells.iter().filter(|cell| cell.used).map(|cell| cell.name.as_str());
        context! {
            container => Serde(self.source.container()),
            cells => cells.collect::<Value>(),
            exact => Serde(self.source.exact),
        }
    }

    /// Whether every row has the same fields, as far as the survey can tell.
    pub fn has_uniform_rows(&self, format: &Format) -> bool {
        let messages = &self.source.messages;
        let row = format.rows.iter().find(|row| messages.has_value_at(row));
        !self.source.cells.is_empty() || row.is_some_and(|row| messages.is_uniform(row))
    }

    /// The stages from reading to `changes/images.sql`, which is given `given`. Where the pipeline has tables,
    /// they go on to `cast.sql`, once for each table.
    pub fn stages(
        &self,
        pipeline: &Pipeline,
        templates: &Templates,
        options: Options,
        given: Value,
    ) -> Result<Vec<Vec<Stage>>> {
        let mut stages = decoding::stages(pipeline, templates, &self.source, options, None)?;
        let given = merge_maps([context! { input => stages.last().map(Stage::relation) }, given, self.context()]);
        stages.push(Stage::render(templates, STAGE, "changes/images.sql", given)?);
        let mut chains = vec![stages; pipeline.tables.len().max(1)];
        for (stages, table) in chains.iter_mut().zip(&pipeline.tables) {
            let fields = &Fields::of(pipeline, table, &self.source, true);
            let taking = Taking { table, fields, undeclared: None, parsed_rows: None };
            add_table_stages(stages, pipeline, templates, &self.source, taking)?;
        }
        Ok(chains)
    }

    /// A field that no column declares, as `values/connect.sql` needs it to decode its logical type into text.
    pub fn undeclared_field(&self, name: &str) -> Value {
        let folded = fold(name);
        let schemas = &self.source.messages.schemas;
        let (encodings, agreed) =
            (schemas.encodings(&folded, Some(ColumnType::String), None), schemas.agree_on(&folded));
        let pointer = pointer([name]);
        context! {
            type => "string", format => (), numbers => true, objects => false,
            encodings => Serde(encodings), agreed, folded, pointers => vec![pointer.clone()], pointer,
        }
    }
}
