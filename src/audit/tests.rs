//! One suite, run on SQLite and on PostgreSQL.

use std::sync::Barrier;
use std::thread;

use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::error::Outage;
use crate::postgres::scratch::Scratch as PostgresScratch;

/// A database of a test's own.
struct Scratch {
    url: String,
    dialect: Dialect,
    folder: TempDir,
    _postgres: Option<PostgresScratch>,
}

impl Scratch {
    fn new(dialect: Dialect) -> Self {
        let folder = TempDir::new().unwrap();
        let postgres = (dialect == Dialect::Postgres).then(PostgresScratch::new);
        let url = match &postgres {
            Some(database) => database.url.clone(),
            None => format!("sqlite:///{}/audit.db", folder.path().display()),
        };
        Self { url, dialect, folder, _postgres: postgres }
    }

    fn open(&self) -> Audit {
        Audit::open(&self.url).unwrap()
    }

    fn read(&self) -> Audit {
        Audit::open_read_only(&self.url).unwrap()
    }

    fn raw(&self) -> Box<dyn Database> {
        database::connect(&self.url, Access::Write).unwrap()
    }

    fn drop_connections(&self) {
        let others = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
            WHERE datname = current_database() AND pid <> pg_backend_pid()";
        self.raw().execute_script(others).unwrap();
    }
}

macro_rules! on_both {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn sqlite() {
                super::$test(&super::Scratch::new(super::Dialect::Sqlite));
            }

            #[test]
            fn postgres() {
                super::$test(&super::Scratch::new(super::Dialect::Postgres));
            }
        }
    )*};
}

on_both!(
    a_file_goes_from_pending_to_committed,
    failures_count_until_a_requeue,
    a_known_file_takes_only_its_new_place,
    sightings_are_replaced_and_forgotten,
    ten_thousand_files_keep_their_order,
    a_good_manifest_is_kept_and_a_bad_one_ignored,
    a_reader_creates_nothing,
    an_audit_of_an_early_filedge_is_read_as_it_is_and_then_extended,
    an_audit_of_version_1_opens,
    a_newer_format_is_refused,
    dropping_the_table_starts_afresh,
    first_runs_may_race,
    the_lock_has_one_holder_and_lets_readers_in,
);

fn pending(id: &str, path: &str) -> Record {
    Record {
        id: id.into(),
        state: State::Pending,
        attempts: 0,
        path: path.into(),
        sort_name: Some(path.into()),
        repeats: None,
        size: Some(5_000_000_000),
        restart_row: None,
        new_log: false,
        loaded: false,
        error: None,
    }
}

fn register(audit: &mut Audit, files: impl IntoIterator<Item = Record>) {
    let files = files.into_iter().map(|file| (file, None)).collect();
    audit.register(&Findings { files, ..Findings::default() }, "landing").unwrap();
}

fn loaded(id: &str) -> Loaded {
    Loaded { id: id.into(), rows: 7, quarantined: None, sort_name: None }
}

fn a_file_goes_from_pending_to_committed(scratch: &Scratch) {
    let mut audit = scratch.open();
    let odd = "day=1/it's \"é\" \\ $2.csv";
    register(&mut audit, [Record { repeats: Some("bytes".into()), ..pending("a", odd) }, pending("b", "b.csv")]);
    audit.fail("a", "run-0", "bad", None).unwrap();
    audit.claim(&["a"], "run-1").unwrap();
    assert_eq!(audit.records().unwrap()[0].state, State::Processing);
    let file = Loaded { quarantined: Some((2, "bad/a.ndjson".into())), ..loaded("a") };
    audit.commit(&[file], "sql-1", &Site { batches: 1, ..Site::default() }).unwrap();

    let mut reader = scratch.read();
    let [a, b] = &reader.records().unwrap()[..] else { panic!("expected two records") };
    assert_eq!((a.state, a.path.as_str(), a.size, &a.error), (State::Committed, odd, Some(5_000_000_000), &None));
    assert_eq!((a.repeats.as_deref(), b.state), (Some("bytes"), State::Pending));
    assert_eq!(reader.site().unwrap().batches, 1);
    let a = reader.entries(Filter::Named("it's \"é\" \\ $2.csv")).unwrap().remove(0);
    assert_eq!((a.row_count, a.quarantined_row_count), (Some(7), Some(2)));
    assert_eq!((a.run_id.as_deref(), a.sql_hash.as_deref()), (Some("run-1"), Some("sql-1")));
    assert!(a.created_at < a.updated_at && a.updated_at.ends_with("+00:00"), "{a:?}");
    assert_eq!(reader.entries(Filter::Unfinished).unwrap()[0].content_hash, "b");
    assert_eq!(reader.totals().unwrap().iter().map(|total| total.quarantined_rows).sum::<u64>(), 2);
}

