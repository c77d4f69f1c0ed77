//! `fusectl resolve`.

use clap::Args;
use fuse_proto::{self as proto, Failure, ResolveKind};

use super::shared::Folder;
use super::{Ask, Question};
use crate::cli::examples::examples;

#[derive(Args)]
#[command(after_help = examples!(
    "fusectl resolve --service IOrderService",
    "fusectl resolve --route \"GET /api/orders/7\"",
    "fusectl resolve src/Shop.Worker --config Shop:Payments",
))]
pub struct Resolve {
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    subject: Subject,
    /// The most rows to print; 0 prints all
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
struct Subject {
    /// A type that is injected, such as IOrderService
    #[arg(long)]
    service: Option<String>,
    /// A request, notification or event, such as PlaceOrder
    #[arg(long)]
    request: Option<String>,
    /// A template or URL, with or without a verb, such as "GET /api/orders/7"
    #[arg(long)]
    route: Option<String>,
    /// A configuration section or key, such as Shop:Payments
    #[arg(long, value_name = "SECTION")]
    config: Option<String>,
    /// A type or member, such as Order, Shop.Order or Order.Add(int)
    #[arg(long)]
    symbol: Option<String>,
}

impl Ask for Resolve {
    fn question(self) -> Result<Question, Failure> {
        let Subject { service, request, route, config, symbol } = self.subject;
        let subjects = [
            (ResolveKind::Service, service),
            (ResolveKind::Request, request),
            (ResolveKind::Route, route),
            (ResolveKind::Config, config),
            (ResolveKind::Symbol, symbol),
        ];
        let (kind, query) = subjects.into_iter().find_map(|(kind, query)| Some((kind, query?))).unwrap_or_default();
        let request = proto::ResolveRequest { caller: None, kind: kind.into(), query, limit: self.limit };
        Ok(Question::new(self.folder.path, request))
    }
}
