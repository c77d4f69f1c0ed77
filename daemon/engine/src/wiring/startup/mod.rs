//! Follows start-up code in order, through helpers, lambdas and virtual calls, wherever a builder is passed.
//! What it meets on a builder goes to the framework rules.

mod activation;
mod call;
mod calls;
mod expressions;
mod flow;
mod interpreter;
mod names;
mod reads;
mod recording;
mod value;

pub use call::Call;
pub use interpreter::{Interpreter, Rules};
pub use reads::Reads;
pub use recording::DISCRIMINATORS;
pub use value::{Builder, Value, is_builder_type};
