//! One client's connection, remade whenever the daemon has gone.

use std::time::{Duration, Instant};

use fuse_platform::Home;
use fuse_proto::greeting::{dial, shut_down};
use fuse_proto::{Answer, Build, CONTRACT, Caller, Failure, Identity, MAX_REQUEST_BYTES, Progress, event};
use tokio::sync::Mutex;
use tokio::time::sleep;
use tonic::transport::Channel;

use crate::Request;
use crate::launch::{self, Launcher};

const START_DEADLINE: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(3);
const ATTEMPTS: usize = 3;

pub struct Client {
    home: Home,
    build: Build,
    channel: Mutex<Option<Channel>>,
}

impl Client {
    /// Connects only when first asked something.
    pub fn new(home: Home, build: Build) -> Self {
        Self { home, build, channel: Mutex::new(None) }
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// Asks the daemon, starting or replacing it as needed. Dropping the future cancels the work.
    pub async fn ask(
        &self,
        caller: Caller,
        mut request: Request,
        mut on_progress: impl FnMut(Progress),
    ) -> Result<Answer, Failure> {
        request.set_caller(caller);
        if request.encoded_len() > MAX_REQUEST_BYTES {
            return Err(Failure::limit_exceeded(format!("a request may hold {} MiB", MAX_REQUEST_BYTES >> 20)));
        }
        let mut lost = String::new();
        for _ in 0..ATTEMPTS {
            match exchange(self.channel().await?, request.clone(), &mut on_progress).await {
                Ok(reply) => return reply,
                Err(status) => lost = status.message().to_owned(),
            }
            *self.channel.lock().await = None;
        }
        Err(Failure::internal(format!("the daemon kept going away ({lost}); see `fusectl daemon logs`")))
    }

    /// The daemon that is running now, if any. Starts none.
    pub async fn identify(&self) -> Result<Option<Identity>, Failure> {
        Ok(dial(&self.home).await?.map(|(_, identity)| identity))
    }

    /// Stops the daemon and waits until it has ended. Returns the one that ran.
    pub async fn stop(&self) -> Result<Option<Identity>, Failure> {
        let Some((channel, identity)) = dial(&self.home).await? else { return Ok(None) };
        shut_down(channel).await;
        let began = Instant::now();
        // Another client may start a successor, which then holds the lock.
        while launch::is_locked(&self.home) && self.identify().await?.is_none_or(|now| now.pid == identity.pid) {
            if began.elapsed() > START_DEADLINE {
                return Err(Failure::internal(format!("the daemon (pid {}) did not stop", identity.pid)));
            }
            sleep(POLL_INTERVAL).await;
        }
        Ok(Some(identity))
    }

    pub async fn stop_other_build(&self) -> Result<(), Failure> {
        if let Some((channel, daemon)) = dial(&self.home).await?
            && !self.may_use(&daemon, &mut Launcher::new(&self.home))?
        {
            shut_down(channel).await;
        }
        Ok(())
    }

    async fn channel(&self) -> Result<Channel, Failure> {
        let mut known = self.channel.lock().await;
        if let Some(channel) = &*known {
            return Ok(channel.clone());
        }
        let mut launcher = Launcher::new(&self.home);
        let began = Instant::now();
        while began.elapsed() < START_DEADLINE {
            match dial(&self.home).await? {
                Some((channel, identity)) if self.may_use(&identity, &mut launcher)? => {
                    return Ok(known.insert(channel).clone());
                }
                Some((channel, _)) => shut_down(channel).await,
                None => launcher.ensure_starting()?,
            }
            sleep(POLL_INTERVAL).await;
        }
        Err(Failure::internal(format!("the daemon did not answer; see {}", self.home.log_file().display())))
    }

    /// False for a daemon that is to be replaced. An upgrade may have replaced the programs under a running client,
    /// which must then leave the installed daemon alone.
    fn may_use(&self, daemon: &Identity, launcher: &mut Launcher) -> Result<bool, Failure> {
        if daemon.build == self.build.0 {
            return Ok(true);
        }
        if daemon.build != launcher.installed_build()? {
            return Ok(false);
        }
        if daemon.contract == CONTRACT {
            return Ok(true);
        }
        Err(Failure::internal(
            "the installed fused is of another build than this program; restart it, or reinstall Fuse",
        ))
    }
}

/// The outer error says that the connection was lost, the inner one is the daemon's.
async fn exchange(
    channel: Channel,
    request: Request,
    on_progress: &mut impl FnMut(Progress),
) -> Result<Result<Answer, Failure>, tonic::Status> {
    let mut events = request.send(channel).await?;
    while let Some(event) = events.message().await? {
        match event.kind {
            Some(event::Kind::Progress(progress)) => on_progress(progress),
            Some(event::Kind::Answer(answer)) => return Ok(Ok(answer)),
            Some(event::Kind::Failure(failure)) => return Ok(Err(failure)),
            None => {}
        }
    }
    Err(tonic::Status::unavailable("it stopped before answering"))
}
