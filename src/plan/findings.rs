//! What a batch shows about the feed itself: the tables in it, and the fields that the pipeline does not know.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::table::TableBatch;
use super::{Plan, Planner};
use crate::error::Diagnostic;

/// Fails if the changes of several source tables would end up in one table.
pub(super) fn check_sources(planner: &Planner, tables: &mut [TableBatch], plan: &mut Plan) -> Result<()> {
    let others = tables.iter().flat_map(|table| &table.summary.groups).filter(|group| group.op == "other");
    let others: BTreeSet<_> = others.filter_map(|group| group.source.clone()).collect();
    let config = planner.pipeline.path.display();
    for table in tables {
        // Another table's rows will hardly fit, and that must not hide the cause.
        let taken = table.summary.groups.iter().filter(|group| !matches!(group.op.as_str(), "skip" | "other"));
        table.memory.sources.extend(taken.filter_map(|group| group.source.clone()));
        let (sources, name) = (&table.memory.sources, &table.table.name);
        let longest = sources.iter().max_by_key(|source| source.len());
        if longest.is_some_and(|longest| !sources.iter().all(|source| names_same_table(source, longest))) {
            let mixed =
                Diagnostic::new(format!("the feed has changes to several tables: {}", listed(sources))).at(&config);
            bail!(mixed.note("nothing was written").hint(match &table.table.source_table {
                Some(picked) => format!("`source_table: {picked}` fits them all; write one of these names in full"),
                None => format!("pick the one for `{name}` with `source_table`, or fill several with `tables`"),
            }));
        }
        let Some(picked) = table.table.source_table.as_ref().filter(|_| sources.is_empty() && !others.is_empty())
        else {
            continue;
        };
        let unmatched = Diagnostic::new(format!("no message so far is for `source_table: {picked}`")).at(&config);
        let unmatched = unmatched.note(format!("these files have changes to {}", listed(&others)));
        match others.iter().find(|other| is_slip_for(picked, other)) {
            Some(near) => bail!(unmatched.note("nothing was written").hint(format!("did you mean `{near}`?"))),
            None => plan.warnings.push(unmatched.hint("if the name is wrong, correct it and run `filedge replay`")),
        }
    }
    Ok(())
}

/// Producers name a table with more or fewer of its database and schema.
fn names_same_table(short: &str, long: &str) -> bool {
    let mut parts = long.rsplit('.');
    let mut wanted = short.rsplit('.');
    wanted.next() == parts.next() && wanted.all(|name| parts.any(|part| part == name))
}

fn is_slip_for(picked: &str, source: &str) -> bool {
    // Tables that differ in their digits are told apart on purpose.
    let letters =
        |name: &str| name.rsplit('.').next().unwrap_or(name).to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    let (picked, source) = (letters(picked), letters(source));
    picked.len() > 4 && strsim::damerau_levenshtein(&picked, &source) == 1
}

fn listed(names: &BTreeSet<String>) -> String {
    Vec::from_iter(names.iter().map(String::as_str)).join(", ")
}

pub(super) fn count_and_warn(table: &TableBatch, plan: &mut Plan) {
    let summary = &table.summary;
    plan.tally.skipped_messages += summary.count("skip");
    if table.table.cdc.is_none() {
        plan.tally.skipped_messages += summary.count("delete");
    }
    plan.tally.other_tables += summary.count("other");
    plan.tally.zero_dates += summary.changes().map(|group| group.zero_dates).sum::<u64>();

    let name = &table.table.name;
    let is_new = |field: &&str| !table.batch.reported_fields.contains(&format!("{name}.{field}"));
    let fields: Vec<_> = summary.undeclared().into_iter().filter(is_new).collect();
    let Some(first) = summary.changes().filter(|group| group.undeclared.is_some()).map(|group| group.file).min() else {
        return;
    };
    if fields.is_empty() {
        return;
    }
    let message = format!("the files have fields that no column of `{name}` takes: {}", fields.join(", "));
    let lines =
        fields.iter().map(|field| format!("\n    - {{source: {}, type: string, required: false}}", yaml_text(field)));
    plan.warnings
        .push(Diagnostic::new(message).at(&table.batch.files[first].input.shown).note("this is said once").hint(format!(
        "to load them, add these under `columns` with their types, then run `filedge migrate` and `filedge replay`:{}",
        String::from_iter(lines)
    )));
    plan.undeclared.extend(fields.iter().map(|&field| (name.to_string(), field.to_owned())));
}

fn yaml_text(text: &str) -> String {
    let plain = text.chars().all(|c| c.is_alphanumeric() || c == '_')
        && serde_yaml::from_str::<serde_yaml::Value>(text).is_ok_and(|value| value.is_string());
    if plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}
