//! A process's memory, as Linux reports it.

/// A line of `/proc/PID/status` in MiB, such as `VmHWM` for the peak resident size.
pub fn memory_mib(pid: u32, key: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find(|line| line.starts_with(key))?;
    Some(line.split_whitespace().nth(1)?.parse::<f64>().ok()? / 1024.0)
}
