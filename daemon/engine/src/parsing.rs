//! Tree-sitter under a deadline, since some broken texts keep it busy for minutes.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Language, ParseOptions, ParseState, Parser, Tree};

/// Far above what real code needs, even on a machine that is overloaded.
pub const PARSE_DEADLINE: Duration = Duration::from_secs(10);

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// `None` once the deadline has passed.
pub fn parse(language: &Language, source: &[u8], deadline: Instant) -> Option<Tree> {
    let mut on_progress =
        |_: &ParseState| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    PARSER.with_borrow_mut(|parser| {
        // Also resets a parser that gave up on its last file.
        parser.set_language(language).ok()?;
        let options = ParseOptions::new().progress_callback(&mut on_progress);
        parser.parse_with_options(&mut |at, _| source.get(at..).unwrap_or_default(), None, Some(options))
    })
}
