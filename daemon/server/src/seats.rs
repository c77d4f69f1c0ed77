//! The limit on clients, which keeps them from using up the descriptors that reading files needs.

use std::sync::{Arc, OnceLock};

use fuse_proto::Failure;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const MAX_CLIENTS: usize = 256;
/// Those without a seat stay connected, to be told so or to stop the daemon.
const MAX_CONNECTIONS: usize = 2 * MAX_CLIENTS;

pub struct Seats {
    clients: Arc<Semaphore>,
    connections: Arc<Semaphore>,
}

/// One connection's claim to be served.
pub struct Ticket {
    clients: Arc<Semaphore>,
    seat: OnceLock<OwnedSemaphorePermit>,
    _connection: OwnedSemaphorePermit,
}

impl Default for Seats {
    fn default() -> Self {
        Self { clients: Arc::new(Semaphore::new(MAX_CLIENTS)), connections: Arc::new(Semaphore::new(MAX_CONNECTIONS)) }
    }
}

impl Seats {
    /// `None` if the connection must be closed unheard.
    pub fn admit(&self) -> Option<Ticket> {
        let connection = self.connections.clone().try_acquire_owned().ok()?;
        let seat = self.clients.clone().try_acquire_owned().map(OnceLock::from).unwrap_or_default();
        Some(Ticket { clients: self.clients.clone(), seat, _connection: connection })
    }
}

impl Ticket {
    /// A client that was refused gets the next free seat when it asks again.
    pub fn take_seat(&self) -> Result<(), Failure> {
        if self.seat.get().is_none() {
            let seat = self.clients.clone().try_acquire_owned().map_err(|_| {
                Failure::limit_exceeded(format!(
                    "the daemon already serves {MAX_CLIENTS} clients; close some, and ask again"
                ))
            })?;
            self.seat.get_or_init(|| seat);
        }
        Ok(())
    }
}