fn failures_count_until_a_requeue(scratch: &Scratch) {
    let mut audit = scratch.open();
    register(&mut audit, [pending("a", "a.csv")]);
    for run in ["run-1", "run-2", "run-2"] {
        audit.fail("a", run, "a NUL: \0", Some(3)).unwrap();
    }
    audit.set_state(&["a"], State::Skipped).unwrap();
    let a = audit.records().unwrap().remove(0);
    assert_eq!((a.state, a.attempts, a.error.as_deref()), (State::Skipped, 2, Some("a NUL: \\0")));

    audit.requeue(&["a"], true).unwrap();
    let a = audit.records().unwrap().remove(0);
    assert_eq!((a.state, a.attempts, a.error, a.new_log, a.restart_row), (State::Pending, 0, None, true, Some(3)));
}

fn a_known_file_takes_only_its_new_place(scratch: &Scratch) {
    let mut audit = scratch.open();
    register(&mut audit, [pending("a", "a.csv")]);
    audit.fail("a", "run-1", "bad", None).unwrap();
    register(&mut audit, [pending("a", "copy.csv"), Record { size: None, ..pending("a", "new/z.csv") }]);
    let [a] = &audit.records().unwrap()[..] else { panic!("expected one record") };
    assert_eq!((a.state, a.path.as_str(), a.sort_name.as_deref()), (State::Pending, "new/z.csv", Some("new/z.csv")));
    assert_eq!((a.attempts, a.size), (1, Some(5_000_000_000)));
}

fn sightings_are_replaced_and_forgotten(scratch: &Scratch) {
    let seen =
        |path: &str, fingerprint| (path.to_owned(), Sighting { fingerprint, modified_ns: i64::MAX, id: "a".into() });
    let mut audit = scratch.open();
    audit.register(&Findings { sightings: vec![seen("1", 1), seen("2", 2)], ..Findings::default() }, "").unwrap();
    let later = Findings { sightings: vec![seen("1", i64::MIN)], forgotten: vec!["2".into()], ..Findings::default() };
    audit.register(&later, "").unwrap();
    assert_eq!(audit.sightings().unwrap(), HashMap::from([seen("1", i64::MIN)]));
}

fn ten_thousand_files_keep_their_order(scratch: &Scratch) {
    let ids: Vec<String> = (0..10_000).rev().map(|number| number.to_string()).collect();
    let mut audit = scratch.open();
    register(&mut audit, ids.iter().map(|id| pending(id, id)));
    audit.claim(&ids.iter().map(String::as_str).collect::<Vec<_>>(), "run-1").unwrap();
    audit.commit(&ids.iter().map(|id| loaded(id)).collect::<Vec<_>>(), "sql", &Site::default()).unwrap();
    let committed = audit.records().unwrap().into_iter().filter(|record| record.state == State::Committed);
    assert_eq!(committed.map(|record| record.id).collect::<Vec<_>>(), ids);
}

