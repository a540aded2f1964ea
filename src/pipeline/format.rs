//! What Rust must know of each format. Everything else about it is its template in `sql/decode/`.

use std::borrow::Cow;

use serde::Serialize;

use super::Ordering;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Container {
    Json,
    Csv,
    Parquet,
}

/// Paths here are keys joined by dots, below any kcat or Connect wrapper. Arrays add no step, and `""` is the root.
#[derive(Debug, Clone, Serialize)]
pub struct Format {
    pub name: Cow<'static, str>,
    /// `None` where each file's extension tells.
    pub container: Option<Container>,
    /// It knows its own operations and order, so `cdc` needs only `keys`.
    pub producer: bool,
    pub ordering: Ordering,
    /// A change may leave out values that it did not touch.
    pub partial_images: bool,
    /// It does so by leaving their fields out, and not only by a placeholder.
    pub omits_fields: bool,
    /// How it spells a `bytes` value that has no `format` and no schema: `base64`, `hex` or `latin1`.
    pub bytes: Option<&'static str>,
    /// The objects whose keys are the row's fields.
    pub rows: &'static [&'static str],
    /// The members of a message that hold a row, if its template can parse them with the message.
    pub images: &'static [&'static str],
    /// Where it gives the fields' names as values instead.
    pub names: &'static [&'static str],
    /// Its times and positions. Equal files that have none of them can be a real repeat.
    pub stamps: &'static [&'static str],
}

const PLAIN: Format = Format {
    name: Cow::Borrowed("ndjson"),
    container: Some(Container::Json),
    producer: false,
    ordering: Ordering::Path,
    partial_images: false,
    omits_fields: false,
    bytes: None,
    rows: &[""],
    images: &[],
    names: &[],
    stamps: &[],
};

const MESSAGES: Format =
    Format { producer: true, partial_images: true, omits_fields: true, bytes: Some("base64"), ..PLAIN };

const BUILT_IN: &[Format] = &[
    PLAIN,
    Format { name: Cow::Borrowed("csv"), container: Some(Container::Csv), ..PLAIN },
    Format { name: Cow::Borrowed("parquet"), container: Some(Container::Parquet), ..PLAIN },
    Format {
        name: Cow::Borrowed("debezium"),
        ordering: Ordering::Sequence,
        omits_fields: false,
        rows: &["after", ""],
        images: &["after", "before"],
        stamps: &[
            "ts",
            "ts_ms",
            "source.ts_ms",
            "source.lsn",
            "source.pos",
            "source.scn",
            "source.commit_lsn",
            "__ts_ms",
            "__source_ts_ms",
            "__lsn",
            "__source_lsn",
            "__pos",
            "__source_pos",
        ],
        ..MESSAGES
    },
    Format { name: Cow::Borrowed("canal"), bytes: Some("latin1"), rows: &["data"], stamps: &["es", "ts"], ..MESSAGES },
    Format {
        name: Cow::Borrowed("maxwell"),
        rows: &["data"],
        images: &["data", "old"],
        stamps: &["ts", "position"],
        ..MESSAGES
    },
    Format {
        name: Cow::Borrowed("ogg"),
        ordering: Ordering::Sequence,
        rows: &["after", "data"],
        images: &["after", "before", "data"],
        stamps: &["pos", "op_ts", "current_ts"],
        ..MESSAGES
    },
    Format { name: Cow::Borrowed("kafka-connect"), omits_fields: false, rows: &[""], ..MESSAGES },
    Format {
        name: Cow::Borrowed("wal2json"),
        bytes: Some("hex"),
        rows: &[],
        names: &["columns.name", "identity.name", "change.columnnames", "change.oldkeys.keynames"],
        stamps: &["lsn", "nextlsn", "xid", "timestamp"],
        ..MESSAGES
    },
    Format {
        name: Cow::Borrowed("dms"),
        container: None,
        partial_images: false,
        rows: &["data"],
        stamps: &["metadata.timestamp", "AR_H_CHANGE_SEQ"],
        ..MESSAGES
    },
    Format { name: Cow::Borrowed("fivetran"), container: None, producer: true, stamps: &["_fivetran_synced"], ..PLAIN },
];

impl Format {
    pub fn built_in() -> &'static [Format] {
        BUILT_IN
    }

    pub fn named(name: &str) -> Option<Self> {
        BUILT_IN.iter().find(|format| format.name == name).cloned()
    }

    /// A format of JSON messages that the analyst's own `decode/<name>.sql` reads.
    pub fn custom(name: &str) -> Self {
        Self { name: Cow::Owned(name.to_owned()), rows: &[], ..MESSAGES }
    }
}
