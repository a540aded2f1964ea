//! The flags that several commands share, and what they resolve to.

use std::env;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use url::Url;

use super::output::shell_word;
use super::registry::{CONFIG_FILE, Entry, Registry};
use crate::engine::Resources;
use crate::error::Diagnostic;
use crate::pipeline::{Format, encoding_named, format_named};
use crate::run::SitePaths;
use crate::run::infer::Sample;

const AUDIT_URL_VARIABLE: &str = "FILEDGE_AUDIT_DB_URL";

/// For `#[arg(value_parser = existing_file())]`: a file that is not there is a usage error.
pub fn existing_file() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match path.metadata() {
        Ok(found) if found.is_dir() => Err("it is a directory".to_owned()),
        Ok(_) => Ok(path),
        Err(error) => Err(error.to_string()),
    })
}

/// Whether both exist and are one file, by whatever link. It keeps `--output` off a command's input.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|found| (found.dev(), found.ino()));
    identity(one).is_some_and(|one| identity(other) == Some(one))
}

// Which pipeline is meant, and so which audit.
#[derive(Debug, Clone, clap::Args)]
pub struct AuditFlags {
    /// The pipeline file [default: ./pipeline.yaml]
    #[arg(long, value_name = "FILE", value_parser = existing_file())]
    pub config: Option<PathBuf>,

    // Not clap's `env`, since only a typed URL conflicts with --pipeline.
    /// sqlite:///FILE or postgresql://... [default: $FILEDGE_AUDIT_DB_URL, else NAME.audit.db beside the
    /// pipeline file NAME.yaml]
    #[arg(long, value_name = "URL")]
    pub audit_db_url: Option<String>,

    /// Take the paths and the audit from this entry of pipeline-registry.yaml
    #[arg(long, value_name = "ID")]
    pub pipeline: Option<String>,

    /// The folder that holds pipeline-registry.yaml
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub workspace: PathBuf,
}

impl AuditFlags {
    pub fn audit_url(&self) -> Result<String> {
        if let Some(entry) = self.registered()? {
            return entry.audit_url();
        }
        let from_environment = || env::var(AUDIT_URL_VARIABLE).ok().filter(|url| !url.is_empty());
        if let Some(url) = self.audit_db_url.clone().or_else(from_environment) {
            return Ok(url);
        }
        let config = self.typed_or_default_config().with_context(|| {
            Diagnostic::new("no audit is named, and there is no pipeline.yaml here")
                .hint("pass --config FILE, --audit-db-url URL or --pipeline ID")
        })?;
        Ok(format!("sqlite:///{}", default_audit_file(&config).display()))
    }

    /// The pipeline file.
    pub fn config(&self) -> Result<PathBuf> {
        if let Some(entry) = self.registered()? {
            return Ok(entry.config());
        }
        self.typed_or_default_config().with_context(|| {
            Diagnostic::new("no pipeline is named, and there is no pipeline.yaml here")
                .hint("pass --config FILE or --pipeline ID; `filedge init DIR --dest URL` writes a pipeline file")
        })
    }

    /// The registry's entry, if `--pipeline` names one.
    pub fn registered(&self) -> Result<Option<Entry>> {
        let Some(id) = &self.pipeline else { return Ok(None) };
        ensure!(self.audit_db_url.is_none(), "pass either --pipeline or --audit-db-url, not both");
        ensure!(self.config.is_none(), "pass either --pipeline or --config, not both");
        Registry::load(&self.workspace)?.take(id).map(Some)
    }

    /// These flags for a command that the user can paste, each word after a space. A URL that may hold a
    /// password is left for the user to fill in.
    pub fn retyped(&self) -> String {
        let mut words = Vec::new();
        if let Some(id) = &self.pipeline {
            words.push(format!(" --pipeline {}", shell_word(id)));
            if self.workspace != Path::new(".") {
                words.push(format!(" --workspace {}", shell_word(&self.workspace.to_string_lossy())));
            }
        }
        words.extend(self.config.iter().map(|config| format!(" --config {}", shell_word(&config.to_string_lossy()))));
        if let Some(url) = &self.audit_db_url {
            let is_open = |url: Url| {
                url.password().is_none()
                    && !url.path().contains('@')
                    && url.query().is_none()
                    && url.fragment().is_none()
            };
            let may_show = url.starts_with("sqlite:") || Url::parse(url).is_ok_and(is_open);
            words.push(format!(" --audit-db-url {}", if may_show { shell_word(url) } else { "URL".to_owned() }));
        }
        words.concat()
    }

