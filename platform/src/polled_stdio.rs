//! Standard input and output on Linux. Tokio's own hand each read, write and flush to another thread, which takes as
//! long as finding a symbol. Others may share these streams, so they stay blocking, and are polled before each use.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;
use tokio::io::unix::AsyncFd;
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};

use super::readiness;

/// A pipe that is writable takes this much without blocking.
const PIPE_BUF: usize = 4096;

/// A file cannot be polled, and is left to tokio. Call it inside a runtime.
pub fn stdin() -> Box<dyn AsyncRead + Send + Unpin> {
    match register(&io::stdin(), Interest::READABLE) {
        Ok(stream) => Box::new(Input(stream)),
        Err(_) => Box::new(tokio::io::stdin()),
    }
}

pub fn stdout() -> Box<dyn AsyncWrite + Send + Unpin> {
    match register(&io::stdout(), Interest::WRITABLE) {
        Ok(stream) => Box::new(Output(stream)),
        Err(_) => Box::new(tokio::io::stdout()),
    }
}

fn register(stream: &impl AsFd, interest: Interest) -> io::Result<AsyncFd<OwnedFd>> {
    readiness::register(stream.as_fd().try_clone_to_owned()?, interest)
}

struct Input(AsyncFd<OwnedFd>);

struct Output(AsyncFd<OwnedFd>);

impl AsyncRead for Input {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        loop {
            let read = |stream: &AsyncFd<_>| {
                when_ready(stream, PollFlags::IN, || rustix::io::read(stream, buffer.initialize_unfilled()))
            };
            if let Ok(outcome) = ready!(self.0.poll_read_ready(context))?.try_io(read) {
                return Poll::Ready(outcome.map(|count| buffer.advance(count)));
            }
        }
    }
}

impl AsyncWrite for Output {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let part = &bytes[..bytes.len().min(PIPE_BUF)];
        loop {
            let write = |stream: &AsyncFd<_>| when_ready(stream, PollFlags::OUT, || rustix::io::write(stream, part));
            if let Ok(outcome) = ready!(self.0.poll_write_ready(context))?.try_io(write) {
                return Poll::Ready(outcome);
            }
        }
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

/// A stream whose other end is closed counts as ready, so that the transfer says so.
fn when_ready(
    stream: &impl AsFd,
    wanted: PollFlags,
    transfer: impl FnMut() -> rustix::io::Result<usize>,
) -> io::Result<usize> {
    match retry_on_intr(|| poll(&mut [PollFd::new(stream, wanted)], Some(&Timespec::default())))? {
        0 => Err(io::ErrorKind::WouldBlock.into()),
        _ => Ok(retry_on_intr(transfer)?),
    }
}
