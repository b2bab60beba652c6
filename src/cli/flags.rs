//! Values of flags that several commands take.

use std::num::NonZeroUsize;

/// `--threads`, or one for each core.
pub(super) fn threads_or_cores(threads: Option<u16>) -> NonZeroUsize {
    let chosen = threads.and_then(|threads| NonZeroUsize::new(threads.into()));
    chosen.or_else(|| std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
}

/// A time such as `500ms` or `2m`, of at most a year so that a clock can always add it.
pub(super) fn duration(text: &str) -> Result<std::time::Duration, String> {
    let duration = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    if duration.as_secs() > 366 * 24 * 3600 {
        return Err("the longest time is a year".into());
    }
    Ok(duration)
}
