//! An answer or a failure as text and an exit status.

use std::io::{self, Write};
use std::process::ExitCode;

use fuse_proto::{Answer, Failure, Outcome};
use serde::Serialize;

use super::colour;

const NEGATIVE: u8 = 1;
const BAD_REQUEST: u8 = 2;
pub const NO_ANSWER: u8 = 3;

/// An answer that `fusectl` gives without the daemon.
pub fn answer(as_json: bool, text: String, json: &impl Serialize, outcome: Outcome) -> Result<Answer, Failure> {
    let body = if as_json { serde_json::to_string(json).map_err(Failure::internal)? } else { text };
    Ok(Answer::new(body, outcome))
}

pub fn print(answer: &Answer) -> Result<ExitCode, Failure> {
    let end = if answer.body.is_empty() || answer.body.ends_with('\n') { "" } else { "\n" };
    // Plain text goes past the colouring stream, which would strip the escape codes that a source file holds.
    let written = if answer.highlights.is_empty() {
        io::stdout().write_all(format!("{}{end}", answer.body).as_bytes())
    } else {
        anstream::stdout().write_all(format!("{}{end}", colour::paint(answer)).as_bytes())
    };
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::internal(format!("the answer could not be written: {error}")))
        }
        _ => Ok(match answer.outcome() {
            Outcome::Answered => ExitCode::SUCCESS,
            Outcome::Negative => ExitCode::from(NEGATIVE),
            Outcome::Abstained | Outcome::Running => ExitCode::from(NO_ANSWER),
        }),
    }
}

pub fn complain(failure: &Failure) -> ExitCode {
    let _ =
        writeln!(anstream::stderr(), "{}: {}", colour::painted(colour::BAD, failure.code().word()), failure.message);
    ExitCode::from(if failure.is_bad_request() { BAD_REQUEST } else { NO_ANSWER })
}
