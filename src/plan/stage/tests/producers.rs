//! The SQL that decodes each producer's example.

use std::fs;
use std::path::Path;

use super::Site;
use crate::pipeline::Format;

#[test]
fn the_sql_for_each_format() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"));
    for format in Format::built_in().iter().filter(|format| format.producer) {
        let example = top.join("examples").join(&*format.name);
        let paths = fs::read_dir(example.join("landing")).unwrap().map(|entry| entry.unwrap().path());
        let mut files: Vec<String> = paths.map(|path| path.display().to_string()).collect();
        files.sort();
        let pipeline = fs::read_to_string(example.join("pipeline.yaml")).unwrap();
        let staging = Site::new().stage(&pipeline, &Vec::from_iter(files.iter().map(String::as_str)));
        let decode = staging.steps[0][0].stages.iter().find(|stage| stage.name == "decode").unwrap();
        let sql = Vec::from_iter(decode.sql.lines().filter(|line| !line.trim().is_empty())).join("\n");
        insta::with_settings!(
            { snapshot_path => top.join("snapshots"), prepend_module_to_snapshot => false, omit_expression => true },
            { insta::assert_snapshot!(format!("decode_{}", format.name), sql) }
        );
    }
}
