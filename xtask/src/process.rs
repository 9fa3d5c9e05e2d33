//! Runs a command under a time limit and measures it.
//!
//! The limit is on CPU time, so that a busy machine fails no test; a much longer limit on elapsed
//! time catches deadlocks. Every error holds the command as a line for the shell.

// The standard library exposes neither resource limits nor a child's resource usage.
#![allow(unsafe_code)]

use crate::Result;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{self, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fmt, mem, ptr, thread};

const ELAPSED_PER_CPU_SECOND: u64 = 10;
/// Stops a miscompiled loop from filling the disk.
const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_CAPTURED_BYTES: u64 = 16 << 20;
const QUOTED_LINES: usize = 12;

#[derive(Clone)]
pub struct Command {
    words: Vec<OsString>,
    directory: Option<PathBuf>,
    cpu_seconds: u64,
    memory_bytes: Option<u64>,
}

pub struct Finished {
    pub status: ExitStatus,
    /// Killed for elapsed time, which unlike any other outcome may be the machine's fault.
    pub stalled: bool,
    pub stdout: String,
    pub stderr: String,
    pub elapsed: Duration,
    pub cpu: Duration,
    pub peak_kib: u64,
    command: String,
}

impl Command {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self {
            words: vec![program.as_ref().into()],
            directory: None,
            cpu_seconds: 300,
            memory_bytes: None,
        }
    }

    pub fn arg(self, word: impl AsRef<OsStr>) -> Self {
        self.args([word])
    }

    pub fn args(mut self, words: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.words.extend(words.into_iter().map(|word| word.as_ref().into()));
        self
    }

    pub fn output(self, path: &Path) -> Self {
        self.arg("-o").arg(path)
    }

    pub fn directory(self, path: &Path) -> Self {
        Self { directory: Some(path.into()), ..self }
    }

    pub fn cpu_seconds(self, cpu_seconds: u64) -> Self {
        Self { cpu_seconds, ..self }
    }

    pub fn memory_bytes(self, bytes: u64) -> Self {
        Self { memory_bytes: Some(bytes), ..self }
    }

    /// This command as the last arguments of `runner`.
    pub fn under(mut self, runner: Self) -> Self {
        self.words.splice(..0, runner.words);
        self
    }

    pub fn pinned_to(self, core: u32) -> Self {
        self.under(Self::new("taskset").args(["-c", &core.to_string()]))
    }

    /// Runs the command, and fails unless it exits with 0.
    pub fn run(&self) -> Result<Finished> {
        self.attempt()?.successful()
    }

    /// Runs the command, and fails only if it cannot be started.
    pub fn attempt(&self) -> Result<Finished> {
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut command = process::Command::new(&self.words[0]);
        command.args(&self.words[1..]).stdin(Stdio::null());
        command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        if let Some(directory) = &self.directory {
            command.current_dir(directory);
        }

        let (exited, exit) = mpsc::channel::<()>();
        let start = Instant::now();
        let child = command.spawn().map_err(|error| format!("cannot start `{self}`: {error}"))?;
        let pid = child.id() as libc::pid_t;
        limit_resources(pid, self.cpu_seconds, self.memory_bytes);
        let patience = Duration::from_secs(self.cpu_seconds * ELAPSED_PER_CPU_SECOND);
        let watchdog = thread::spawn(move || {
            let stalled = exit.recv_timeout(patience) == Err(RecvTimeoutError::Timeout);
            if stalled {
                // SAFETY: the child is reaped only after this thread ends, so `pid` is still ours.
                unsafe { libc::kill(pid, libc::SIGKILL) };
            }
            stalled
        });
        let waited = await_exit(pid);
        let elapsed = start.elapsed();
        drop(exited);
        let stalled = watchdog.join().expect("the watchdog does not panic");
        waited?;
        let (status, usage) = reap(pid)?;

        Ok(Finished {
            status,
            stalled,
            stdout: captured(stdout)?,
            stderr: captured(stderr)?,
            elapsed,
            cpu: duration(usage.ru_utime) + duration(usage.ru_stime),
            peak_kib: usage.ru_maxrss as u64,
            command: self.to_string(),
        })
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<_> = self.words.iter().map(|word| quoted(&word.to_string_lossy())).collect();
        f.write_str(&words.join(" "))
    }
}

