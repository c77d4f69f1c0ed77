//! The tools. Each has a file with what a model is told of it, and the request that its parameters make.

mod check;
mod context;
mod find;
mod impact;
mod reduce;
mod refactor;
mod review;
mod shared;
mod test;
mod workspace;

use fuse_client::Request;
use fuse_client::proto::Failure;
use rmcp::model::{JsonObject, ToolAnnotations};

use crate::parameters::Parameters;

pub const TOOLS: &[Tool] = &[
    workspace::TOOL,
    find::TOOL,
    context::TOOL,
    check::TOOL,
    impact::TOOL,
    refactor::TOOL,
    test::TOOL,
    review::TOOL,
    reduce::TOOL,
];

pub struct Tool {
    name: &'static str,
    description: &'static str,
    effect: Effect,
    /// It reads every parameter whatever is given, since that also makes the schema.
    read: fn(&mut Parameters) -> Result<Request, Failure>,
}

#[derive(PartialEq)]
enum Effect {
    Reads,
    /// They run in a copy, but may reach a database or a network.
    RunsTests,
    Writes,
}

impl Tool {
    pub fn named(name: &str) -> Option<&'static Self> {
        TOOLS.iter().find(|tool| tool.name.eq_ignore_ascii_case(name))
    }

    /// The path that a call names, and its request.
    pub fn request(&self, given: JsonObject) -> Result<(String, Request), Failure> {
        let mut parameters = Parameters::new(given);
        let request = self.read_all(&mut parameters);
        parameters.finish().and(request)
    }

    pub fn describe(&self) -> rmcp::model::Tool {
        let mut parameters = Parameters::default();
        let _ = self.read_all(&mut parameters);
        let annotations = ToolAnnotations::new()
            .read_only(self.effect == Effect::Reads)
            .destructive(self.effect == Effect::Writes)
            .idempotent(true)
            .open_world(self.effect == Effect::RunsTests);
        rmcp::model::Tool::new(self.name, self.description, parameters.schema()).with_annotations(annotations)
    }

    fn read_all(&self, given: &mut Parameters) -> Result<(String, Request), Failure> {
        let request = (self.read)(given);
        Ok((given.text("path", "Another workspace, or a subfolder to narrow to."), request?))
    }
}
