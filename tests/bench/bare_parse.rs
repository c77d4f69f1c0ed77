//! Reads and parses the C# files named on standard input, on every core, and keeps nothing: the floor of a cold index.

use std::error::Error;
use std::{fs, io};

use rayon::prelude::*;
use tree_sitter::Parser;

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let paths: Vec<_> = io::stdin().lines().collect::<Result<_, _>>()?;
    paths.par_iter().with_max_len(8).try_for_each_init(Parser::new, |parser, path| {
        parser.set_language(&tree_sitter_c_sharp::LANGUAGE.into())?;
        parser.parse(fs::read(path)?, None).map(drop).ok_or_else(|| format!("{path} was not parsed").into())
    })
}
