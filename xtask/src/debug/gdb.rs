//! Runs gdb on a program: natively, or through qemu's stub on a socket beside the program.

use crate::Result;
use crate::process::Command;
use crate::target::{FeatureLevel, Target};
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::thread;
use std::time::Duration;

const SEPARATOR: &str = "<next command>";
const KILL_PACKET: &[u8] = b"$k#6b";

/// Nothing is read but the program's own debug information.
const SETTINGS: [&str; 6] = [
    "set debuginfod enabled off",
    "set auto-load off",
    "set debug-file-directory",
    "set width 0",
    "set print frame-arguments all",
    "set filename-display basename",
];

/// What each command prints. The program is at its first instruction when they start.
pub fn run(
    target: &Target,
    features: Option<&FeatureLevel>,
    executable: &Path,
    commands: &[String],
) -> Result<Vec<String>> {
    let debug = |name: &str, start: &[String]| {
        let mut gdb = Command::new(name).args(["-batch", "-nx"]).cpu_seconds(120);
        gdb = gdb.args(SETTINGS.iter().flat_map(|it| ["-iex", it]));
        gdb = gdb.args(start.iter().flat_map(|it| ["-ex", it]));
        for command in commands {
            gdb = gdb.args(["-ex", &format!("echo {SEPARATOR}"), "-ex", command]);
        }
        let gdb = gdb.args(["-ex", &format!("echo {SEPARATOR}"), "-ex", "kill"]).arg(executable);
        // A command's errors belong with its output.
        let merged = Command::new("sh").args(["-c", &format!("exec {gdb} 2>&1")]);
        merged.cpu_seconds(120).attempt()
    };
    let finished = if target.is_host() {
        debug("gdb", &["set startup-with-shell off".into(), "starti".into()])?
    } else {
        // The path of a socket must be short.
        let directory = tempfile::tempdir()?;
        let socket = directory.path().join("gdb");
        let run = features.map_or_else(|| target.execute(executable), |it| it.emulate(executable));
        let stub = Command::new("env").arg(format!("QEMU_GDB={}", socket.display()));
        let stub = stub.args(["sh", "-c", &format!("exec {run}")]).cpu_seconds(120);
        thread::scope(|scope| -> Result<_> {
            let stub = scope.spawn(|| stub.run());
            while !socket.exists() {
                if stub.is_finished() {
                    return stub.join().expect("running a command does not panic");
                }
                thread::sleep(Duration::from_millis(5));
            }
            let sysroot = format!("set sysroot /usr/{}", target.triple.replace("armv7", "arm"));
            let finished =
                debug("gdb-multiarch", &[sysroot, format!("target remote {}", socket.display())]);
            // qemu is still waiting if gdb never reached it.
            let _ = UnixStream::connect(&socket).and_then(|mut it| it.write_all(KILL_PACKET));
            finished
        })?
    };
    let parts: Vec<_> = finished.stdout.split(SEPARATOR).skip(1).map(String::from).collect();
    if parts.len() <= commands.len() {
        let last: Vec<_> = finished.stdout.lines().rev().take(12).collect();
        let last: Vec<_> = last.into_iter().rev().collect();
        return Err(format!("gdb ended early, {}\n{}", finished.status, last.join("\n")).into());
    }
    Ok(parts)
}
