//! What staging does for every producer's format: wrappers, schemas, partial images, key changes and tables.

use serde_json::json;

use super::*;

fn debezium(columns: &str) -> String {
    format!(
        "format: debezium\ndest_table: t\ncdc: {{keys: [id]}}\ncolumns: [{{source: id, type: integer}}, {columns}]\n"
    )
}

fn lines(messages: &[Value]) -> String {
    messages.iter().flat_map(|message| [message.to_string(), "\n".to_owned()]).collect()
}

/// An insert of `value` into the field `v`, under a schema that gives it a logical type.
fn described(logical: &str, scale: &str, value: Value) -> Value {
    let field = json!({"field": "v", "type": "bytes", "name": logical, "parameters": {"scale": scale}});
    let after = json!({"field": "after", "type": "struct", "fields": [{"field": "id", "type": "int32"}, field]});
    json!({"schema": {"type": "struct", "fields": [after]}, "payload": {"op": "c", "after": {"id": 1, "v": value}}})
}

const DECIMAL: &str = "org.apache.kafka.connect.data.Decimal";

#[test]
fn wrappers_come_off_whichever_a_line_has() {
    let bare = |id: u32| json!({"op": "c", "after": {"id": id, "payload": "mine"}});
    let kcat = |payload: Value| json!({"topic": "t", "partition": 0, "offset": 1, "key": null, "payload": payload});
    let file = lines(&[
        bare(1),
        json!({"schema": null, "payload": bare(2)}),
        json!({"payload": bare(3)}),
        kcat(bare(4).to_string().into()),
        kcat(json!({"schema": {"type": "struct"}, "payload": bare(5)}).to_string().into()),
        kcat(Value::Null),
        json!({"schema": null, "payload": null}),
        kcat("no message".into()),
    ]);
    let site = staged(&debezium("{source: payload, type: string}"), &file);
    site.expect("id, payload", &["1 mine", "2 mine", "3 mine", "4 mine", "5 mine", "NULL NULL", "NULL NULL", "! "]);
}

#[test]
fn an_update_with_earlier_values_and_no_row_is_a_bad_row() {
    for (format, kind) in [("maxwell", "update"), ("canal", "UPDATE")] {
        let yaml = debezium("{source: v, type: string}").replace("debezium", format);
        for data in [json!({}), json!([{}]), json!([1]), json!(7)] {
            let old = if format == "canal" { json!([{"id": 1}]) } else { json!({"id": 1}) };
            staged(&yaml, &lines(&[json!({"type": kind, "data": data, "old": old})])).expect("id", &["! "]);
        }
    }
}