    fn typed_or_default_config(&self) -> Option<PathBuf> {
        self.config.clone().or_else(default_config)
    }
}

/// The pipeline file in the working directory, if there is one.
pub fn default_config() -> Option<PathBuf> {
    Some(PathBuf::from(CONFIG_FILE)).filter(|default| default.is_file())
}

/// The SQLite file beside a pipeline file.
pub fn default_audit_file(config: &Path) -> PathBuf {
    config.with_extension("audit.db")
}

// The directory, the pipeline and the audit.
#[derive(Debug, Clone, clap::Args)]
pub struct SiteFlags {
    /// The watched directory: a path, s3://BUCKET/PREFIX or gs://BUCKET/PREFIX
    #[arg(long, value_name = "DIR")]
    pub dir: Option<String>,

    #[command(flatten)]
    pub audit: AuditFlags,
}

impl SiteFlags {
    pub fn resolve(&self) -> Result<SitePaths> {
        let dir = match (self.audit.registered()?, &self.dir) {
            (Some(_), Some(_)) => bail!("pass either --pipeline or --dir, not both"),
            (Some(entry), None) => entry.watched_directory,
            (None, Some(dir)) => dir.clone(),
            (None, None) => bail!(Diagnostic::new("no directory is named").hint("pass --dir DIR or --pipeline ID")),
        };
        Ok(SitePaths { dir, config: self.audit.config()?, audit_url: self.audit.audit_url()? })
    }
}

// How to read files that have no pipeline.
#[derive(clap::Args)]
pub struct ReadingFlags {
    /// ndjson, csv, parquet, or a producer's format such as debezium [default: told from the file]
    #[arg(long)]
    format: Option<String>,

    /// The encoding of text, such as latin-1 or utf-16
    #[arg(long, value_name = "NAME", default_value = "utf-8")]
    encoding: String,

    #[arg(long, hide = true)]
    sheet: Option<String>,
}

impl ReadingFlags {
    pub fn format(&self) -> Result<Option<Format>> {
        let format = if self.sheet.is_some() { Some("excel") } else { self.format.as_deref() };
        Ok(format.map(format_named).transpose()?)
    }

    pub fn encoding(&self) -> Result<&'static encoding_rs::Encoding> {
        Ok(encoding_named(&self.encoding)?)
    }

    pub fn sample<'a>(&self, path: &'a Path) -> Result<Sample<'a>> {
        Ok(Sample { path, format: self.format()?, encoding: self.encoding()? })
    }
}

#[derive(Debug, Clone, clap::Args)]
pub struct ResourceFlags {
    /// The memory that the engine may use before it spills to disk, such as 500MB [default: 80% of memory]
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<String>,

    /// The threads that the engine may use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    threads: Option<u32>,
}

impl ResourceFlags {
    /// Bounds filedge's own threads, and gives the limits for the engine.
    pub fn impose(&self) -> Resources {
        if let Some(threads) = self.threads {
            // These read the files, and plan several tables at once. It fails only if they have started.
            drop(rayon::ThreadPoolBuilder::new().num_threads(threads as usize).build_global());
        }
        Resources { memory_limit: self.memory_limit.clone(), threads: self.threads }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_link_of_either_kind_is_the_same_file_and_a_copy_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let [file, hard, soft, copy, missing] =
            ["file", "hard", "soft", "copy", "missing"].map(|name| folder.path().join(name));
        fs::write(&file, "id").unwrap();
        fs::hard_link(&file, &hard).unwrap();
        std::os::unix::fs::symlink(&file, &soft).unwrap();
        fs::copy(&file, &copy).unwrap();
        assert!(is_same_file(&file, &hard) && is_same_file(&file, &soft));
        assert!(!is_same_file(&file, &copy) && !is_same_file(&missing, &missing));
    }
}