fn a_good_manifest_is_kept_and_a_bad_one_ignored(scratch: &Scratch) {
    let job = json!({"namespace": "kafka", "name": "orders"});
    let manifests = [
        json!({
            "job": job,
            "eventTime": "2026-05-01T10:00:00.000001+00:00",
            "run": {"runId": "r7", "facets": {"_filedgeManifest": {"started_at": "soon", "record_count": 12}}},
            "inputs": [{}, {"facets": {"_sourceRange": {"from": 1}}}],
        }),
        json!([]),
        json!({"job": {"name": "orders"}}),
        json!({"job": job, "run": {"facets": {"_filedgeManifest": {"manifest_version": 1}}}}),
        json!({"job": job, "inputs": [{"facets": {"_sourceRange": "1-2"}}]}),
    ];
    let texts = manifests.iter().map(ToString::to_string).chain(["{".to_owned()]);
    let files = texts.enumerate().map(|(n, text)| (pending(&n.to_string(), "f.csv"), Some(text))).collect();
    let mut audit = scratch.open();
    audit.register(&Findings { files, ..Findings::default() }, "landing").unwrap();

    let entries = audit.entries(Filter::All).unwrap();
    let (good, bad) = entries.split_first().unwrap();
    assert_eq!((good.source_type.as_deref(), good.external_run_id.as_deref()), (Some("kafka"), Some("r7")));
    assert_eq!(good.manifest_finished_at.as_deref(), Some("2026-05-01T10:00:00.000001+00:00"));
    assert_eq!((&good.manifest_record_count, good.source_range.as_deref()), (&Some(json!(12)), Some(r#"{"from":1}"#)));
    assert_eq!(bad.iter().filter(|entry| entry.source_name.is_none()).count(), 5);
}

fn a_reader_creates_nothing(scratch: &Scratch) {
    let files = || scratch.folder.path().read_dir().unwrap().count();
    let mut reader = scratch.read();
    assert!(reader.records().unwrap().is_empty() && reader.sightings().unwrap().is_empty());
    assert!(reader.totals().unwrap().is_empty() && reader.site().unwrap().id.is_empty());
    assert!(!scratch.read().exists());
    assert_eq!(files(), 0);

    register(&mut scratch.open(), [pending("a", "a.csv")]);
    let before = files();
    assert_eq!(scratch.read().records().unwrap().len(), 1);
    assert_eq!(files(), before);
}

fn an_audit_of_an_early_filedge_is_read_as_it_is_and_then_extended(scratch: &Scratch) {
    let early = "CREATE TABLE etl_file_audit (
            id INTEGER PRIMARY KEY, filename TEXT NOT NULL, content_hash TEXT NOT NULL UNIQUE, state TEXT NOT NULL,
            attempt_count INTEGER NOT NULL DEFAULT 0, error_message TEXT,
            claimed_at TIMESTAMPTZ, created_at TIMESTAMPTZ NOT NULL, updated_at TIMESTAMPTZ NOT NULL);
        INSERT INTO etl_file_audit VALUES (1, 'a.csv', 'a', 'FAILED', 3, 'bad', NULL, '2026-05-01', '2026-05-01')";
    scratch.raw().execute_script(early).unwrap();
    for (mut audit, columns) in [(scratch.read(), 9), (scratch.open(), 32)] {
        let a = audit.records().unwrap().remove(0);
        assert_eq!((a.path.as_str(), a.state, a.attempts, a.sort_name), ("a.csv", State::Failed, 3, None));
        assert_eq!(audit.entries(Filter::All).unwrap()[0].error_message.as_deref(), Some("bad"));
        assert_eq!((audit.totals().unwrap()[0].files, audit.columns.len()), (1, columns));
    }
}

fn an_audit_of_version_1_opens(scratch: &Scratch) {
    let dump = match scratch.dialect {
        Dialect::Sqlite => include_str!("../../tests/audits/version-1.sqlite.sql"),
        Dialect::Postgres => include_str!("../../tests/audits/version-1.postgres.sql"),
    };
    scratch.raw().execute_script(dump).unwrap();
    let mut audit = scratch.open();
    register(&mut audit, [pending("c", "003.ndjson")]);
    let states: Vec<_> = audit.records().unwrap().into_iter().map(|record| (record.path, record.state)).collect();
    let expected = [("001.ndjson", State::Committed), ("002.ndjson", State::Failed), ("003.ndjson", State::Pending)];
    assert_eq!(states, expected.map(|(path, state)| (path.to_owned(), state)));
    assert_eq!((audit.site().unwrap().batches, audit.sightings().unwrap().len()), (1, 2));
}

fn a_newer_format_is_refused(scratch: &Scratch) {
    scratch.open().db.execute_script("UPDATE _filedge_audit SET format_version = 2").unwrap();
    for opened in [Audit::open(&scratch.url), Audit::open_read_only(&scratch.url)] {
        assert!(opened.err().unwrap().to_string().contains("has format version 2"));
    }
}

fn dropping_the_table_starts_afresh(scratch: &Scratch) {
    scratch.open().save_site(&Site { batches: 9, ..Site::default() }).unwrap();
    scratch.raw().execute_script("DROP TABLE etl_file_audit").unwrap();
    assert_eq!(scratch.open().site().unwrap().batches, 0);
}

fn first_runs_may_race(scratch: &Scratch) {
    let start = Barrier::new(4);
    thread::scope(|scope| {
        for id in ["a", "b", "c", "d"] {
            let start = &start;
            scope.spawn(move || {
                start.wait();
                register(&mut scratch.open(), [pending(id, id)]);
            });
        }
    });
    assert_eq!(scratch.read().records().unwrap().len(), 4);
}

fn the_lock_has_one_holder_and_lets_readers_in(scratch: &Scratch) {
    let (mut first, mut second) = (scratch.open(), scratch.open());
    let lock = first.lock().unwrap();
    let this_process = format!("process {} on ", std::process::id());
    assert!(second.lock().err().unwrap().to_string().contains(&this_process));

    first.db.begin(Durability::Lazy).unwrap();
    first.write_site(&Site { batches: 1, ..Site::default() }).unwrap();
    assert_eq!(scratch.read().site().unwrap().batches, 0);
    assert!(scratch.read().lock_holder().unwrap().unwrap().starts_with(&this_process));
    first.db.abandon_transaction();

    drop(lock);
    assert_eq!(scratch.read().lock_holder().unwrap(), None);
    second.lock().unwrap();
}

#[test]
fn a_busy_sqlite_file_is_an_outage() {
    let scratch = Scratch::new(Dialect::Sqlite);
    let (mut audit, mut other) = (scratch.open(), scratch.raw());
    other.begin(Durability::Lazy).unwrap();
    assert!(audit.claim(&["a"], "run-1").unwrap_err().is::<Outage>());
    other.abandon_transaction();
    audit.claim(&["a"], "run-1").unwrap();
}

#[test]
fn a_dropped_connection_is_an_outage_after_which_the_lock_is_taken_again() {
    let scratch = Scratch::new(Dialect::Postgres);
    let mut audit = scratch.open();
    let _lock = audit.lock().unwrap();
    scratch.drop_connections();
    assert!(audit.claim(&["a"], "run-1").unwrap_err().is::<Outage>());
    audit.claim(&["a"], "run-1").unwrap();
    assert!(scratch.open().lock().is_err());
}

#[test]
fn a_writer_whose_lock_another_has_had_since_writes_no_more() {
    let scratch = Scratch::new(Dialect::Postgres);
    let mut audit = scratch.open();
    let _lock = audit.lock().unwrap();
    scratch.drop_connections();
    scratch.raw().execute_script("UPDATE _filedge_audit SET lock_holder = 'process 7 on elsewhere'").unwrap();
    assert!(audit.claim(&["a"], "run-1").unwrap_err().is::<Outage>());
    let refusal = audit.claim(&["a"], "run-1").unwrap_err();
    assert!(!refusal.is::<Outage>() && refusal.to_string().contains("process 7 on elsewhere"));
    scratch.open().lock().unwrap();
}

#[test]
fn an_unknown_url_is_not_quoted_back() {
    for url in ["mysql://ann:hunter2@db/audit", "hunter2", "sqlite://hunter2.db", "sqlite:///:memory:"] {
        let error = format!("{:#}", Audit::open(url).err().unwrap());
        assert!(error.contains("sqlite:///relative.db") && !error.contains("hunter2"), "{error}");
    }
}
