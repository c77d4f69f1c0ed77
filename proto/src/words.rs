//! How users spell the values of the contract's enums.

use crate::{Detail, Drawing, Failure, FindKind, Format, Grade, Level, Refactoring};

const LONGEST_ECHO: usize = 60;

pub trait Word: Copy + Default + Send + Sync + 'static {
    /// What a complaint calls the choice.
    const NOUN: &'static str;
    const ALL: &'static [Self];

    fn word(self) -> &'static str;

    fn words() -> Vec<&'static str> {
        Self::ALL.iter().map(|each| each.word()).collect()
    }

    /// No text at all means the default.
    fn parse(text: &str) -> Result<Self, Failure> {
        if text.is_empty() {
            return Ok(Self::default());
        }
        Self::ALL.iter().copied().find(|each| is_spelled_like(each.word(), text.trim())).ok_or_else(|| {
            let echo: String = text.chars().take(LONGEST_ECHO).collect();
            Failure::validation(format!("unknown {} `{echo}`; use {}", Self::NOUN, Self::words().join(", ")))
        })
    }
}

/// Letter case and separators do not count, so `max_tokens` is `maxTokens`.
pub fn is_spelled_like(ours: &str, theirs: &str) -> bool {
    let letters = |name: &str| name.replace(['_', '-', ' '], "");
    letters(ours).eq_ignore_ascii_case(&letters(theirs))
}

/// Implements [`Word`] for an enum.
#[macro_export]
macro_rules! words {
    ($type:ty, $noun:literal, [$($variant:ident = $word:literal),* $(,)?]) => {
        impl $crate::Word for $type {
            const NOUN: &'static str = $noun;
            const ALL: &'static [Self] = &[$(Self::$variant),*];

            fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),*
                }
            }
        }
    };
}

words!(Detail, "detail", [All = "all", Symbols = "symbols", Routes = "routes",]);

words!(Drawing, "format", [Text = "text", Mermaid = "mermaid", Dot = "dot",]);

words!(Format, "format", [Xml = "xml", Markdown = "markdown", Json = "json",]);

words!(Grade, "grade", [Auto = "auto", Build = "build",]);

words!(
    Level,
    "level",
    [None = "none", Standard = "standard", Aggressive = "aggressive", Skeleton = "skeleton", PublicApi = "publicApi",]
);

words!(
    FindKind,
    "kind",
    [
        All = "all",
        Symbol = "symbol",
        Path = "path",
        Text = "text",
        Service = "service",
        Request = "request",
        Route = "route",
        Config = "config",
        Neighbors = "neighbors",
        Signatures = "signatures",
        Flow = "flow",
        Task = "task",
    ]
);

words!(
    Refactoring,
    "operation",
    [
        Rename = "rename",
        AddParameter = "add-parameter",
        AddCancellationToken = "add-cancellation-token",
        RemoveParameter = "remove-parameter",
        ReorderParameters = "reorder-parameters",
        ExtractInterface = "extract-interface",
        MoveType = "move-type",
        ApplyCodefix = "apply-codefix",
        SafeDelete = "safe-delete",
    ]
);
