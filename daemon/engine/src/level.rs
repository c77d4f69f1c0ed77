//! How much a reduction leaves out.

use serde::Serialize;

/// In rising order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Level {
    None,
    Standard,
    Aggressive,
    Skeleton,
    PublicApi,
}

impl Level {
    /// The first is the default.
    pub const WORDS: [(&str, Self); 6] = [
        ("standard", Self::Standard),
        ("none", Self::None),
        ("aggressive", Self::Aggressive),
        ("skeleton", Self::Skeleton),
        ("publicApi", Self::PublicApi),
        ("public-api", Self::PublicApi),
    ];

    pub(crate) fn word(self) -> &'static str {
        Self::WORDS.iter().find(|(_, level)| *level == self).map_or("", |(word, _)| word)
    }
}