#[test]
fn a_table_may_own_a_column_called_payload() {
    let yaml = debezium("{source: payload, type: json}").replace("debezium", "kafka-connect");
    let row = json!({"id": 1, "payload": {"id": 2}});
    staged(&yaml, &lines(&[row.clone(), json!({"payload": row})])).expect("id, payload", &[r#"1 {"id":2}"#; 2]);
}

#[test]
fn a_schema_decodes_into_any_type_that_can_hold_the_value() {
    let site = Site::new();
    for (logical, value, column, expected) in [
        (DECIMAL, json!("+DE="), "'decimal(8,3)'", "-19.990"),
        (DECIMAL, json!("+DE="), "float", "-19.99"),
        (DECIMAL, json!("B8Y="), "string", "19.90"),
        (DECIMAL, json!(1234), "decimal", "1234"),
        (DECIMAL, json!("B88="), "integer", "! \"19.99\" is not an integer"),
        ("io.debezium.data.VariableScaleDecimal", json!({"scale": 3, "value": "BQ=="}), "string", "0.005"),
        ("io.debezium.time.Date", json!(19783), "date", "2024-03-01"),
        ("io.debezium.time.Date", json!(19783), "integer", "19783"),
        ("io.debezium.time.Date", json!(19783), "timestamp, format: epoch_ms", "2024-03-01 00:00:00"),
        ("io.debezium.time.Date", json!(19783), "date, format: '%d/%m/%Y'", "2024-03-01"),
        ("io.debezium.time.Timestamp", json!(-1), "timestamp", "1969-12-31 23:59:59.999"),
        ("io.debezium.time.MicroTimestamp", json!(9223372036825200000_i64), "timestamp", "infinity"),
        ("io.debezium.time.NanoTimestamp", json!(1), "string", "1970-01-01 00:00:00.000000001"),
        ("io.debezium.time.MicroTime", json!(36000000001_i64), "time", "10:00:00.000001"),
        ("io.debezium.time.MicroTime", json!(3020399000000_i64), "string", "838:59:59"),
        ("io.debezium.data.Bits", json!("AQI="), "integer", "513"),
        ("io.debezium.data.Bits", json!("AQI="), "bytes, format: hex", "\\x01\\x02"),
        ("com.example.Other", json!(1000), "timestamp, format: epoch_ms", "1970-01-01 00:00:01"),
    ] {
        site.write("a.json", &described(logical, "2", value).to_string());
        site.stage(&debezium(&format!("{{source: v, type: {column}}}")), &["a.json"]);
        site.expect("v", &[expected]);
    }
}

#[test]
fn each_message_goes_by_its_own_schema() {
    let file = lines(&[
        described(DECIMAL, "2", json!("B88=")),
        described(DECIMAL, "3", json!("B88=")),
        described(DECIMAL, "3", json!(1234)),
        described("", "0", json!("1234")),
        json!({"op": "c", "after": {"id": 1, "v": "1234"}}),
    ]);
    staged(&debezium("{source: v, type: decimal}"), &file).expect("v", &["19.99", "1.999", "1234", "1234", "1234"]);
}

#[test]
fn a_placeholder_of_any_type_is_a_missing_value() {
    let yaml = debezium("{source: a, type: json}, {source: $.after.b, type: bytes}");
    let (text, bytes) = ("__debezium_unavailable_value", "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==");
    let file = lines(&[
        json!({"op": "u", "after": {"id": 1, "a": text, "b": bytes}}),
        json!({"op": "c", "after": {"id": 1, "a": [text], "b": ""}}),
        json!({"op": "u", "before": {"id": 2}, "after": {"id": text, "a": 1, "b": ""}}),
        json!({"op": "u", "after": {"id": text, "a": 1, "b": ""}}),
        json!({"op": "u", "after": {"id": 1, "a": text}}),
    ]);
    let expected = ["1 NULL [a, b]", "1 NULL [a]", "2 1 NULL", "! the key is null", "! required"];
    staged(&yaml, &file).expect("id, a, _missing", &expected);
}

#[test]
fn a_compressed_update_keeps_what_it_lacks_and_may_change_the_key() {
    let yaml = debezium("{source: k, type: string}, {source: v, type: string}");
    let yaml = yaml.replace("debezium", "ogg").replace("[id]", "[id, k]");
    let file = lines(&[
        json!({"op_type": "U", "before": {"ID": 1}, "after": {"ID": 2, "K": "a"}}),
        json!({"op_type": "U", "before": {"ID": "01", "K": "a"}, "after": {"ID": 1, "V": "x", "W": 0}}),
        json!({"op_type": "U", "after": {"ID": 1, "K": "a", "V": null}}),
        json!({"op_type": "U", "before": {"ID": "x"}, "after": {"ID": 1, "K": "a"}}),
    ]);
    let expected = ["2 a [v] {'id': 1, 'k': a} NULL", "1 a NULL NULL [W]", "! required", "! not an integer"];
    staged(&yaml, &file).expect("id, k, _missing, _old_key, _undeclared", &expected);
}

#[test]
fn bytes_are_spelled_as_the_producer_spells_them() {
    let yaml = debezium("{source: v, type: bytes}").replace("debezium", "canal");
    let message = json!({"type": "INSERT", "data": [{"id": "1", "v": "\0\r\n\u{ff}"}, {"id": "2", "v": "AP8="}, {"id": "3", "v": "€"}]});
    staged(&yaml, &message.to_string()).expect("hex(v)", &["000D0AFF", "4150383D", "! not bytes in latin1"]);
}

#[test]
fn tables_take_their_own_changes() {
    let change = |schema: &str, table: Value, id: Value| json!({"op": "c", "source": {"db": "shop", "schema": schema, "table": table}, "after": {"id": id}});
    let site = Site::new();
    let file = lines(&[
        change("public", json!("A"), json!(1)),
        change("public", json!("b"), json!(2)),
        change("old", json!("b"), json!("bad")),
        change("public", Value::Null, json!(4)),
        Value::Null,
    ]);
    site.write("a.json", &file);
    let table = |name: &str| {
        format!(
            "source_table: {name}, dest_table: {name}, cdc: {{keys: [id]}}, columns: [{{source: id, type: integer}}]"
        )
    };

    site.stage(&format!("{{format: debezium, {}}}", table("shop.a")), &["a.json"]);
    site.expect("_op, id", &["insert 1", "other NULL", "other NULL", "insert 4", "skip NULL"]);

    site.stage(&format!("{{format: debezium, tables: [{{{}}}, {{{}}}]}}", table("a"), table("public.b")), &["a.json"]);
    let first = site.lines("staged_1", "_op, _source");
    assert_eq!([&first[0], &first[1], &first[3]], ["insert shop.public.A", "other shop.old.b", "skip NULL"]);
    assert!(agrees(&first[2], "! names no table"), "{first:?}");
    assert_eq!(site.lines("staged_2", "_record, id"), ["2 2"]);
}

#[test]
fn an_own_decoder_may_reorder_rows_but_not_invent_operations() {
    let site = Site::new();
    std::fs::create_dir_all(site.folder.path().join("sql/decode")).unwrap();
    site.write(
        "sql/decode/mine.sql",
        "SELECT * REPLACE (json ->> 'do' AS _op) FROM {{ input }} ORDER BY _record DESC;",
    );
    site.write("a.json", r#"{"do": "insert", "id": 1, "v": 1.10} {"do": "delete", "id": 2} {"do": "upsert", "id": 3}"#);
    let yaml = debezium("{source: v, type: string}").replace("debezium", "mine");
    site.stage(&format!("{yaml}templates: {}/sql", site.folder.path().display()), &["a.json"]);
    site.expect("_op, id, v", &["insert 1 1.10", "delete 2 NULL", "! decode/mine.sql gave the _op \"upsert\""]);
}

#[test]
fn without_files_every_format_leaves_an_empty_table() {
    let site = Site::new();
    for format in crate::pipeline::Format::built_in().iter().filter(|format| format.producer) {
        site.stage(&debezium("{source: at, type: timestamp}").replace("debezium", &format.name), &[]);
        site.expect("id, \"at\", _missing, _old_key.id", &[]);
    }
}
