//! The parameters that several tools have.

use fuse_client::proto::{Failure, FileContent, Format, Presentation};

use crate::parameters::Parameters;

pub fn max_tokens(given: &mut Parameters) -> Option<u32> {
    given.count("maxTokens", "Default 20000; 0 for no limit.")
}

pub fn presentation(given: &mut Parameters) -> Presentation {
    Presentation {
        max_tokens: max_tokens(given),
        format: given.word::<Format>("format", "").into(),
        plan_only: false,
        session: given.text("sessionId", "Any id; files already sent under it are left out."),
        resend: given.flag("resend", ""),
    }
}

pub fn file_content(given: &mut Parameters, help: &str) -> Result<Option<FileContent>, Failure> {
    let file = given.text("file", "");
    match given.optional_text("content", help) {
        Some(content) if !file.is_empty() || !content.is_empty() => {
            Ok(Some(FileContent { file, content: content.into_bytes() }))
        }
        None if !file.is_empty() => Err(Failure::validation(format!("give the proposed content of {file}"))),
        _ => Ok(None),
    }
}
