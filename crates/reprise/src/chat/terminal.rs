//! Lines in and lines out. On a terminal, what arrives is shown above the line that is being typed.

use std::{
    io::{self, Write},
    mem,
    sync::{
        Arc, OnceLock,
        mpsc::{self, Receiver, Sender},
    },
    thread,
};

use anyhow::{Error, Result, anyhow};
use rustyline::{DefaultEditor, ExternalPrinter, error::ReadlineError};

use crate::harmless;

/// Up a row and down again. The editor keeps one line waiting, so it accepts this only once it has
/// taken the one before.
const NOTHING: &str = "\x1b[A\n";

/// It has an editor only on a terminal.
pub struct Keyboard(Option<DefaultEditor>);

#[derive(Clone, Default)]
pub struct Screen {
    /// The printer may wait for the next prompt, which may be waiting for whoever prints.
    printer: Option<Sender<Job>>,
    failure: Arc<OnceLock<io::Error>>,
}

struct Job {
    line: String,
    /// Dropped once the line is printed.
    _done: Option<Sender<()>>,
}

pub fn open() -> (Keyboard, Screen) {
    let with_printer = |mut editor: DefaultEditor| Ok((editor.create_external_printer()?, editor));
    let Ok((printer, editor)) = DefaultEditor::new().and_then(with_printer) else {
        return (Keyboard(None), Screen::default());
    };
    let ((jobs, queue), plain) = (mpsc::channel(), Screen::default());
    let screen = Screen { printer: Some(jobs), ..plain.clone() };
    thread::spawn(move || print(queue, printer, &plain));
    (Keyboard(Some(editor)), screen)
}

fn print(queue: Receiver<Job>, mut printer: impl ExternalPrinter, plain: &Screen) {
    let mut last = String::new();
    for job in queue {
        let before = mem::replace(&mut last, job.line.clone());
        if printer.print(job.line.clone()).is_err() {
            // The editor is gone, and with it the line that it kept waiting.
            plain.write(&(before + &mem::take(&mut last)));
        }
    }
}

impl Keyboard {
    /// `None` at the end of the input.
    pub fn line(&mut self) -> Result<Option<String>> {
        let Some(editor) = &mut self.0 else { return Ok(io::stdin().lines().next().transpose()?) };
        match editor.readline("> ") {
            Err(ReadlineError::Eof | ReadlineError::Interrupted) => Ok(Some("/quit".into())),
            line => Ok(Some(line.inspect(|line| drop(editor.add_history_entry(line)))?)),
        }
    }
}

impl Screen {
    /// Every line is made harmless here, so that no caller can forget to.
    pub fn show(&self, line: impl AsRef<str>) {
        let line = harmless::line(line.as_ref()) + "\n";
        match &self.printer {
            Some(printer) => drop(printer.send(Job { line, _done: None })),
            None => self.write(&line),
        }
    }

    /// Succeeds once every line so far has been shown. It may wait for the next prompt, so the
    /// caller must hold nothing that the keyboard's thread needs.
    pub fn flush(&self) -> Result<()> {
        if let Some(printer) = &self.printer {
            let (done, printed) = mpsc::channel();
            printer.send(Job { line: NOTHING.into(), _done: Some(done) }).ok();
            printed.recv().ok();
        }
        self.failure.get().map_or(Ok(()), |failure| Err(explain(failure)))
    }

    pub fn wait_for_failure(&self) -> Error {
        explain(self.failure.wait())
    }

    fn write(&self, text: &str) {
        if let Err(error) = io::stdout().write_all(text.as_bytes()) {
            self.failure.set(error).ok();
        }
    }
}

fn explain(failure: &io::Error) -> Error {
    anyhow!("cannot write the output: {failure}")
}
