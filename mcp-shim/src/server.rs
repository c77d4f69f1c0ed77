//! Answers MCP requests. Only a tool call touches the daemon, so the handshake never waits for it.

use fuse_client::Client;
use fuse_client::proto::{Answer, Caller, Failure, Question};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::arguments::Arguments;
use crate::tools::{TOOLS, Tool};

const INSTRUCTIONS: &str = "Fuse keeps this .NET repository indexed and compiled, and its answers are never stale. \
    Use fuse_find instead of grep (kinds service, request, route and flow tell what really runs), fuse_context \
    instead of reading whole files, fuse_impact before changing a signature, and fuse_check instead of a build \
    before you write an edit.";

pub struct Server {
    pub client: Client,
    pub caller: Caller,
}

impl Server {
    async fn call(&self, tool: &Tool, given: rmcp::model::JsonObject) -> Result<Answer, Failure> {
        let arguments = Arguments::new(given, tool.parameters)?;
        let query = Some((tool.query)(&arguments)?);
        let question = Question { caller: Some(self.caller.clone()), path: arguments.text("path")?, query };
        self.client.ask(question, drop).await
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("fuse", fuse_client::proto::VERSION))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(Tool::describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = TOOLS.iter().find(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params(format!("there is no tool named {}", request.name), None));
        };
        let call = self.call(tool, request.arguments.unwrap_or_default());
        Ok(match context.ct.run_until_cancelled(call).await {
            Some(Ok(answer)) => CallToolResult::success(vec![ContentBlock::text(answer.body)]),
            Some(Err(failure)) => CallToolResult::error(vec![ContentBlock::text(failure.to_string())]),
            None => return Err(ErrorData::internal_error("cancelled", None)),
        }
        .into())
    }
}
