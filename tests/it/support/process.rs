//! Running the binary and other programs, with nothing left running after a test.

use std::process::{Child, Command, Stdio};

use tempfile::NamedTempFile;

use super::eventually;

pub const BINARY: &str = env!("CARGO_BIN_EXE_pinwheel");

/// The binary, with no display, so that no test opens a window on a desktop, and never with the user's state folder.
pub fn pinwheel(arguments: &[&str]) -> Command {
    let mut command = Command::new(BINARY);
    command.args(arguments).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("CLICOLOR_FORCE");
    command.env("PINWHEEL_STATE_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/state"));
    command
}

/// Runs a program to its end. One that hangs fails the test.
#[track_caller]
pub fn run(command: &mut Command) -> Finished {
    Running::start(command).finish()
}

#[derive(Debug)]
pub struct Finished {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, Some(0), "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts the exit status, and that stderr contains `message`.
    #[track_caller]
    pub fn failed(self, status: i32, message: &str) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        assert!(self.stderr.contains(message), "expected `{message}` in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }
}

/// A program that is killed when this is dropped.
pub struct Running {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Running {
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        // No test may reach the sound server of whoever runs it.
        if !command.get_envs().any(|(name, _)| name == "PULSE_SERVER") {
            command.env("PULSE_SERVER", concat!("unix:", env!("CARGO_TARGET_TMPDIR"), "/no-sound-server"));
        }
        command.stdin(Stdio::null()).stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        let child = command.spawn().unwrap_or_else(|error| {
            panic!("cannot start {:?}: {error}; tests/run.sh installs what the tests need", command.get_program())
        });
        Self { child, stdout, stderr }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// All that it has written to stdout so far.
    pub fn stdout(&self) -> String {
        text_of(&self.stdout)
    }

    /// All that it has written to stderr so far.
    pub fn stderr(&self) -> String {
        text_of(&self.stderr)
    }

    #[track_caller]
    pub fn wait_for_stderr(&self, text: &str) {
        self.wait_for_stderr_after(0, text);
    }

    /// Waits for `text` beyond the first `bytes`, an earlier length of [`Self::stderr`].
    #[track_caller]
    pub fn wait_for_stderr_after(&self, bytes: usize, text: &str) {
        eventually(|| match self.stderr() {
            stderr if stderr[bytes..].contains(text) => Ok(()),
            stderr => Err(format!("`{text}` after byte {bytes} of:\n{stderr}")),
        });
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// A number from the process's status in `/proc`, such as `Threads`, or `VmRSS` in KiB.
    #[cfg(target_os = "linux")]
    pub fn status_number(&self, name: &str) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.id())).unwrap();
        let value = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
        value.and_then(|value| value.split_whitespace().next()?.parse().ok()).unwrap()
    }

    /// Sends a signal such as `INT`.
    pub fn signal(&self, name: &str) {
        run(Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, &self.id().to_string()])).succeeded();
    }

    /// Waits for it to end by itself.
    #[track_caller]
    pub fn finish(mut self) -> Finished {
        let status = eventually(|| {
            self.child.try_wait().unwrap().ok_or_else(|| format!("the program to end, after:\n{}", self.stderr()))
        });
        Finished { status: status.code(), stdout: self.stdout(), stderr: self.stderr() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
        if std::thread::panicking() {
            eprintln!("stderr of process {}:\n{}", self.id(), self.stderr());
        }
    }
}

fn text_of(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).into_owned()
}
