//! Lines in and lines out. On a terminal, what arrives is shown above the line that is being typed.

use std::{
    io::{self, Write},
    sync::mpsc::{self, Sender},
    thread,
};

use anyhow::Result;
use rustyline::{DefaultEditor, ExternalPrinter, error::ReadlineError};

use super::harmless;

/// It has an editor only on a terminal.
pub struct Keyboard(Option<DefaultEditor>);

pub struct Screen(Option<Sender<String>>);

pub fn open() -> (Keyboard, Screen) {
    let with_printer = |mut editor: DefaultEditor| Ok((editor.create_external_printer()?, editor));
    let Ok((mut printer, editor)) = DefaultEditor::new().and_then(with_printer) else {
        return (Keyboard(None), Screen(None));
    };
    // The printer may wait for the next prompt, which may be waiting for whoever prints.
    let (lines, queue) = mpsc::channel();
    thread::spawn(move || queue.into_iter().try_for_each(|line| printer.print(line)));
    (Keyboard(Some(editor)), Screen(Some(lines)))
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
        match &self.0 {
            Some(lines) => drop(lines.send(line)),
            None => drop(io::stdout().write_all(line.as_bytes())),
        }
    }
}