impl Finished {
    /// The message with which the back end has turned its input down, if it has, in good order.
    pub fn refusal(&self) -> Option<&str> {
        let message = self.stderr.lines().find_map(|line| line.strip_prefix("error: "))?;
        let is_own_fault =
            ["internal error", "bad machine code", "endless"].iter().any(|it| message.contains(it));
        (self.status.code() == Some(1) && !is_own_fault).then_some(message)
    }

    pub fn successful(self) -> Result<Self> {
        if self.status.success() {
            return Ok(self);
        }
        let timed_out = self.stalled || self.status.signal() == Some(libc::SIGXCPU);
        let cause = if timed_out { "timed out".into() } else { self.status.to_string() };
        let mut message = format!("{cause}\n$ {}", self.command);
        for line in self.stderr.lines().take(QUOTED_LINES) {
            message.push('\n');
            message.extend(line.chars().take(300));
        }
        Err(message.into())
    }
}

/// Quotes a word for the shell, if it needs that.
pub fn quoted(word: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_=+/.,:".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

pub fn is_on_path(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|directory| directory.join(program).is_file())
}

/// Gives back the memory that is free, and makes what is left this process's peak.
pub fn forget_peak_memory() -> io::Result<()> {
    const RESET_PEAK: &str = "5";
    // SAFETY: the call touches only memory that the allocator owns.
    unsafe { libc::malloc_trim(0) };
    std::fs::write("/proc/self/clear_refs", RESET_PEAK)
}

/// A core that this process is allowed to run on.
pub fn current_core() -> u32 {
    // SAFETY: the call takes no arguments and touches no memory.
    unsafe { libc::sched_getcpu() }.max(0) as u32
}

/// Limits are set from outside because a `pre_exec` hook would force the slower `fork`.
fn limit_resources(pid: libc::pid_t, cpu_seconds: u64, memory_bytes: Option<u64>) {
    let limits = [
        (libc::RLIMIT_CORE, 0, 0),
        (libc::RLIMIT_CPU, cpu_seconds, cpu_seconds + 1),
        (libc::RLIMIT_FSIZE, MAX_FILE_BYTES, MAX_FILE_BYTES),
    ];
    let memory = memory_bytes.map(|bytes| (libc::RLIMIT_AS, bytes, bytes));
    for (resource, soft, hard) in limits.into_iter().chain(memory) {
        let limit = libc::rlimit { rlim_cur: soft, rlim_max: hard };
        // SAFETY: `limit` outlives the call, and the pointer for the old limit may be null.
        unsafe { libc::prlimit(pid, resource, &limit, ptr::null_mut()) };
    }
}

/// Waits without reaping, which keeps the process id from being reused.
fn await_exit(pid: libc::pid_t) -> io::Result<()> {
    let mut info = mem::MaybeUninit::uninit();
    let flags = libc::WEXITED | libc::WNOWAIT;
    // SAFETY: `info` has room for the `siginfo_t` that the call writes.
    match unsafe { libc::waitid(libc::P_PID, pid as libc::id_t, info.as_mut_ptr(), flags) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

fn reap(pid: libc::pid_t) -> io::Result<(ExitStatus, libc::rusage)> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage = unsafe { mem::zeroed() };
    // SAFETY: both pointers are to locals of the types that the call writes.
    match unsafe { libc::wait4(pid, &mut status, 0, &mut usage) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok((ExitStatus::from_raw(status), usage)),
    }
}

fn duration(time: libc::timeval) -> Duration {
    Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000)
}

fn captured(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_CAPTURED_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_quotes_the_command_and_its_errors() {
        let error = Command::new("sh").args(["-c", "echo no >&2; exit 3"]).run().err().unwrap();
        assert_eq!(error.to_string(), "exit status: 3\n$ sh -c 'echo no >&2; exit 3'\nno");
    }

    #[test]
    fn an_endless_loop_times_out() {
        let endless = Command::new("sh").args(["-c", "while :; do :; done"]).cpu_seconds(1);
        assert!(endless.run().err().unwrap().to_string().starts_with("timed out"));
    }
}
