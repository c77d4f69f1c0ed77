//! The limit on clients, which keeps them from using up the descriptors that reading files needs.

use std::sync::{Arc, OnceLock};

use fuse_proto::Failure;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const MAX_CLIENTS: usize = 256;
/// Those without a permit stay connected, to be told so or to stop the daemon.
const MAX_CONNECTIONS: usize = 2 * MAX_CLIENTS;

pub struct ConnectionLimit {
    clients: Arc<Semaphore>,
    connections: Arc<Semaphore>,
}

/// One connection's claim to be served.
pub struct Admission {
    clients: Arc<Semaphore>,
    permit: OnceLock<OwnedSemaphorePermit>,
    _connection: OwnedSemaphorePermit,
}

impl Default for ConnectionLimit {
    fn default() -> Self {
        Self { clients: Arc::new(Semaphore::new(MAX_CLIENTS)), connections: Arc::new(Semaphore::new(MAX_CONNECTIONS)) }
    }
}

impl ConnectionLimit {
    /// `None` if the connection must be closed unheard.
    pub fn admit(&self) -> Option<Admission> {
        let connection = self.connections.clone().try_acquire_owned().ok()?;
        let permit = self.clients.clone().try_acquire_owned().map(OnceLock::from).unwrap_or_default();
        Some(Admission { clients: self.clients.clone(), permit, _connection: connection })
    }
}

impl Admission {
    /// A client that was refused gets the next free permit when it asks again.
    pub fn acquire_permit(&self) -> Result<(), Failure> {
        if self.permit.get().is_none() {
            let permit = self.clients.clone().try_acquire_owned().map_err(|_| {
                Failure::limit_exceeded(format!(
                    "the daemon already serves {MAX_CLIENTS} clients; close some, and ask again"
                ))
            })?;
            self.permit.get_or_init(|| permit);
        }
        Ok(())
    }
}
