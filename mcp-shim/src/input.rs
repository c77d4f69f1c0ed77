//! Notices when the client closes our standard input.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use fuse_platform as platform;
use tokio::io::{AsyncRead, ReadBuf};
use tokio_util::sync::CancellationToken;

/// Lets quick answers to a piped-in script reach its reader.
const GRACE: Duration = Duration::from_secs(1);

struct WatchedStdin<R> {
    stdin: R,
    closed: CancellationToken,
}

pub fn watched_stdin() -> (impl AsyncRead + Send + Unpin, CancellationToken) {
    let closed = CancellationToken::new();
    (WatchedStdin { stdin: platform::stdin(), closed: closed.clone() }, closed)
}

pub async fn grace_after(closed: &CancellationToken) {
    closed.cancelled().await;
    tokio::time::sleep(GRACE).await;
}

impl<R: AsyncRead + Unpin> AsyncRead for WatchedStdin<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let room = buffer.remaining();
        let result = ready!(Pin::new(&mut self.stdin).poll_read(context, buffer));
        if room > 0 && buffer.remaining() == room {
            self.closed.cancel();
        }
        Poll::Ready(result)
    }
}
