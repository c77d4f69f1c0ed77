//! One client's connection, remade whenever the daemon has gone.

use std::time::{Duration, Instant};

use fuse_platform::Home;
use fuse_proto::fuse_client::FuseClient;
use fuse_proto::greeting::{dial, shut_down};
use fuse_proto::{Answer, Failure, Identity, MAX_QUESTION_BYTES, Progress, Question, event};
use prost::Message;
use tokio::sync::Mutex;
use tokio::time::sleep;
use tonic::transport::Channel;

use crate::launch::{self, Launcher};

const START_DEADLINE: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(3);
const ATTEMPTS: usize = 3;

pub struct Client {
    home: Home,
    channel: Mutex<Option<Channel>>,
}

impl Client {
    /// Connects only when first asked something.
    pub fn new(home: Home) -> Self {
        Self { home, channel: Mutex::new(None) }
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// Asks a question, starting or replacing the daemon as needed. Dropping the future cancels the work.
    pub async fn ask(&self, question: Question, mut on_progress: impl FnMut(Progress)) -> Result<Answer, Failure> {
        if question.encoded_len() > MAX_QUESTION_BYTES {
            return Err(Failure::limit_exceeded(format!("a request may hold {} MiB", MAX_QUESTION_BYTES >> 20)));
        }
        let mut lost = String::new();
        for _ in 0..ATTEMPTS {
            match exchange(self.channel().await?, question.clone(), &mut on_progress).await {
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

    async fn channel(&self) -> Result<Channel, Failure> {
        let mut known = self.channel.lock().await;
        if let Some(channel) = &*known {
            return Ok(channel.clone());
        }
        let mut launcher = Launcher::new(&self.home);
        let began = Instant::now();
        while began.elapsed() < START_DEADLINE {
            match dial(&self.home).await? {
                Some((channel, identity)) if fuse_proto::is_older(&identity.version) => {
                    launcher.refuse_if_ours(&identity)?;
                    shut_down(channel).await;
                }
                Some((channel, _)) => return Ok(known.insert(channel).clone()),
                None => launcher.ensure_starting()?,
            }
            sleep(POLL_INTERVAL).await;
        }
        Err(Failure::internal(format!("the daemon did not answer; see {}", self.home.log_file().display())))
    }
}

/// The outer error says that the connection was lost, the inner one is the daemon's.
async fn exchange(
    channel: Channel,
    question: Question,
    on_progress: &mut impl FnMut(Progress),
) -> Result<Result<Answer, Failure>, tonic::Status> {
    let mut events = FuseClient::new(channel).max_decoding_message_size(usize::MAX).ask(question).await?.into_inner();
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
