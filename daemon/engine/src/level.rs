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
    /// The one that leaves out a little more.
    pub(crate) fn next(self) -> Option<Self> {
        [Self::Standard, Self::Aggressive, Self::Skeleton, Self::PublicApi].into_iter().find(|level| *level > self)
    }

    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Standard => "standard",
            Self::Aggressive => "aggressive",
            Self::Skeleton => "skeleton",
            Self::PublicApi => "publicApi",
        }
    }
}
