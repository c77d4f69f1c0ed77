//! The fixed words of the questions, for clients to offer.

pub const DETAILS: &[&str] = &["all", "symbols", "routes"];
pub const DRAWINGS: &[&str] = &["text", "mermaid", "dot"];
pub const FORMATS: &[&str] = &["xml", "markdown", "json"];
pub const GRADES: &[&str] = &["auto", "build"];
pub const LEVELS: &[&str] = &["none", "standard", "aggressive", "skeleton", "publicApi"];
pub const KINDS: &[&str] = &[
    "all",
    "symbol",
    "path",
    "text",
    "service",
    "request",
    "route",
    "config",
    "neighbors",
    "signatures",
    "flow",
    "task",
];
pub const OPERATIONS: &[&str] = &[
    "rename",
    "add-parameter",
    "add-cancellation-token",
    "remove-parameter",
    "reorder-parameters",
    "extract-interface",
    "move-type",
    "apply-codefix",
    "safe-delete",
];
