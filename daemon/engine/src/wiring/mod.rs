//! What each application wires together, found by following its start-up code without running it.

mod applications;
mod consumers;
mod containers;
mod discovery;
pub mod edges;
mod faults;
mod frameworks;
mod injection;
mod introduced;
mod messages;
mod model;
mod razor;
mod remapping;
pub mod routes;
mod selection;
mod settings_files;
mod startup;
mod summary;
mod trace;
pub mod unfollowed;
mod urls;
mod versions;
mod wired;

pub use consumers::{consumers, razor_consumers};
pub use discovery::reflective_requests;
pub use faults::faults;
pub use frameworks::{is_modelled, is_public};
pub use introduced::{introduced_faults, may_have_faults, may_rewire};
pub use messages::{Handling, is_send, senders, senders_with_tests};
pub use model::{Container, Endpoint, Fault, Handler, Lifetime, Liveness, Registration, Role};
pub use routes::{RouteQuery, Template};
pub use selection::{Selection, select};
pub use settings_files::{SettingsFiles, normalized, read as settings_files};
pub use summary::Summary;
pub use trace::Traces;
pub use wired::WiredGraph;
