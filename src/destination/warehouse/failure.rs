//! What a warehouse's refusals mean, and how long to go on asking.

use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;
use backon::{BackoffBuilder, ExponentialBuilder};

use crate::error::Outage;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// The vendor says to try again, perhaps after some time.
    Transient(Option<Duration>),
    Unauthenticated,
    Denied,
    Quota,
    NotFound,
    /// A job of that id exists.
    Duplicate,
    Other,
}

/// A request, job or statement that failed.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub cause: Cause,
    pub message: String,
}

impl Failure {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into() }
    }
}

/// The cause of the [`Failure`] behind `error`.
pub fn cause(error: &anyhow::Error) -> Cause {
    error.downcast_ref::<Failure>().map_or(Cause::Other, |failure| failure.cause)
}

/// `None` where what was asked for is not there.
pub fn if_found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if cause(&error) == Cause::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// A longer `Retry-After` is left to the next run.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// Repeats `attempt` while it fails for a transient cause. In the end, that becomes an [`Outage`] of `service`.
pub fn retry<T>(service: &str, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let backoff = ExponentialBuilder::new().with_min_delay(Duration::from_millis(200)).with_max_times(4);
    let mut delays = backoff.with_jitter().build();
    loop {
        let error = match attempt() {
            Err(error) if !error.is::<Outage>() => error,
            settled => return settled,
        };
        let Cause::Transient(asked) = cause(&error) else { return Err(error) };
        match (delays.next(), asked.unwrap_or_default()) {
            (_, asked) if asked > LONGEST_WAIT => {
                return Err(anyhow::anyhow!("{service} asks for a pause of {} seconds: {error}", asked.as_secs()));
            }
            (Some(delay), asked) => sleep(delay.max(asked)),
            (None, asked) => {
                // The caller may try again at once.
                sleep(asked);
                return Err(error.context(Outage(service.to_owned())));
            }
        }
    }
}

/// Asks `refresh` for a newer status, less and less often, until it `has_ended`.
pub fn poll<T>(mut status: T, has_ended: impl Fn(&T) -> bool, refresh: impl Fn(&T) -> Result<T>) -> Result<T> {
    let mut pause = Duration::from_millis(50);
    while !has_ended(&status) {
        sleep(pause);
        pause = (pause * 3 / 2).min(Duration::from_secs(2));
        status = refresh(&status)?;
    }
    Ok(status)
}
