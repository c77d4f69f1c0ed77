//! How source is sent to a caller: in which format, and without what its session already has.

use std::sync::Arc;

use fuse_engine::context::{Format, Packed, Presentation};
use fuse_proto::{self as proto, Answer, Failure, Outcome};

use super::Request;
use crate::sessions::validate_id;

impl Request {
    pub fn presentation(&self, given: &proto::Presentation) -> Result<Presentation, Failure> {
        validate_id(&given.session)?;
        let sent = (!given.session.is_empty() && !given.resend)
            .then(|| self.services.sessions.sent.get(&self.scope.root, &given.session));
        Ok(Presentation {
            max_tokens: given.max_tokens,
            format: match given.format() {
                proto::Format::Xml => Format::Xml,
                proto::Format::Markdown => Format::Markdown,
                proto::Format::Json => Format::Json,
            },
            plan_only: given.plan_only,
            sent: sent.flatten().unwrap_or_default(),
        })
    }

    /// A cancelled call never comes this far, and so marks nothing as sent.
    pub fn deliver(&self, packed: Packed, session: &str) -> Answer {
        if !session.is_empty() && packed.shown.files() > 0 {
            self.services.sessions.sent.update(&self.scope.root, session, |known| {
                let mut sent = Arc::unwrap_or_clone(known.unwrap_or_default());
                sent.merge(packed.shown);
                Arc::new(sent)
            });
        }
        Answer::new(packed.text, Outcome::Answered)
    }
}
