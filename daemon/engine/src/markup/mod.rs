//! Razor and XAML as code. Each file is translated to the C# that it stands for, whose facts then point into the markup.

mod lexing;
mod razor;
mod tags;
mod translation;
mod xaml;
mod xaml_values;

use std::hash::BuildHasher;
use std::sync::LazyLock;

use fuse_files::paths::{extension_of, stem_of};
use rustc_hash::FxBuildHasher;

pub(crate) use self::lexing::literal_at;
use crate::csharp::{self, NotParsed};
use crate::facts::Facts;

/// Stands for a component's namespace, which its project and folder give.
pub const DEFAULT_NAMESPACE: &str = "__folder";
/// A call of this wraps an attribute's value, which is code only if its parameter is no string.
pub const CODE_OR_TEXT: &str = "__value";
/// A call of this has the name of an element or attribute that a tag helper may take.
pub const CUSTOM_TAG: &str = "__tag";
/// Stands for the namespaces of a XAML framework's own types.
pub const FRAMEWORK: &str = "__framework";
/// The compiler's own limit. A name may be repeated for each element.
const MAX_NAME_BYTES: usize = 1_023;
/// Makes a statement of any expression.
const USE: &str = "__use(";
/// A value whose type is not known.
const UNKNOWN: &str = "__unknown";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Markup {
    /// A `.razor` file.
    Component,
    /// A `.cshtml` file.
    View,
    Xaml,
}

impl Markup {
    pub fn of(path: &str) -> Option<Self> {
        match &*extension_of(path) {
            "razor" => Some(Self::Component),
            "cshtml" => Some(Self::View),
            "xaml" | "axaml" => Some(Self::Xaml),
            _ => None,
        }
    }

    /// The name of the files whose directives hold for their whole folder.
    pub fn imports_file(self) -> Option<&'static str> {
        match self {
            Self::Component => Some("_Imports.razor"),
            Self::View => Some("_ViewImports.cshtml"),
            Self::Xaml => None,
        }
    }

    /// The method that holds the markup, named as its compiler names it.
    pub fn method(self) -> &'static str {
        match self {
            Self::Component => "BuildRenderTree",
            Self::View => "ExecuteAsync",
            Self::Xaml => "InitializeComponent",
        }
    }

    pub fn extract(self, path: &str, text: &str) -> Result<Facts, NotParsed> {
        if text.len() > csharp::MAX_PARSED_BYTES {
            return Err(NotParsed::TooLarge);
        }
        let class = identifier(stem_of(path));
        match self {
            Self::Xaml => xaml::translate(text, &class).map_or(Ok(Facts::default()), |class| class.facts(text)),
            _ => razor::translate(text, &class, self).facts(text),
        }
    }
}

/// The name of a file or folder, as it stands in code.
pub fn identifier(name: &str) -> String {
    let start = if name.starts_with(|c: char| c.is_ascii_digit()) || name.is_empty() { "_" } else { "" };
    format!("{start}{}", name.replace(|c: char| !c.is_alphanumeric(), "_"))
}

/// Changes with the translation's own source, and with the C# extractor's.
pub fn version() -> u64 {
    static VERSION: LazyLock<u64> = LazyLock::new(|| {
        let sources = [
            include_str!("lexing.rs"),
            include_str!("mod.rs"),
            include_str!("razor.rs"),
            include_str!("tags.rs"),
            include_str!("translation.rs"),
            include_str!("xaml.rs"),
            include_str!("xaml_values.rs"),
        ];
        FxBuildHasher.hash_one((sources, csharp::version()))
    });
    *VERSION
}
