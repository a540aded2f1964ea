//! Looks at files that have no pipeline yet, for `init`, `inspect` and `preview`.
//!
//! The files pass through the stages that `run` uses, so what is found here holds there. What the messages say of
//! themselves comes first, then what the values show. What neither settles is left to the user, and is said.

mod column;
mod connector;
mod directory;
mod draft;
mod feed;
mod file;
mod keys;
mod reader;
mod types;
mod yaml;

pub use column::{Confidence, Guess};
pub use draft::{Draft, Request, draft};
pub use file::{Inspection, Page, Sample};
pub use yaml::scalar;
